package vulndb

import (
	"cmp"
	"go/version"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/moddiff"
)

// The database's names for the parts of Go itself.
const (
	stdlib    = "stdlib"
	toolchain = "toolchain"
)

// IsGo reports whether path is the database's name for a part of Go itself.
func IsGo(path string) bool { return path == stdlib || path == toolchain }

// An inventory is what one revision builds, under the database's names.
type inventory struct {
	built    map[string]module.Version // by required path; without Version for a directory
	required map[string][]string       // by built path; several if replacements share it
}

// newInventory indexes a build list, which may be nil. Under [moddiff.ScopeDirect]
// it adds go.mod's indirect requirements, since a comment does not change what is built.
func newInventory(l *moddiff.BuildList) inventory {
	inv := inventory{map[string]module.Version{}, map[string][]string{}}
	if l == nil {
		return inv
	}
	add := func(required string, built module.Version) {
		inv.built[required] = built
		inv.required[built.Path] = append(inv.required[built.Path], required)
	}
	for _, m := range l.Modules {
		add(m.Path, cmp.Or(m.Replace, module.Version{Path: m.Path, Version: m.Version}))
	}
	if l.Scope == moddiff.ScopeDirect {
		replaces := map[module.Version]module.Version{}
		for _, r := range slices.Backward(l.Replaces) { // the first one wins
			replaces[r.Old] = r.New
		}
		highestFirst := func(a, b moddiff.Requirement) int { return semver.Compare(b.Version, a.Version) }
		for _, r := range slices.SortedFunc(slices.Values(l.Requires), highestFirst) {
			if _, ok := inv.built[r.Path]; !ok && !slices.Contains(l.Members, r.Path) {
				m := module.Version{Path: r.Path, Version: r.Version}
				add(r.Path, cmp.Or(replaces[m], replaces[module.Version{Path: r.Path}], m))
			}
		}
	}
	if v := goRelease(cmp.Or(l.Go, "1.16"), l.Toolchain); v != "" { // the go command assumes 1.16 too
		add(stdlib, module.Version{Path: stdlib, Version: v})
		add(toolchain, module.Version{Path: toolchain, Version: v})
	}
	return inv
}

// affected returns the required paths that are built from a version of path that e covers.
func (inv inventory) affected(e *entry, path string) (required []string) {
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

// goRelease returns the oldest Go that a go.mod asks for, as the database
// spells versions, or "". As for the go command, a toolchain line counts only
// if it is above the go line, and "go 1.23" asks for 1.23.0.
func goRelease(goLine, toolchain string) string {
	name := "go" + goLine
	if version.Compare(toolchain, name) > 0 { // "default", being no version, is below all
		name, _, _ = strings.Cut(toolchain, "-")
	}
	if !version.IsValid(name) {
		return ""
	}
	numbers, pre := name[len("go"):], ""
	if i := strings.IndexFunc(numbers, func(r rune) bool { return r >= 'a' }); i >= 0 {
		kind := strings.TrimRight(numbers[i:], "0123456789")
		numbers, pre = numbers[:i], "-"+kind+"."+cmp.Or(numbers[i+len(kind):], "0")
	}
	return "v" + numbers + strings.Repeat(".0", 2-strings.Count(numbers, ".")) + pre
}

// goName spells a version of the database as a go line does: 1.23.1, or 1.24rc2.
func goName(v string) string {
	if pre := semver.Prerelease(v); pre != "" {
		v = semver.MajorMinor(v) + strings.ReplaceAll(pre[1:], ".", "")
	}
	return strings.TrimPrefix(v, "v")
}
