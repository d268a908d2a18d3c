package vulndb

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/moddiff"
)

// An entry is the part of an OSV record that matching needs.
type entry struct {
	ID        string
	Withdrawn string
	Aliases   []string
	Summary   string
	Affected  []affected
	Database  struct{ URL string } `json:"database_specific"`
}

type affected struct {
	Package  struct{ Ecosystem, Name string }
	Ranges   []versionRange
	Versions []string
	Specific struct {
		Imports      []moddiff.VulnPackage
		CustomRanges []versionRange `json:"custom_ranges"`
	} `json:"ecosystem_specific"`
}

type versionRange struct {
	Type   string
	Events []event
}

// An event has exactly one field set.
type event struct {
	Introduced   string
	Fixed        string
	LastAffected string `json:"last_affected"`
	Limit        string
}

func (e event) version() string { return cmp.Or(e.Introduced, e.Fixed, e.LastAffected, e.Limit) }

// decodeEntry rejects a record that would otherwise match the wrong versions.
func decodeEntry(data []byte, id string) (*entry, error) {
	e := new(entry)
	if err := unmarshal(data, e, entryLimit); err != nil {
		return nil, err
	}
	switch {
	case e.ID != id:
		return nil, fmt.Errorf("its id is %.50q", e.ID)
	case e.Withdrawn != "":
		e.Affected = nil
	case len(e.Affected) == 0:
		return nil, errors.New("it names no affected module")
	}
	e.Aliases = distinct(e.Aliases)
	e.Affected = slices.DeleteFunc(e.Affected, func(a affected) bool { return cmp.Or(a.Package.Ecosystem, "Go") != "Go" })
	for i := range e.Affected {
		a := &e.Affected[i]
		// Go's own ordering is that of SemVer; a range of commits says nothing about versions.
		a.Ranges = slices.DeleteFunc(a.Ranges, func(r versionRange) bool { return r.Type != "SEMVER" && r.Type != "ECOSYSTEM" })
		for _, r := range a.Ranges {
			for _, ev := range r.Events {
				if !semver.IsValid(withV(ev.version())) && ev.Limit != "*" {
					return nil, fmt.Errorf("a range has %.50q, which is not a version", ev.version())
				}
			}
		}
	}
	return e, nil
}

// distinct drops the repeats of a name, which the database has.
func distinct(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

func withV(version string) string { return "v" + strings.TrimPrefix(version, "v") }

// vuln describes the entry for a report.
func (m match) vuln() moddiff.Vuln {
	v := moddiff.Vuln{ID: m.ID, Module: m.path, Aliases: slices.Clone(m.Aliases), Summary: m.Summary}
	switch {
	case strings.HasPrefix(m.Database.URL, "https://"), strings.HasPrefix(m.Database.URL, "http://"):
		v.URL = m.Database.URL
	case strings.HasPrefix(m.ID, "GO-"):
		v.URL = "https://pkg.go.dev/vuln/" + m.ID
	}
	return v
}

// packages returns those that the entry names for m, or none if it is about them all.
func (e *entry) packages(m module.Version) []moddiff.VulnPackage {
	covering := slices.DeleteFunc(slices.Clone(e.Affected), func(a affected) bool { return !a.affects(m.Path, m.Version) })
	return packagesOf(covering)
}

// packagesOf returns the packages that the parts of an entry name, or none if one is about them all.
func packagesOf(parts []affected) []moddiff.VulnPackage {
	var all []moddiff.VulnPackage
	for _, a := range parts {
		if len(a.Specific.Imports) == 0 {
			return nil
		}
		all = append(all, a.Specific.Imports...)
	}
	return all
}

// on returns the entry without the parts that are only about other platforms, as
// govulncheck drops them. No platform means all.
func (e *entry) on(platforms []string) *entry {
	if len(platforms) == 0 {
		return e
	}
	matters := func(p moddiff.VulnPackage) bool { return slices.ContainsFunc(platforms, p.Affects) }
	narrowed := *e
	narrowed.Affected = slices.DeleteFunc(slices.Clone(e.Affected), func(a affected) bool {
		return len(a.Specific.Imports) > 0 && !slices.ContainsFunc(a.Specific.Imports, matters)
	})
	return &narrowed
}

// paths returns the modules that the entry names, sorted.
func (e *entry) paths() []string {
	var paths []string
	for _, a := range e.Affected {
		paths = append(paths, a.Package.Name)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// fixedIn returns the lowest version above m that the entry names as fixed and
// does not cover, or "".
func (e *entry) fixedIn(m module.Version) (lowest string) {
	for _, a := range e.Affected {
		for _, r := range a.Ranges {
			for _, ev := range r.Events {
				v := withV(ev.Fixed)
				if a.Package.Name == m.Path && semver.Compare(m.Version, v) < 0 && !e.affects(m.Path, v) &&
					(lowest == "" || semver.Compare(v, lowest) < 0) {
					lowest = v
				}
			}
		}
	}
	// Records often leave out the suffix that the go command needs.
	if _, major, _ := module.SplitPathVersion(m.Path); major == "" && semver.Compare(semver.Major(lowest), "v2") >= 0 {
		return semver.Canonical(lowest) + "+incompatible"
	}
	return lowest
}

// covers is affects for what is built, which may be a directory or nothing.
func (e *entry) covers(m module.Version) bool { return m.Version != "" && e.affects(m.Path, m.Version) }

// affects reports whether the entry covers that version of a module.
func (e *entry) affects(path, version string) bool {
	return slices.ContainsFunc(e.Affected, func(a affected) bool { return a.affects(path, version) })
}

func (a affected) affects(path, version string) bool {
	if a.Package.Name != path {
		return false
	}
	// Like govulncheck, take an entry that bounds nothing to cover everything.
	if len(a.Ranges) == 0 && len(a.Versions) == 0 {
		return true
	}
	return a.lists(version) || slices.ContainsFunc(a.Ranges, func(r versionRange) bool { return r.contains(version) })
}

func (a affected) lists(version string) bool {
	return slices.ContainsFunc(a.Versions, func(v string) bool { return semver.Compare(withV(v), version) == 0 })
}

// contains needs no order among the events: the version is affected if the
// nearest "introduced" at or below it is not closed on the way up to it.
func (r versionRange) contains(version string) bool {
	if len(r.Events) == 0 {
		return true
	}
	var start string // "" sorts below every version
	introduced, limited, belowLimit := false, false, false
	for _, e := range r.Events {
		switch v := withV(e.version()); {
		case e.Introduced == "0": // below v0.0.0 too, where pseudo-versions are
			introduced = true
		case e.Introduced != "" && semver.Compare(v, version) <= 0:
			introduced = true
			if semver.Compare(v, start) > 0 {
				start = v
			}
		case e.Limit != "":
			limited = true
			belowLimit = belowLimit || e.Limit == "*" || semver.Compare(version, v) < 0
		}
	}
	closes := func(e event) bool {
		v := withV(e.version())
		return e.Fixed != "" && semver.Compare(start, v) < 0 && semver.Compare(v, version) <= 0 ||
			e.LastAffected != "" && semver.Compare(start, v) <= 0 && semver.Compare(v, version) < 0
	}
	return introduced && (!limited || belowLimit) && !slices.ContainsFunc(r.Events, closes)
}
