package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	maxRetryAfter = time.Minute // the longest pause that a server may ask for
	maxCrowd      = 4           // retries at once, to a server that is too busy
)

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
		RetryMax:     maxRetries - p.Spent,
		PrepareRetry: turn.wait,
		CheckRetry: func(ctx context.Context, resp *http.Response, err error) (bool, error) {
			turn.end(resp)
			return shouldRetry(ctx, resp, err)
		},
		Backoff: func(first, _ time.Duration, attempt int, resp *http.Response) time.Duration {
			if resp == nil || succeeded(resp) {
				return pause(first, attempt)
			}
			return max(pause(first, attempt), RetryAfter(resp.Header))
		},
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
	queue chan struct{} // has an element for each request whose turn it is
	busy  bool          // the last reply said that the server is too busy
	held  bool          // this request has an element in queue
}

// wait comes before each retry. It blocks until it is the request's turn, if the server is busy.
func (t *turn) wait(req *http.Request) error {
	if !t.busy {
		return req.Context().Err()
	}
	select {
	case t.queue <- struct{}{}:
		t.held = true
	case <-req.Context().Done():
	}
	return req.Context().Err()
}

// end comes after each attempt, with its reply or nil, and gives the turn back.
func (t *turn) end(resp *http.Response) {
	if t.held {
		<-t.queue
	}
	t.held = false
	t.busy = resp != nil && saysBusy(resp.StatusCode)
}

func saysBusy(status int) bool {
	return status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable
}

func shouldRetry(ctx context.Context, resp *http.Response, err error) (bool, error) {
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	if err != nil {
		if Permanent(err) {
			return false, nil
		}
		return retryablehttp.DefaultRetryPolicy(ctx, resp, err)
	}
	if !Retryable(resp.StatusCode) {
		return false, nil
	}
	if wait := RetryAfter(resp.Header); wait > maxRetryAfter {
		return false, permanentError{fmt.Errorf("%s, and Retry-After asks for %v (the longest wait is %v): try again later",
			StatusText(resp.StatusCode), wait.Round(time.Second), maxRetryAfter)}
	}
	return true, nil
}

// giveUp returns the last reply, whatever its status, or else the last error in plain words.
func giveUp(resp *http.Response, err error, attempts int) (*http.Response, error) {
	if err == nil {
		return resp, nil
	}
	if resp != nil {
		resp.Body.Close()
	}
	if marked, ok := errors.AsType[permanentError](err); ok {
		err = marked
	} else {
		err = Cause(err)
	}
	if attempts > 1 {
		err = fmt.Errorf("%w (%d attempts)", err, attempts)
	}
	return nil, err
}
