package compare

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"
)

// maxAtOnce is how many build lists are worked on at once. They mostly wait for
// the same files, so more would only cost memory.
const maxAtOnce = 8

// inOrder applies f to the items in parallel. It fails with the error of the
// earliest item that fails, so that a run's error does not depend on timing.
func inOrder[S, T any](ctx context.Context, items []S, f func(context.Context, S) (T, error)) ([]T, error) {
	results, errs := make([]T, len(items)), make([]error, len(items))
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(maxAtOnce)
	for i := 0; i < len(items) && failed.Err() == nil; i++ {
		group.Go(func() error {
			results[i], errs[i] = f(ctx, items[i])
			return errs[i]
		})
	}
	if group.Wait() != nil {
		return nil, cmp.Or(errs...)
	}
	return results, nil
}
