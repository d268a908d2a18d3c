package compare

import (
	"context"
	"sync"
	"sync/atomic"
)

// width is how many build lists are worked on at once. They mostly wait for
// the same files, so more would only cost memory.
const width = 8

// inOrder applies f to the items in parallel. It fails with the error of the
// earliest item that fails, so that a run's error does not depend on timing.
func inOrder[S, T any](ctx context.Context, items []S, f func(context.Context, S) (T, error)) ([]T, error) {
	results, errs := make([]T, len(items)), make([]error, len(items))
	var next atomic.Int64
	var failed atomic.Bool
	work := func() {
		for !failed.Load() {
			i := int(next.Add(1)) - 1
			if i >= len(items) {
				return
			}
			if results[i], errs[i] = f(ctx, items[i]); errs[i] != nil {
				failed.Store(true)
			}
		}
	}
	var wg sync.WaitGroup
	for range min(width, len(items)) - 1 {
		wg.Go(work)
	}
	work()
	wg.Wait()
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	return results, nil
}
