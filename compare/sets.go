package compare

import "slices"

// union returns a, and then the elements of b that a lacks.
func union[T comparable](a, b []T) []T {
	added := slices.DeleteFunc(slices.Clone(b), func(x T) bool { return slices.Contains(a, x) })
	return append(slices.Clip(a), added...)
}

func sortedUnion(a, b []string) []string { return slices.Sorted(slices.Values(union(a, b))) }
