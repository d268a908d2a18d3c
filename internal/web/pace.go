package web

import (
	"fmt"
	"io"
	"sync/atomic"
	"time"
)

// minRate, in bytes a second, is below any line that a person works on.
const minRate = 2 << 10

// A pacedBody ends a reply that comes too slowly ever to finish, although it never stalls.
//
// The rate is that of all the client's replies together, since many of them at
// once on a slow line are each slower still. Only time spent in Read counts.
type pacedBody struct {
	io.ReadCloser
	received *atomic.Int64 // by the client
	window   time.Duration

	waited time.Duration // in this window
	mark   int64         // received at its start
}

func newPacedBody(body io.ReadCloser, received *atomic.Int64, window time.Duration) *pacedBody {
	return &pacedBody{ReadCloser: body, received: received, window: window, mark: received.Load()}
}

func (b *pacedBody) Read(p []byte) (int, error) {
	start := time.Now()
	n, err := b.ReadCloser.Read(p)
	total := b.received.Add(int64(n))
	b.waited += time.Since(start)
	if err != nil || b.waited < b.window {
		return n, err
	}
	if float64(total-b.mark) < minRate*b.waited.Seconds() {
		// Another attempt would only multiply the wait.
		return n, permanentError{fmt.Errorf("timed out: the reply came at less than %d KiB a second for %g s",
			minRate>>10, b.window.Seconds())}
	}
	b.waited = 0 // the next window starts
	b.mark = total
	return n, nil
}
