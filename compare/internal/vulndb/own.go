package vulndb

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// An OwnModule is a module of the project itself.
type OwnModule struct {
	Path, Dir string

	// Version is that of its release. It may be a number that the go command
	// does not accept for Path, such as v2.1.0 for a path without /v2.
	Version string

	Unreleased bool   // it may have changed since Version
	Problem    string // why Version is "", if it is
}

func (s Subject) own(path string) (OwnModule, bool) {
	i := slices.IndexFunc(s.Own, func(m OwnModule) bool { return m.Path == path })
	if i < 0 {
		return OwnModule{}, false
	}
	return s.Own[i], true
}

// A verdict is what an entry says of a module of the project.
type verdict struct {
	affected bool
	fixedIn  string                // if affected: the next version without it, or ""
	packages []moddiff.VulnPackage // if affected
	doubt    span.Text             // why it is not known, if it is not
}

func (e *entry) judgeOwn(m OwnModule) verdict {
	if !slices.Contains(e.paths(), m.Path) {
		return verdict{}
	}
	if m.Version == "" {
		return verdict{doubt: span.Foreign(m.Problem)}
	}
	released := module.Version{Path: m.Path, Version: m.Version}
	v := e.judgeRelease(released)
	if m.Unreleased && (v.affected || e.mayFollow(released)) {
		doubt := span.Format("only a release has a version to judge, and this comes after %s", span.Version(m.Version))
		return verdict{doubt: doubt}
	}
	return v
}

func (e *entry) judgeRelease(m module.Version) verdict {
	if !isModuleVersion(m.Path, m.Version) {
		return e.judgeNumber(m)
	}
	if !e.covers(m) {
		return verdict{}
	}
	return verdict{affected: true, fixedIn: e.fixedIn(m), packages: e.packages(m)}
}

// mayFollow reports whether a commit after the release m may have the entry although m does not.
// After vX.Y.0 it may be on the main branch, from which the later lines were cut.
func (e *entry) mayFollow(m module.Version) bool {
	if !strings.HasPrefix(m.Version, semver.MajorMinor(m.Version)+".0") {
		return false
	}
	for _, a := range e.Affected {
		if a.Package.Name != m.Path {
			continue
		}
		for _, ev := range eventsOf(slices.Concat(a.Ranges, a.Specific.CustomRanges)) {
			if ev.Introduced != "" && semver.Compare(withV(ev.Introduced), m.Version) > 0 {
				return true
			}
		}
	}
	return false
}

func (m match) ownVuln(verdict verdict) moddiff.Vuln {
	v := m.vuln()
	v.Own, v.FixedIn, v.Packages = true, verdict.fixedIn, verdict.packages
	return v
}

// compareOwn returns what the project fixes and introduces in its own modules, from one release to another.
func (db *DB) compareOwn(
	ctx context.Context, from, to Subject, keep func(path string) bool,
) ([]moddiff.Vuln, []moddiff.Warning, error) {
	var vulns []moddiff.Vuln
	unknown := unknowns{}
	for _, after := range to.Own {
		before, ok := from.predecessor(after)
		if !ok || before.Unreleased || after.Unreleased || !keep(after.Path) {
			continue
		}
		matches, err := db.lookUp(ctx, []string{before.Path, after.Path})
		if err != nil {
			return nil, nil, err
		}
		via := moddiff.MoveUpgrade
		if semver.Compare(after.Version, before.Version) < 0 {
			via = moddiff.MoveDowngrade
		}
		for _, m := range slices.CompactFunc(matches, func(a, b match) bool { return a.ID == b.ID }) {
			was, is := m.on(from.Platforms).judgeOwn(before), m.on(to.Platforms).judgeOwn(after)
			switch {
			case was.affected == is.affected:
			case !was.doubt.IsZero() || !is.doubt.IsZero():
				unknown.add(m, cmp.Or(was.doubt, is.doubt))
			case was.affected:
				v := match{m.entry, before.Path}.ownVuln(was)
				v.Fixed, v.Via, v.FixedIn = true, via, ""
				v.StillIn = newInventory(to).affectedPaths(m.entry)
				vulns = append(vulns, v)
			default:
				v := match{m.entry, after.Path}.ownVuln(is)
				v.Via = via
				vulns = append(vulns, v)
			}
		}
	}
	return vulns, unknown.warnings(), nil
}

// predecessor returns s's own module that has the path of m, or else another major version of it.
func (s Subject) predecessor(m OwnModule) (OwnModule, bool) {
	if same, ok := s.own(m.Path); ok {
		return same, true
	}
	prefix, _, _ := module.SplitPathVersion(m.Path)
	for _, other := range s.Own {
		if otherPrefix, _, _ := module.SplitPathVersion(other.Path); otherPrefix == prefix {
			return other, true
		}
	}
	return OwnModule{}, false
}
