// Package sets treats slices as sets.
package sets

import (
	"cmp"
	"slices"
)

// Sorted returns a new slice with each element of the lists once, in order.
func Sorted[T cmp.Ordered](lists ...[]T) []T {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}
