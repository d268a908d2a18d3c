package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	maxRetryAfter = time.Minute // the longest pause that a server may ask for
	maxCrowd      = 4           // retries at once, to a server that is too busy
)

// A lasting error is one that another attempt would meet again.
type lasting struct{ error }

func (e lasting) Unwrap() error { return e.error }

// retry sends req until it gets a 2xx reply that read accepts, or a final
// answer. The caller closes the body.
func (c *Client) retry(req *http.Request, p Policy, read func(*http.Response) error) (*http.Response, error) {
	repeatable, err := retryablehttp.FromRequest(req)
	if err != nil {
		return nil, err
	}
	repeatable.SetResponseHandler(func(resp *http.Response) error {
		if !succeeded(resp) {
			return nil
		}
		err := read(resp)
		if err != nil {
			resp.Body.Close() // or the library would wait to drain it
		}
		return err
	})
	turn := turn{queue: c.crowded}
	defer turn.end(nil)
	client := retryablehttp.Client{
		HTTPClient:   c.http(),
		RetryWaitMin: c.opts.Backoff,
		RetryMax:     c.opts.Retries - p.Spent,
		PrepareRetry: turn.wait,
		CheckRetry: func(ctx context.Context, resp *http.Response, err error) (bool, error) {
			turn.end(resp)
			return worthRetrying(ctx, resp, err)
		},
		Backoff: pause,
		ErrorHandler: func(resp *http.Response, err error, attempts int) (*http.Response, error) {
			return giveUp(resp, err, p.Spent+attempts)
		},
	}
	if p.Once {
		client.RetryMax = 0
	}
	return client.Do(repeatable)
}

// A turn lets only a few requests at a time return to a server that said it was
// too busy. If all came back at once, most would be refused until their retries were spent.
type turn struct {
	queue      chan struct{}
	busy, held bool
}

func (t *turn) wait(req *http.Request) error {
	if t.busy {
		select {
		case t.queue <- struct{}{}:
			t.held = true
		case <-req.Context().Done():
		}
	}
	return req.Context().Err()
}

func (t *turn) end(resp *http.Response) {
	if t.held {
		<-t.queue
	}
	t.held = false
	t.busy = resp != nil && (resp.StatusCode == http.StatusTooManyRequests || resp.StatusCode == http.StatusServiceUnavailable)
}

func worthRetrying(ctx context.Context, resp *http.Response, err error) (bool, error) {
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	if err != nil {
		if Lasting(err) {
			return false, nil
		}
		return retryablehttp.DefaultRetryPolicy(ctx, resp, err)
	}
	if !Passing(resp.StatusCode) {
		return false, nil
	}
	if wait := RetryAfter(resp.Header); wait > maxRetryAfter {
		return false, lasting{fmt.Errorf("%s, and Retry-After asks for %v (the longest wait is %v): try again later",
			StatusText(resp.StatusCode), wait.Round(time.Second), maxRetryAfter)}
	}
	return true, nil
}

// Passing reports whether a status is worth another attempt.
func Passing(status int) bool { return status == http.StatusTooManyRequests || status >= 500 }

// Lasting reports whether another attempt would meet the same error.
func Lasting(err error) bool {
	var (
		marked   lasting
		tooLarge *TooLargeError
		dns      *net.DNSError
		cert     *tls.CertificateVerificationError
	)
	return errors.As(err, &marked) || errors.As(err, &tooLarge) || errors.As(err, &cert) ||
		errors.As(err, &dns) && dns.IsNotFound || errors.Is(err, http.ErrSchemeMismatch)
}

// pause adds jitter, so that requests which failed together do not return together.
func pause(first, _ time.Duration, attempt int, resp *http.Response) time.Duration {
	wait := time.Duration(float64(first) * math.Pow(3, float64(attempt)))
	wait += rand.N(wait/4 + 1)
	if resp == nil || succeeded(resp) {
		return wait
	}
	return max(wait, RetryAfter(resp.Header))
}

// RetryAfter returns the pause that a reply asks for, if any.
// The library would look only after 429 and 503.
func RetryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	when, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	// The server's own clock is the better measure of its own date.
	if now, err := http.ParseTime(header.Get("Date")); err == nil {
		return when.Sub(now)
	}
	return time.Until(when)
}

func giveUp(resp *http.Response, err error, attempts int) (*http.Response, error) {
	if err == nil {
		return resp, nil
	}
	if resp != nil {
		resp.Body.Close()
	}
	if marked, ok := errors.AsType[lasting](err); ok {
		err = marked
	} else {
		err = Cause(err)
	}
	if attempts > 1 {
		err = fmt.Errorf("%w (%d attempts)", err, attempts)
	}
	return nil, err
}
