// Package web makes HTTP requests that survive a temporary fault and name a
// permanent one, without hanging, filling memory or showing a secret.
//
// An error of this package is only the cause, on one line. The caller says
// which server it is about, with [Host] or [Redact].
package web

import (
	"cmp"
	"crypto/tls"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// The limits that apply unless [Options] or a [Policy] sets others.
const (
	DefaultStall = 30 * time.Second
	MaxBody      = 64 << 20
)

// Options configure a [Client]. The zero value works.
type Options struct {
	Environ []string      // for HTTPS_PROXY, HTTP_PROXY and NO_PROXY
	Proxy   string        // if set, it overrides the first two
	TLS     *tls.Config   // nil for the system's roots
	Stall   time.Duration // how long a request may make no progress; 0 for [DefaultStall]
	Backoff time.Duration // about the first pause, which then triples; 0 for 150 ms
	Log     *slog.Logger  // gets a debug line for each request

	// KeepAlives is for a server that sends a few bytes now and then while it
	// works, as git does. Otherwise a reply that drips like that is ended.
	KeepAlives bool
}

// A Client keeps connections for reuse. It is safe for concurrent use.
type Client struct {
	opts    Options
	http    func() *http.Client
	used    atomic.Bool
	large   chan struct{} // held while a large body is read
	crowded chan struct{} // the queue of a [turn]
}

// New returns a client. It costs nothing until the first request.
func New(opts Options) *Client {
	opts.Stall = cmp.Or(opts.Stall, DefaultStall)
	opts.Backoff = cmp.Or(opts.Backoff, firstPause)
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	c := &Client{opts: opts, large: make(chan struct{}, 1), crowded: make(chan struct{}, maxCrowd)}
	c.http = sync.OnceValue(func() *http.Client {
		c.used.Store(true)
		return newHTTPClient(opts)
	})
	return c
}

// HTTP returns the client underneath, for requests that must not be repeated.
// It has the proxy, the stall limit and the rules for redirects, but neither
// retries nor a limit of size. Pass its errors through [Cause].
func (c *Client) HTTP() *http.Client { return c.http() }

// Close closes the connections that are not in use.
func (c *Client) Close() {
	if c.used.Load() {
		c.http().Transport.(*watchdog).next.CloseIdleConnections()
	}
}

// A Response is a whole reply, of any status.
type Response struct {
	Status int
	Header http.Header
	Body   []byte // for a status other than 2xx, at most the first 64 KiB
	Reason string // for such a status, the server's explanation, if any, fit for a message

	// Unframed is set if only the closing of the connection ended the body,
	// so that one cut short would look the same.
	Unframed bool
}

// StatusText returns a status as "404 Not Found", in our words and not the server's.
func StatusText(status int) string {
	return strings.TrimSpace(strconv.Itoa(status) + " " + http.StatusText(status))
}

// A Policy adjusts one request.
type Policy struct {
	Limit int64 // of the body; 0 for [MaxBody]
	Once  bool  // make no second attempt
	Spent int   // attempts that the caller has already made

	// Check, if set, judges each reply of status 2xx. Its error counts as a
	// temporary fault, so it is returned only when the retries are spent.
	Check func(*Response) error
}

// Do sends a request that is safe to repeat, and reads the reply. It tries
// again after 429, 5xx, a broken connection, a stall or a body cut short. A
// status is never an error: the last one is returned when the retries are spent.
func (c *Client) Do(req *http.Request) (*Response, error) { return c.DoWith(req, Policy{}) }

// DoWith is [Client.Do] under a policy.
func (c *Client) DoWith(req *http.Request, p Policy) (*Response, error) {
	var reply *Response
	resp, err := c.retry(req, p, func(resp *http.Response) (err error) {
		reply = head(resp)
		if reply.Body, err = c.readBody(resp, cmp.Or(p.Limit, MaxBody)); err != nil || p.Check == nil {
			return err
		}
		return p.Check(reply)
	})
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if !succeeded(resp) {
		return refusal(resp), nil
	}
	return reply, nil
}

// Stream is [Client.Do] for a body that need not be held whole. It calls read
// with each reply of status 2xx, and sets no limit of size. If the connection
// breaks or stalls under read, the request is repeated, and read must start
// afresh. Any other error of read is returned at once. The Response has a Body
// only for a status other than 2xx.
func (c *Client) Stream(req *http.Request, read func(*http.Response) error) (*Response, error) {
	resp, err := c.retry(req, Policy{}, func(resp *http.Response) error {
		body := &faultReader{ReadCloser: resp.Body}
		resp.Body = body
		switch err := read(resp); {
		case err == nil:
			return nil
		case body.fault != nil:
			return body.fault
		default:
			return permanentError{err}
		}
	})
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if !succeeded(resp) {
		return refusal(resp), nil
	}
	return head(resp), nil
}

func succeeded(resp *http.Response) bool { return resp.StatusCode/100 == 2 }

func head(resp *http.Response) *Response {
	return &Response{
		Status:   resp.StatusCode,
		Header:   resp.Header,
		Unframed: resp.ProtoMajor < 2 && resp.ContentLength < 0 && len(resp.TransferEncoding) == 0 && !resp.Uncompressed,
	}
}
