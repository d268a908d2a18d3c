package text

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns up to limit names that word may be a misspelling of, best
// first: those that contain it, and those within a few edits of it.
func Nearest(word string, names []string, limit int) []string {
	type scored struct {
		name             string
		distance, shared int
	}
	word = strings.ToLower(word)
	allowed := max(2, len(word)/3)
	var near []scored
	for _, name := range names {
		lower := strings.ToLower(name)
		d := 1
		switch {
		case lower == word:
			d = 0
		case len(word) > 2 && strings.Contains(lower, word):
		case max(len(lower)-len(word), len(word)-len(lower)) > allowed:
			continue
		default:
			d = levenshtein.ComputeDistance(word, lower)
		}
		if d <= allowed {
			near = append(near, scored{name, d, sharedPrefix(word, lower)})
		}
	}
	slices.SortFunc(near, func(a, b scored) int {
		return cmp.Or(a.distance-b.distance, b.shared-a.shared, len(a.name)-len(b.name), strings.Compare(b.name, a.name))
	})
	near = slices.Compact(near)
	var best []string
	for _, s := range near[:min(limit, len(near))] {
		best = append(best, s.name)
	}
	return best
}

func sharedPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
