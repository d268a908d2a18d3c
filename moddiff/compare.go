package moddiff

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/text"
)

// Compare returns how the dependencies moved from one build list to another.
// A nil list stands for a module that does not exist on that side: everything
// is then added, or removed.
func Compare(from, to *BuildList) *Drift {
	both := from != nil && to != nil
	newer := cmp.Or(to, from, new(BuildList))
	from, to = cmp.Or(from, new(BuildList)), cmp.Or(to, new(BuildList))
	d := &Drift{
		Path: newer.Path, Dir: newer.Dir,
		Go: Change{from.Go, to.Go}, Toolchain: Change{from.Toolchain, to.Toolchain},
		Missing: slices.Concat(from.Missing, to.Missing),
	}

	before, after := builtFrom(from), builtFrom(to)
	for len(before) > 0 || len(after) > 0 {
		var path string
		if len(after) == 0 || len(before) > 0 && before[0].path() < after[0].path() {
			path = before[0].path()
		} else {
			path = after[0].path()
		}
		d.addRows(path, take(&before, path), take(&after, path))
	}
	for _, rows := range [][]*Row{d.Added, d.Changed, d.Removed} {
		slices.SortStableFunc(rows, compareRows)
	}
	d.pairMajorMoves()
	d.addUses(from.Usage, to.Usage)
	d.markUncertain(from, to)

	if both {
		d.Warnings = slices.Concat(goWarnings(from, to), replaceWarnings(from, to), maskedWarnings(from, to))
	}
	d.Warnings = slices.Concat(d.Warnings, from.Warnings, to.Warnings)
	return d
}

// compareRows sorts rows like the lines of release notes: by Path + ":".
func compareRows(a, b *Row) int {
	n := min(len(a.Path), len(b.Path))
	next := func(path string) byte { return (path[n:min(n+1, len(path))] + ":")[0] }
	return cmp.Or(strings.Compare(a.Path[:n], b.Path[:n]), cmp.Compare(next(a.Path), next(b.Path)))
}

// built is a module as it is built: under its replacement's path and version.
type built struct{ *Module }

func (b built) path() string { return cmp.Or(b.Replace.Path, b.Path) }

func (b built) side() Side {
	if b.Replace.Path == "" {
		return Side{Version: b.Version}
	}
	return Side{Version: b.Replace.Version, Replaces: module.Version{Path: b.Path, Version: b.Version}}
}

func (b built) version() string { return b.side().Version }

// builtFrom returns what a list builds, sorted by path. Replacements by a directory are left out.
func builtFrom(l *BuildList) []built {
	all := make([]built, 0, len(l.Modules))
	for i := range l.Modules {
		if b := (built{&l.Modules[i]}); b.version() != "" {
			all = append(all, b)
		}
	}
	slices.SortStableFunc(all, func(a, b built) int { return strings.Compare(a.path(), b.path()) })
	return all
}

// take cuts the entries with the given path from the front of sorted.
func take(sorted *[]built, path string) []built {
	n := 0
	for n < len(*sorted) && (*sorted)[n].path() == path {
		n++
	}
	taken := (*sorted)[:n:n]
	*sorted = (*sorted)[n:]
	return taken
}

// addRows compares what is built under one path. That is one module at most,
// unless several are replaced by the path; then the likeliest are paired first.
func (d *Drift) addRows(path string, before, after []built) {
	if len(before) == 1 && len(after) == 1 && before[0].version() == after[0].version() {
		return
	}
	for _, belongTogether := range [...]func(a, b built) bool{
		func(a, b built) bool { return a.Path == b.Path },
		func(a, b built) bool { return sameCode(a.version(), b.version()) },
		func(built, built) bool { return true },
	} {
		before = slices.DeleteFunc(before, func(a built) bool {
			i := slices.IndexFunc(after, func(b built) bool { return belongTogether(a, b) })
			if i < 0 {
				return false
			}
			if b := after[i]; !sameCode(a.version(), b.version()) {
				d.Changed = append(d.Changed, &Row{
					Path: path, From: a.side(), To: b.side(), Relation: b.Relation,
					Kind: kindOf(a.version(), b.version()), Downgrade: semver.Compare(b.version(), a.version()) < 0,
				})
			}
			after = slices.Delete(after, i, i+1)
			return true
		})
	}
	for _, a := range before {
		d.Removed = append(d.Removed, &Row{Path: path, From: a.side(), Relation: a.Relation})
	}
	for _, b := range after {
		d.Added = append(d.Added, &Row{Path: path, To: b.side(), Relation: b.Relation})
	}
}

// sameCode reports whether two versions are equal, or pseudo-versions of one commit.
func sameCode(a, b string) bool {
	if a == b {
		return true
	}
	return lastField(a) == lastField(b) && text.Revision(a) != "" && text.Revision(b) != ""
}

// lastField returns the part of a version in which a pseudo-version has its commit.
// It is much cheaper than finding out whether the version is one.
func lastField(version string) string {
	version, _, _ = strings.Cut(version, "+")
	return version[strings.LastIndexByte(version, '-')+1:]
}

func kindOf(from, to string) Kind {
	release := func(v string) string { return strings.TrimSuffix(semver.Canonical(v), semver.Prerelease(v)) }
	switch {
	case text.Revision(from) != "" || text.Revision(to) != "":
		return KindCommit
	case semver.Major(from) != semver.Major(to):
		return KindMajor
	case semver.MajorMinor(from) != semver.MajorMinor(to):
		return KindMinor
	case release(from) != release(to):
		return KindPatch
	}
	return KindPrerelease
}

// pairMajorMoves links added and removed rows whose paths differ only in their
// major version. Of several, the highest on each side go together.
func (d *Drift) pairMajorMoves() {
	highestFirst := func(rows []*Row) []*Row {
		return slices.SortedStableFunc(slices.Values(rows), func(a, b *Row) int {
			return semver.Compare(b.From.Version+b.To.Version, a.From.Version+a.To.Version)
		})
	}
	removed := make(map[string][]*Row, len(d.Removed))
	for _, row := range d.Removed {
		prefix, _, _ := module.SplitPathVersion(row.Path)
		removed[prefix] = append(removed[prefix], row)
	}
	added := slices.DeleteFunc(slices.Clone(d.Added), func(row *Row) bool {
		prefix, _, _ := module.SplitPathVersion(row.Path)
		return removed[prefix] == nil
	})
	for _, row := range highestFirst(added) {
		prefix, _, _ := module.SplitPathVersion(row.Path)
		if candidates := highestFirst(removed[prefix]); len(candidates) > 0 {
			row.MovedFrom, candidates[0].MovedTo = candidates[0].Path, row.Path
			removed[prefix] = candidates[1:]
		}
	}
}
