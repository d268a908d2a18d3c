package report

import (
	"slices"
	"strings"

	"github.com/moddiff/moddiff/moddiff"
)

// Modules that are released together are bumped together. One requires another, as an
// explanation says, but a comment does not present that as the reason for the bump.

// forcers returns, for each direct requirement that had to rise, what forced it. That is never its sibling.
func forcers(causes []*moddiff.Cause) map[string]string {
	byModule := map[string]*moddiff.Cause{}
	for _, c := range causes {
		if c.Kind == moddiff.CauseDirect {
			byModule[c.Module] = c
		}
	}
	forcedBy := map[string]string{}
	for path, c := range byModule {
		by := c.ForcedBy
		for range causes { // merged modules may force each other in a circle
			above := byModule[by]
			if above == nil || !areSiblings(c, above) {
				forcedBy[path] = by
				break
			}
			by = above.ForcedBy
		}
	}
	return forcedBy
}

// areSiblings reports whether two modules of one family make the same move, or are in one repository.
func areSiblings(a, b *moddiff.Cause) bool {
	if familyOf(a.Module) != familyOf(b.Module) {
		return false
	}
	const repositoryElements = 3 // as in github.com/owner/name
	x, y := strings.Split(a.Module, "/"), strings.Split(b.Module, "/")
	n := min(len(x), len(y), repositoryElements)
	return a.Change == b.Change || slices.Equal(x[:n], y[:n])
}
