// Package largefile lets many small files be read and parsed at once, but only one large file.
package largefile

import (
	"context"
	"sync"
	"sync/atomic"
)

// Size is the most bytes of a small file.
const Size = 256 << 10

// A Gate admits one job with a large file at a time. The zero value is ready to use.
type Gate struct{ mu sync.Mutex }

type ticket struct {
	gate          *Gate
	cancel        context.CancelFunc
	held, refused atomic.Bool
}

type ticketKey struct{}

// Do runs job. If [Admit] refuses it a file, its context is cancelled, and it runs
// again when it is its turn. It thus holds no memory or connection while it waits.
func (g *Gate) Do(ctx context.Context, job func(context.Context)) {
	first, cancel := context.WithCancel(ctx)
	defer cancel()
	t := &ticket{gate: g, cancel: cancel}
	job(context.WithValue(first, ticketKey{}, t))
	if t.held.Load() {
		g.mu.Unlock()
	} else if t.refused.Load() {
		g.mu.Lock()
		defer g.mu.Unlock()
		job(ctx)
	}
}

// SmallOnly returns a context in which [Admit] refuses every large file, and then cancels it.
func SmallOnly(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	t := &ticket{cancel: cancel}
	t.refused.Store(true)
	return context.WithValue(ctx, ticketKey{}, t), cancel
}

// Admit reports whether a job may read size bytes now. Outside [Gate.Do] it always may.
func Admit(ctx context.Context, size int64) bool {
	if size <= Size {
		return true
	}
	t, ok := ctx.Value(ticketKey{}).(*ticket)
	if !ok || t.held.Load() {
		return true
	}
	if !t.refused.Load() && t.gate.mu.TryLock() {
		t.held.Store(true)
		return true
	}
	t.refused.Store(true)
	t.cancel()
	return false
}
