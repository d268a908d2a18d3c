package modsource

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/web"
)

// maxGuess bounds what a wrong guess can download. A larger file is fetched when it is needed.
const maxGuess = 1 << 20

// guesses are downloads that start before the graph asks for them. Without
// them, a cold run takes a round trip for each level of the graph.
type guesses struct {
	mu      sync.Mutex
	queue   []*guess                  // not yet started
	known   map[module.Version]*guess // nil for a file that was asked for
	running map[*guess]context.CancelFunc
	armed   bool // a needed file has gone to the network
	halted  bool
	wg      sync.WaitGroup
}

type guess struct {
	ctx    context.Context
	module module.Version
	sum    string
	done   chan struct{} // nil until it starts

	data     []byte
	failures failures
}

// failures holds the error of each proxy that a guess asked.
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
// Guesses end with ctx, or with [Source.Close].
func (s *Source) Prefetch(ctx context.Context, sums map[module.Version]string) {
	if s.cfg.Offline {
		return
	}
	g := &s.guesses
	g.mu.Lock()
	for m, sum := range sums {
		if _, ok := g.known[m]; !ok {
			next := &guess{ctx: ctx, module: m, sum: sum}
			g.known[m], g.queue = next, append(g.queue, next)
		}
	}
	g.mu.Unlock()
	s.guess(false)
}

// guess starts as many guesses as there is room for. A quarter of the slots is
// never theirs, so stalled ones cannot block a needed file; and TryAcquire
// fails while one of those waits.
func (s *Source) guess(arm bool) {
	g := &s.guesses
	g.mu.Lock()
	defer g.mu.Unlock()
	g.armed = g.armed || arm
	if !g.armed || g.halted {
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
			next.done, g.running[next] = make(chan struct{}), cancel
			g.wg.Go(func() {
				defer cancel()
				s.run(ctx, next)
			})
		}
		g.queue = g.queue[1:]
	}
}

// run makes one guess, and gives back the slot that was taken for it.
func (s *Source) run(ctx context.Context, guess *guess) {
	var got reply
	var failed failures
	want, err := newWanted(guess.module, guess.sum)
	if err == nil && ctx.Err() == nil {
		got, failed = s.try(ctx, want)
	}
	if ctx.Err() == nil {
		guess.data, guess.failures = got.data, failed
	}
	s.slots.Release(1)
	close(guess.done)

	g := &s.guesses
	g.mu.Lock()
	delete(g.running, guess)
	g.halted = g.halted || slices.ContainsFunc(failed, func(err error) bool {
		refusal, ok := errors.AsType[*statusError](err)
		return ok && refusal.status == http.StatusTooManyRequests
	})
	g.mu.Unlock()
	s.guess(false)

	if got.data != nil {
		s.downloaded(want, got)
	}
}

// try asks each proxy once for a file that no local place has.
func (s *Source) try(ctx context.Context, want wanted) (got reply, failed failures) {
	if _, found, _ := s.fromGoCache(want); found {
		return reply{}, nil
	}
	if _, found := s.cache.Get(cacheKind, want.String()); found {
		return reply{}, nil
	}
	if data, _ := s.fromLocalTag(ctx, want); data != nil {
		return reply{}, nil
	}
	route, _ := s.routeTo(want.Path)
	got, _, _ = route.walk(func(_ int, p *proxy) (got reply, err error) {
		if p.dir != "" {
			got, err = p.read(want.request(p))
		} else {
			got, err = s.exchange(ctx, p, want.request(p), web.Policy{Limit: maxGuess, Once: true})
		}
		failed = append(failed, err)
		return got, err
	})
	return got, failed
}

// claim takes a file out of the guesses' hands. If one has started on it,
// claim waits, and returns the file or what the proxies said.
func (g *guesses) claim(ctx context.Context, want wanted) ([]byte, failures) {
	g.mu.Lock()
	guess := g.known[want.Version]
	g.known[want.Version] = nil
	started := guess != nil && guess.done != nil
	g.mu.Unlock()
	if !started {
		return nil, nil
	}
	select {
	case <-guess.done:
	case <-ctx.Done():
		return nil, nil
	}
	if want.sum != "" && want.sum != guess.sum {
		return nil, nil
	}
	return guess.data, guess.failures
}

func (g *guesses) stop() {
	g.mu.Lock()
	g.halted = true
	for _, cancel := range g.running {
		cancel()
	}
	g.mu.Unlock()
	g.wg.Wait()
}
