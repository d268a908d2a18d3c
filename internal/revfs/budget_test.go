package revfs

import (
	"errors"
	"strings"
	"testing"
)

func TestBudget(t *testing.T) {
	for _, c := range []struct {
		pathLen, entries int
		over             bool
	}{{1, 500_000, false}, {1, 500_001, true}, {4096, 1 << 14, false}, {4096, 1<<14 + 1, true}, {4097, 0, true}} {
		var b Budget
		first := b.Spend(strings.Repeat("d", c.pathLen), c.entries)
		if later := b.Spend("", 0); errors.Is(first, ErrTooManyFiles) != c.over || errors.Is(later, ErrTooManyFiles) != c.over {
			t.Errorf("%+v: got %v, and then %v", c, first, later)
		}
	}
}
