package bounded

import "testing"

func TestKeepsWhatIsUsedWithinItsLimit(t *testing.T) {
	const size, fits = 1000 - overhead, 10
	c := New[int, int](fits * 1000)
	c.Put(-1, -1, fits*1000)
	for i := range 100 {
		c.Put(i, i, size)
		if _, ok := c.Get(0); !ok {
			t.Fatalf("the entry in use was dropped for entry %d", i)
		}
		if n := len(c.young) + len(c.old); n > fits {
			t.Fatalf("%d entries are held", n)
		}
	}
	for key, want := range map[int]bool{-1: false, 1: false, 99: true} {
		if value, ok := c.Get(key); ok != want || ok && value != key {
			t.Errorf("Get(%d) = %d, %v", key, value, ok)
		}
	}
}
