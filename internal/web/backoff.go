package web

import (
	"context"
	"crypto/tls"
	"errors"
	"math"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"time"
)

// The retry policy, for every kind of server.
const (
	maxRetries = 3
	firstPause = 150 * time.Millisecond
	maxWait    = 90 * time.Second // for all pauses of one [Retry]
)

// pause triples, with jitter, so that requests which failed together do not return together.
func pause(first time.Duration, attempt int) time.Duration {
	wait := time.Duration(float64(first) * math.Pow(3, float64(attempt)))
	return wait + rand.N(wait/4+1)
}

// A RetryError tells [Retry] whether to try again, and the least time to wait first.
type RetryError interface {
	error
	Retry() (after time.Duration, ok bool)
}

// Retry repeats step while a [RetryError] asks for it. It is for work that
// [Client.Do] cannot repeat as one request. Outside tests, sleep is [Sleep].
func Retry(ctx context.Context, sleep func(context.Context, time.Duration) error, step func() error) error {
	var waited time.Duration
	for attempt := 0; ; attempt++ {
		err := step()
		fault, ok := errors.AsType[RetryError](err)
		if !ok || attempt == maxRetries {
			return err
		}
		wait, ok := fault.Retry()
		if wait = max(wait, pause(firstPause, attempt)); !ok || wait > maxWait-waited {
			return err
		}
		waited += wait
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// Sleep waits for d, or until ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// Retryable reports whether a status is worth another attempt.
func Retryable(status int) bool { return status == http.StatusTooManyRequests || status >= 500 }

type permanentError struct{ error }

func (e permanentError) Unwrap() error { return e.error }

// Permanent reports whether another attempt would meet the same error.
func Permanent(err error) bool {
	_, marked := errors.AsType[permanentError](err)
	_, tooLarge := errors.AsType[*TooLargeError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	dns, ok := errors.AsType[*net.DNSError](err)
	return marked || tooLarge || untrusted || ok && dns.IsNotFound || errors.Is(err, http.ErrSchemeMismatch)
}

// RetryAfter returns the pause that a reply asks for, if any.
// retryablehttp would look only after 429 and 503.
func RetryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	if when, err := http.ParseTime(value); err == nil {
		return Until(when, header)
	}
	return 0
}

// Until is [time.Until] by the clock of the server that sent header.
func Until(when time.Time, header http.Header) time.Duration {
	if now, err := http.ParseTime(header.Get("Date")); err == nil {
		return when.Sub(now)
	}
	return time.Until(when)
}
