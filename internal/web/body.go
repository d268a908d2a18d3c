package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"syscall"

	"github.com/moddiff/moddiff/internal/largefile"
)

const (
	maxRefusal = 64 << 10
	largeBody  = 1 << 20
)

// A TooLargeError reports content beyond a limit of size.
type TooLargeError struct{ Limit int64 }

func (e *TooLargeError) Error() string {
	if e.Limit%(1<<20) != 0 {
		return fmt.Sprintf("too large: the limit is %d bytes", e.Limit)
	}
	return fmt.Sprintf("too large: the limit is %d MiB", e.Limit>>20)
}

// ReadAll is [io.ReadAll], but fails with a [*TooLargeError] as soon as r
// has given more than limit bytes.
func ReadAll(r io.Reader, limit int64) ([]byte, error) {
	return readAll(context.Background(), r, limit, 0, nil)
}

// ReadFile is [os.ReadFile] under a limit, for a server's files on a local disk.
func ReadFile(name string, limit int64) ([]byte, error) {
	return ReadFileContext(context.Background(), name, limit)
}

// ReadFileContext is [ReadFile] for a job of a [largefile.Gate].
func ReadFileContext(ctx context.Context, name string, limit int64) ([]byte, error) {
	// O_NONBLOCK means nothing to a file, but saves package os four system calls to try it.
	f, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > limit {
		return nil, &TooLargeError{limit}
	}
	return readAll(ctx, f, limit, info.Size(), nil)
}

// readAll calls large, if set, before it holds more than largeBody. It collects
// pieces, since growing one slice would take several times the limit to refuse.
func readAll(ctx context.Context, r io.Reader, limit, expected int64, large func() error) ([]byte, error) {
	var pieces [][]byte
	var total int64
	for size := min(max(expected+1, 512), largeBody); ; size = min(2*size, largeBody) {
		if !largefile.Admit(ctx, max(total, expected)) {
			return nil, ctx.Err()
		}
		if total >= largeBody && large != nil {
			if err := large(); err != nil {
				return nil, err
			}
			large = nil
		}
		piece := make([]byte, min(size, limit+1-total))
		var n int
		var err error
		for n < len(piece) && err == nil {
			var more int
			more, err = r.Read(piece[n:])
			n += more
		}
		pieces = append(pieces, piece[:n])
		total += int64(n)
		switch {
		case total > limit:
			return nil, &TooLargeError{limit}
		case err == nil:
		case !errors.Is(err, io.EOF):
			return nil, err
		case len(pieces) == 1:
			return pieces[0], nil
		default:
			return bytes.Join(pieces, nil), nil
		}
	}
}

// readBody reads large bodies one at a time, so that a server which answers
// every request without end costs the limit once.
func (c *Client) readBody(resp *http.Response, limit int64) ([]byte, error) {
	if resp.ContentLength > limit {
		return nil, &TooLargeError{limit}
	}
	ctx := resp.Request.Context()
	held := false
	defer func() {
		if held {
			<-c.large
		}
	}()
	return readAll(ctx, resp.Body, limit, resp.ContentLength, func() error {
		select {
		case c.large <- struct{}{}:
			held = true
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	})
}

// refusal reads a reply whose status is its message, so a broken body is no error.
func refusal(resp *http.Response) *Response {
	reply := head(resp)
	reply.Body, _ = io.ReadAll(io.LimitReader(resp.Body, maxRefusal))
	reply.Reason = reason(resp, reply.Body)
	return reply
}

// A faultReader remembers whether reading failed.
type faultReader struct {
	io.ReadCloser
	fault error
}

func (r *faultReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		r.fault = err
	}
	return n, err
}
