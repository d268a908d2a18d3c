package memo

import (
	"context"
	"slices"
	"sync"
)

// mostRecent is how many values a [Recent] keeps.
const mostRecent = 8

// A Recent is a [Map] for large values, which keeps only those of the last few keys. It is ready to use as it is.
type Recent[K comparable, V any] struct {
	values Map[K, V]

	mu   sync.Mutex
	keys []K // the one that was asked for last is last
}

// Get is [Map.Get], but may load a key again.
func (r *Recent[K, V]) Get(ctx context.Context, key K, load func() (V, error)) (V, error) {
	defer r.use(key)
	return r.values.Get(ctx, key, load)
}

func (r *Recent[K, V]) use(key K) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.keys = slices.DeleteFunc(r.keys, func(other K) bool { return other == key })
	r.keys = append(r.keys, key)
	if len(r.keys) > mostRecent {
		r.values.Forget(r.keys[0])
		r.keys = r.keys[1:]
	}
}
