package compare

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/moddiff/moddiff/internal/stack"
)

// maxAtOnce is how many build lists are worked on at once. They mostly wait for
// the same files, so more would only cost memory.
const maxAtOnce = 8

// inOrder applies f to the items in parallel. It fails with the error of the
// earliest item that fails, so that a run's error does not depend on timing.
//
// A few workers take the items in turn, and the caller is one of them. A goroutine
// for each item would spend much of its short life on growing its stack.
func inOrder[S, T any](ctx context.Context, items []S, f func(context.Context, S) (T, error)) ([]T, error) {
	results := make([]T, len(items))
	errs := make([]error, len(items))
	var taken atomic.Int64
	var failed atomic.Bool
	work := func() {
		for !failed.Load() {
			i := int(taken.Add(1)) - 1
			if i >= len(items) {
				return
			}
			results[i], errs[i] = f(ctx, items[i])
			if errs[i] != nil {
				failed.Store(true)
			}
		}
	}
	var others sync.WaitGroup
	for range min(len(items), maxAtOnce) - 1 {
		others.Go(func() {
			stack.Reserve()
			work()
		})
	}
	work()
	others.Wait()
	if failed.Load() {
		return nil, cmp.Or(errs...)
	}
	return results, nil
}
