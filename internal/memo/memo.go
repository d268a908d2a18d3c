// Package memo computes a value once for each key, for calls that run at once.
package memo

import (
	"context"
	"sync"
)

// A Map is ready to use as it is.
type Map[K comparable, V any] struct{ entries sync.Map }

type entry[V any] struct {
	lock  chan struct{}
	done  bool
	value V
	err   error
}

// Forget drops the key's value, so that the next Get loads it again.
func (m *Map[K, V]) Forget(key K) { m.entries.Delete(key) }

// Get returns what load returned for the key, an error too. An error that came
// after ctx ended is not remembered, so one call's end never fails another.
func (m *Map[K, V]) Get(ctx context.Context, key K, load func() (V, error)) (none V, _ error) {
	stored, _ := m.entries.LoadOrStore(key, &entry[V]{lock: make(chan struct{}, 1)})
	e := stored.(*entry[V])
	select {
	case e.lock <- struct{}{}:
	case <-ctx.Done():
		return none, ctx.Err()
	}
	defer func() { <-e.lock }()
	if !e.done {
		e.value, e.err = load()
		e.done = e.err == nil || ctx.Err() == nil
	}
	return e.value, e.err
}
