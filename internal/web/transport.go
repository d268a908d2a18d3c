package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/moddiff/moddiff/internal/environ"
)

const maxRedirects = 10

func newHTTPClient(opts Options) *http.Client {
	proxy := (&httpproxy.Config{
		HTTPProxy:  cmp.Or(opts.Proxy, environ.Get(opts.Environ, "HTTP_PROXY", "http_proxy")),
		HTTPSProxy: cmp.Or(opts.Proxy, environ.Get(opts.Environ, "HTTPS_PROXY", "https_proxy")),
		NoProxy:    environ.Get(opts.Environ, "NO_PROXY", "no_proxy"),
	}).ProxyFunc()
	transport := &http.Transport{
		Proxy:           func(req *http.Request) (*url.URL, error) { return proxy(req.URL) },
		TLSClientConfig: opts.TLS.Clone(),
		// A dial outlives its request. These end it, after the watchdog has named the stall.
		DialContext:         (&net.Dialer{Timeout: 2 * opts.Stall}).DialContext,
		TLSHandshakeTimeout: 2 * opts.Stall,
		// Without pings, a retry would go down the same dead HTTP/2 connection.
		ForceAttemptHTTP2:      true,
		HTTP2:                  &http.HTTP2Config{SendPingTimeout: opts.Stall / 2, PingTimeout: opts.Stall},
		MaxIdleConnsPerHost:    512,
		IdleConnTimeout:        90 * time.Second,
		MaxResponseHeaderBytes: 256 << 10,
	}
	return &http.Client{
		Transport:     &watchdog{next: transport, stall: opts.Stall, log: opts.Log, paced: !opts.KeepAlives},
		CheckRedirect: checkRedirect,
	}
}

// checkRedirect is stricter than net/http, which sends credentials on to other
// ports and to subdomains, and does not know that any header may hold one.
func checkRedirect(req *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects {
		return permanentError{fmt.Errorf("redirect loop: stopped after %d redirects", maxRedirects)}
	}
	if via[len(via)-1].URL.Scheme == "https" && req.URL.Scheme != "https" {
		return permanentError{fmt.Errorf("refused a redirect from HTTPS to insecure %s", Host(req.URL.String()))}
	}
	if req.URL.Host == via[0].URL.Host {
		return nil
	}
	for name := range req.Header {
		if !harmless(name) {
			delete(req.Header, name)
		}
	}
	return nil
}

// A watchdog ends a request that makes no progress, and logs each one.
//
// It has no CloseIdleConnections on purpose: retryablehttp calls that after
// any failure, which would cost all other requests their connections.
type watchdog struct {
	next  *http.Transport
	stall time.Duration
	log   *slog.Logger
	hosts sync.Map // host → channel that closes when the first request has its connection

	paced    bool
	received atomic.Int64 // of all bodies
}

type stallError time.Duration

func (e stallError) Error() string {
	return fmt.Sprintf("timed out: stalled with no progress for %g s", time.Duration(e).Seconds())
}

func (w *watchdog) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(req.Context())
	body := &watchedBody{ctx: ctx, cancel: cancel, stall: w.stall}
	body.timer = time.AfterFunc(w.stall, func() { cancel(stallError(w.stall)) })
	req = req.Clone(ctx)
	if req.Header.Get("User-Agent") == "" {
		req.Header.Set("User-Agent", "moddiff")
	}

	start := time.Now()
	resp, err := w.send(req)
	body.timer.Stop()
	if err != nil {
		err = body.explain(err)
		cancel(nil)
		w.report(req, start, Cause(err).Error())
		return nil, err
	}
	w.report(req, start, StatusText(resp.StatusCode))
	body.next, resp.Body = resp.Body, body
	if w.paced {
		resp.Body = newPacedBody(body, &w.received, 2*w.stall)
	}
	return resp, nil
}

// send lets the first request to an HTTPS host connect alone. Until the
// transport has seen that a host speaks HTTP/2, it dials for every request, and
// a burst would make a hundred handshakes to use one.
func (w *watchdog) send(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme != "https" {
		return w.next.RoundTrip(req)
	}
	ctx := req.Context()
	entry, known := w.hosts.LoadOrStore(req.URL.Host, make(chan struct{}))
	connected := entry.(chan struct{})
	if known {
		select {
		case <-connected:
		case <-ctx.Done():
		}
		return w.next.RoundTrip(req)
	}
	open := sync.OnceFunc(func() { close(connected) })
	defer open()
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { open() }}
	return w.next.RoundTrip(req.WithContext(httptrace.WithClientTrace(ctx, trace)))
}

func (w *watchdog) report(req *http.Request, start time.Time, result string) {
	if ctx := req.Context(); w.log.Enabled(ctx, slog.LevelDebug) {
		w.log.DebugContext(ctx, req.Method, "url", hidePath(req, Redact(req.URL.String())), "result", result,
			"took", time.Since(start).Round(time.Millisecond))
	}
}

// A watchedBody runs the timer only during Read: a slow reader is no stall.
type watchedBody struct {
	next   io.ReadCloser
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
	stall  time.Duration
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.stall)
	n, err := b.next.Read(p)
	b.timer.Stop()
	if err != nil {
		err = b.explain(err)
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.cancel(nil)
	return b.next.Close()
}

// explain names a stall, which HTTP/2 reports as a mere cancellation.
func (b *watchedBody) explain(err error) error {
	if stall, ok := errors.AsType[stallError](context.Cause(b.ctx)); ok {
		return stall
	}
	return err
}
