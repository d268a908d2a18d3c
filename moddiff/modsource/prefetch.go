package modsource

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/largefile"
	"github.com/moddiff/moddiff/internal/web"
	"github.com/moddiff/moddiff/moddiff"
)

// maxPrefetched bounds the bytes of all prefetched files, which stay in memory until they are needed.
const maxPrefetched = 64 << 20

// A prefetcher downloads files before the graph asks for them. Without
// it, a cold run takes a round trip for each level of the graph.
type prefetcher struct {
	mu      sync.Mutex
	queue   []*prefetch                  // not yet started
	known   map[module.Version]*prefetch // nil for a file that was asked for
	running map[*prefetch]context.CancelFunc
	enabled bool // a needed file has gone to the network
	size    int  // of the files so far
	stopped bool
	wg      sync.WaitGroup
}

type prefetch struct {
	ctx    context.Context
	module module.Version
	sum    string
	done   chan struct{} // nil until it starts

	got      reply
	failures failures
}

// failures holds the error of each proxy that a prefetch asked.
type failures []error

func (f failures) at(i int) error {
	if i < len(f) {
		return f[i]
	}
	return nil
}

// Prefetch names go.mod files that will probably be needed, with their hashes.
// They are fetched from proxies in the background, but only once a call of
// [Source.GoMod] has had to ask one, and only while such calls leave room.
// Prefetches end with ctx, or with [Source.Close].
func (s *Source) Prefetch(ctx context.Context, sums map[module.Version]string) {
	if s.cfg.Offline {
		return
	}
	g := &s.prefetcher
	g.mu.Lock()
	for m, sum := range sums {
		if _, ok := g.known[m]; !ok {
			next := &prefetch{ctx: ctx, module: m, sum: sum}
			g.known[m] = next
			g.queue = append(g.queue, next)
		}
	}
	g.mu.Unlock()
	s.startPrefetches(false)
}

// startPrefetches starts as many as there are free slots. A quarter of the slots
// is reserved for needed files, so stalled prefetches cannot block one; and
// TryAcquire fails while a needed file waits.
func (s *Source) startPrefetches(enable bool) {
	g := &s.prefetcher
	g.mu.Lock()
	defer g.mu.Unlock()
	g.enabled = g.enabled || enable
	if !g.enabled || g.stopped {
		return
	}
	reserved := max(s.cfg.Concurrency/4, 1)
	for len(g.queue) > 0 && len(g.running) < s.cfg.Concurrency-reserved {
		next := g.queue[0]
		if g.known[next.module] == next {
			if !s.slots.TryAcquire(1) {
				return
			}
			ctx, cancel := context.WithCancel(next.ctx)
			next.done = make(chan struct{})
			g.running[next] = cancel
			g.wg.Go(func() {
				defer cancel()
				s.run(ctx, next)
			})
		}
		g.queue = g.queue[1:]
	}
}

// run prefetches one file, and releases its slot.
func (s *Source) run(ctx context.Context, job *prefetch) {
	var got reply
	var failed failures
	want, err := newWanted(job.module, job.sum)
	if err == nil && ctx.Err() == nil {
		var cancel context.CancelFunc
		ctx, cancel = largefile.SmallOnly(ctx) // a large file is left until it is needed
		defer cancel()
		got, failed = s.try(ctx, want)
	}
	if ctx.Err() == nil {
		job.got, job.failures = got, failed
	}
	s.slots.Release(1)
	close(job.done)

	g := &s.prefetcher
	g.mu.Lock()
	delete(g.running, job)
	g.size += len(got.data)
	g.stopped = g.stopped || g.size > maxPrefetched || slices.ContainsFunc(failed, func(err error) bool {
		refusal, ok := errors.AsType[*statusError](err)
		return ok && refusal.status == http.StatusTooManyRequests
	})
	g.mu.Unlock()
	s.startPrefetches(false)

	if got.data != nil {
		s.downloaded(want, got)
	}
}

// try asks each proxy once for a file that no local place has.
func (s *Source) try(ctx context.Context, want wanted) (got reply, failed failures) {
	if _, found, _ := s.fromGoCache(ctx, want); found {
		return reply{}, nil
	}
	if _, found := s.cache.GetIf(cacheKind, want.String(), func(size int64) bool { return largefile.Admit(ctx, size) }); found {
		return reply{}, nil
	}
	if data, _ := s.fromLocalTag(ctx, want); data != nil {
		return reply{}, nil
	}
	if ctx.Err() != nil {
		return reply{}, nil
	}
	route, _ := s.routeTo(want.Path)
	got, _, _ = route.walk(func(_ int, p *proxy) (got reply, err error) {
		if p.dir != "" {
			got, err = p.read(ctx, want.request(p))
		} else {
			got, err = s.exchange(ctx, p, want.request(p), web.Policy{Limit: largefile.Size, Once: true})
		}
		failed = append(failed, err)
		return got, err
	})
	return got, failed
}

// claim removes a file from the queue. If its prefetch has started,
// claim waits, and returns the file or the proxies' errors.
func (g *prefetcher) claim(ctx context.Context, want wanted) (reply, failures) {
	g.mu.Lock()
	job := g.known[want.Version]
	g.known[want.Version] = nil
	started := job != nil && job.done != nil
	g.mu.Unlock()
	if !started {
		return reply{}, nil
	}
	select {
	case <-job.done:
	case <-ctx.Done():
		return reply{}, nil
	}
	hasMismatch := slices.ContainsFunc(job.failures, moddiff.IsChecksumError)
	if want.sum != job.sum && (want.sum != "" || hasMismatch) {
		return reply{}, nil
	}
	return job.got, job.failures
}

func (g *prefetcher) stop() {
	g.mu.Lock()
	g.stopped = true
	for _, cancel := range g.running {
		cancel()
	}
	g.mu.Unlock()
	g.wg.Wait()
}
