package vulndb

import (
	"cmp"
	"slices"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/moddiff"
)

// A Subject is what one revision or program builds.
type Subject struct {
	List      *moddiff.BuildList // nil where there is no module
	Own       []OwnModule        // the project's modules in it, as far as their versions are known
	Go        moddiff.GoRelease
	Platforms []string // GOOS/GOARCH; none means all
}

// An inventory is a subject under the database's names.
type inventory struct {
	Subject
	built    map[string]module.Version // by required path; without Version for a directory
	required map[string][]string       // by built path; several if replacements share it
}

// newInventory indexes a subject. Under [moddiff.ScopeDirect] it adds go.mod's
// indirect requirements, since a comment does not change what is built.
func newInventory(s Subject) inventory {
	return newInventoryOf(s, func(string) bool { return true })
}

// newInventoryOf is [newInventory] for the modules that are required or built under a wanted path.
func newInventoryOf(s Subject, wanted func(path string) bool) inventory {
	inv := inventory{s, map[string]module.Version{}, map[string][]string{}}
	l := s.List
	if l == nil {
		return inv
	}
	add := func(required string, built module.Version) {
		if wanted(required) || wanted(built.Path) {
			inv.built[required] = built
			inv.required[built.Path] = append(inv.required[built.Path], required)
		}
	}
	for _, m := range l.Modules {
		add(m.Path, cmp.Or(m.Replace, module.Version{Path: m.Path, Version: m.Version}))
	}
	if l.Scope == moddiff.ScopeDirect {
		replaces := map[module.Version]module.Version{}
		for _, r := range slices.Backward(l.Replaces) { // the first one wins
			replaces[r.Old] = r.New
		}
		listed := map[string]bool{}
		for _, m := range l.Modules {
			listed[m.Path] = true
		}
		highestFirst := func(a, b moddiff.Requirement) int { return semver.Compare(b.Version, a.Version) }
		for _, r := range slices.SortedFunc(slices.Values(l.Requires), highestFirst) {
			if !listed[r.Path] && !slices.Contains(l.Members, r.Path) {
				listed[r.Path] = true
				m := module.Version{Path: r.Path, Version: r.Version}
				add(r.Path, cmp.Or(replaces[m], replaces[module.Version{Path: r.Path}], m))
			}
		}
	}
	if v := goSemver(s.Go.Version); v != "" {
		add(stdlib, module.Version{Path: stdlib, Version: v})
		add(toolchain, module.Version{Path: toolchain, Version: v})
	}
	return inv
}

// affected returns the required paths that are built from a version of path that e covers.
func (inv inventory) affected(e *entry, path string) (required []string) {
	e = e.on(inv.Platforms)
	for _, r := range inv.required[path] {
		if e.covers(inv.built[r]) {
			required = append(required, r)
		}
	}
	return required
}

// affectedPaths returns the sorted paths under which something that e covers is built.
func (inv inventory) affectedPaths(e *entry) []string {
	return slices.DeleteFunc(e.paths(), func(path string) bool { return len(inv.affected(e, path)) == 0 })
}
