package vulndb

import (
	"context"
	"slices"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/moddiff"
)

// A Match is an entry that covers a dependency, with what it takes to look for a fix.
type Match struct {
	moddiff.Vuln
	Version     string         // of Module, as it is built or, if it is replaced, as it is required
	Replacement module.Version // the fork or the directory that is built in its place, if any

	entry *entry
}

// Matches returns the entries that cover a dependency of s, sorted by ID and module.
func (db *DB) Matches(ctx context.Context, s Subject) ([]Match, error) {
	var paths []string
	for _, m := range s.List.Modules {
		paths = append(paths, m.Path, m.Replace.Path)
	}
	found, err := db.lookUp(ctx, paths)
	if err != nil {
		return nil, err
	}
	inv := newInventory(s)
	var all []Match
	for _, m := range found {
		m.entry = m.on(s.Platforms)
		if required := inv.affected(m.entry, m.path); len(required) > 0 {
			all = append(all, m.at(inv.built[required[0]].Version))
		} else if inv.hidesAffectedVersion(m) {
			asked, _ := s.List.Lookup(m.path)
			hidden := m.at(asked.Version)
			hidden.Replacement = asked.Replace
			all = append(all, hidden)
		}
	}
	return all, nil
}

func (m match) at(version string) Match {
	built := module.Version{Path: m.path, Version: version}
	v := m.vuln()
	v.FixedIn = m.fixedIn(built)
	v.Packages = m.packages(built)
	return Match{Vuln: v, Version: version, entry: m.entry}
}

// IsReplaced reports whether a fork or a directory stands in for the module, so that no version of it matters.
func (m Match) IsReplaced() bool { return m.Replacement.Path != "" }

// Covers reports whether the entry covers a version of its module.
func (m Match) Covers(version string) bool { return m.entry.affects(m.Module, version) }

// Fixes returns the versions above the match's that the entry names as fixed, in ascending order.
func (m Match) Fixes() (fixes []string) {
	for v := m.FixedIn; v != ""; v = m.entry.fixedIn(module.Version{Path: m.Module, Version: v}) {
		fixes = append(fixes, v)
	}
	return fixes
}

// FixElsewhere returns the entry's last fix under another module path, or zero. It prefers the
// next major version of the same module, and never names an earlier one.
func (m Match) FixElsewhere() module.Version {
	prefix, _, _ := module.SplitPathVersion(m.Module)
	var majors, others []module.Version
	for _, path := range m.entry.paths() {
		if path == m.Module || IsGo(path) {
			continue
		}
		fixes := match{m.entry, path}.at("").Fixes()
		if len(fixes) == 0 {
			continue
		}
		fix := module.Version{Path: path, Version: fixes[len(fixes)-1]}
		switch otherPrefix, _, _ := module.SplitPathVersion(path); {
		case otherPrefix != prefix:
			others = append(others, fix)
		case semver.Compare(fix.Version, m.Version) > 0:
			majors = append(majors, fix)
		}
	}
	slices.SortFunc(majors, func(a, b module.Version) int { return semver.Compare(a.Version, b.Version) })
	if all := slices.Concat(majors, others); len(all) > 0 {
		return all[0]
	}
	return module.Version{}
}

// GoWithout returns the first Go from release on, such as 1.24.9, that has none of those
// entries of Go itself that wanted accepts. An entry that no later Go fixes is left aside.
func (db *DB) GoWithout(ctx context.Context, release string, platforms []string, wanted func(moddiff.Vuln) bool) (string, error) {
	found, err := db.lookUp(ctx, []string{stdlib, toolchain})
	if err != nil {
		return "", err
	}
	for v := goSemver(release); ; {
		next := v
		for _, m := range found {
			m.entry = m.on(platforms)
			if !m.affects(m.path, v) {
				continue
			}
			if open := m.at(v); semver.Compare(open.FixedIn, next) > 0 && wanted(open.Vuln) {
				next = open.FixedIn
			}
		}
		if next == v {
			return goName(v), nil
		}
		v = next
	}
}
