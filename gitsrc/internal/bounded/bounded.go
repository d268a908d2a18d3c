// Package bounded is an LRU cache whose size is bounded in bytes.
package bounded

import "sync"

// A Cache holds two generations. When the young one is full the old one is dropped,
// which needs no bookkeeping for a hit. It is safe for concurrent use.
type Cache[K comparable, V any] struct {
	mu         sync.Mutex
	half, used int
	young, old map[K]entry[V]
}

type entry[V any] struct {
	value V
	size  int
}

// overhead is roughly what an entry costs in a map.
const overhead = 96

// New returns a cache of about limit bytes.
func New[K comparable, V any](limit int) *Cache[K, V] {
	return &Cache[K, V]{half: limit / 2, young: map[K]entry[V]{}}
}

// Get returns the value that was put under key, if it is still there.
func (c *Cache[K, V]) Get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, ok := c.young[key]
	if !ok {
		if e, ok = c.old[key]; ok {
			c.add(key, e)
		}
	}
	return e.value, ok
}

// Put offers the cache a value of size bytes.
func (c *Cache[K, V]) Put(key K, value V, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if size+overhead <= c.half {
		c.add(key, entry[V]{value, size + overhead})
	}
}

func (c *Cache[K, V]) add(key K, e entry[V]) {
	if c.used+e.size > c.half {
		c.old = c.young
		c.young = map[K]entry[V]{}
		c.used = 0
	}
	c.young[key] = e
	c.used += e.size
}
