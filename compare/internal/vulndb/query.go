package vulndb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// A Query is a set of module versions to look for in build lists.
type Query struct {
	Advisories []moddiff.Vuln // the entries that it was made of, without Module
	entry      entry          // all of their ranges
}

// Below returns the query for MODULE@<VERSION. The module "go" is Go itself.
func Below(what string) (*Query, error) {
	path, bound, _ := strings.Cut(what, "@")
	version, ok := strings.CutPrefix(strings.TrimSpace(bound), "<")
	version = strings.TrimSpace(version)
	if path == "go" {
		path = stdlib
	}
	if IsGo(path) {
		version = goSemver(strings.TrimPrefix(strings.TrimPrefix(version, "go"), "v"))
	}
	if !ok || !semver.IsValid(withV(version)) || module.CheckImportPath(path) != nil {
		return nil, text.Errorf("%q is not of the form MODULE@<VERSION", what).
			Advise("Name the first version that is fixed, in quotes for the shell: 'example.com/lib@<v1.2.3'.")
	}
	a := affected{Ranges: []versionRange{{Events: []event{{Introduced: "0"}, {Fixed: version}}}}}
	a.Package.Name = path
	return &Query{entry: entry{Affected: []affected{a}}}, nil
}

// Find returns the query for the entries that have an ID or an alias, in any case.
// If there is none, the error ends with otherWay, unless that is "".
func (db *DB) Find(ctx context.Context, name, otherWay string) (*Query, error) {
	index, err := db.loadIndex(ctx)
	if err != nil {
		return nil, db.explain(ctx, err)
	}
	ids := map[string][]string{} // by ID and alias, in capitals
	key := strings.ToUpper(strings.TrimSpace(name))
	var names []string
	add := func(name, id string) {
		if upper := strings.ToUpper(name); !slices.Contains(ids[upper], id) {
			ids[upper] = append(ids[upper], id)
			names = append(names, name)
		}
	}
	for listed := range maps.Values(index.ids) {
		for _, id := range listed {
			add(id, id)
		}
	}
	if ids[key] == nil {
		records, err := db.readAliases(ctx, index)
		if err != nil {
			return nil, db.explain(ctx, err)
		}
		for _, r := range records {
			for _, alias := range append(r.Aliases, r.ID) {
				add(alias, r.ID)
			}
		}
	}
	if ids[key] == nil {
		slices.Sort(names)
		advice := "Name a GO id, or a CVE or GHSA alias. " + otherWay
		if near := text.Nearest(name, names, 3); len(near) > 0 {
			advice = "The nearest are " + text.Line(strings.Join(near, ", ")) + "."
		}
		return nil, text.Errorf("the vulnerability database has no entry %q", name).
			Advise("%s", strings.TrimSpace(advice))
	}

	q := new(Query)
	for _, id := range slices.Sorted(slices.Values(ids[key])) {
		e, err := db.entry(ctx, id, index.suffix)
		if err != nil {
			return nil, db.explain(ctx, err)
		}
		if e.Withdrawn == "" {
			advisory := match{entry: e}.vuln()
			advisory.Packages = packagesOf(e.Affected)
			q.Advisories = append(q.Advisories, advisory)
			q.entry.Affected = append(q.entry.Affected, e.Affected...)
		}
	}
	if len(q.Advisories) == 0 {
		return nil, text.Errorf("the entry %s was withdrawn, and covers no version", ids[key][0]).
			Advise("%s", cmp.Or(otherWay, "Leave it out."))
	}
	return q, nil
}

type aliasRecord struct {
	ID      string
	Aliases []string
}

// readAliases reads index/vulns.json. A directory that was put together
// without it has its entries read instead.
func (db *DB) readAliases(ctx context.Context, index index) (records []aliasRecord, err error) {
	err = db.read(ctx, "index/vulns"+index.suffix, func(data []byte) error {
		records = nil
		if err := unmarshal(data, &records, indexLimit); err != nil {
			return err
		}
		if i := slices.IndexFunc(records, func(r aliasRecord) bool { return !validID(r.ID) }); i >= 0 {
			return fmt.Errorf("it lists a malformed ID, %.50q", records[i].ID)
		}
		return nil
	})
	if db.dir == "" || !errors.Is(err, fs.ErrNotExist) {
		return records, err
	}
	matches, err := db.readEntries(ctx, slices.Collect(maps.Keys(index.ids)))
	if err != nil {
		return nil, err
	}
	for _, m := range matches {
		records = append(records, aliasRecord{m.ID, slices.Clone(m.Aliases)})
	}
	return records, nil
}

// Paths returns the modules that the query names, sorted.
func (q *Query) Paths() []string { return q.entry.paths() }

// Judge returns a subject's status for each of the query's modules that keep accepts and the subject has.
func (q *Query) Judge(s Subject, keep func(path string) bool) (all []report.Exposure) {
	paths := slices.DeleteFunc(q.Paths(), func(path string) bool { return !keep(path) })
	inv := newInventoryOf(s, func(path string) bool { return slices.Contains(paths, path) })
	l := s.List
	for _, path := range paths {
		own, isOwn := s.own(path)
		if isOwn {
			e := q.JudgeOwn(own, s.Platforms)
			e.Use = l.Usage.Of(path).Use
			all = append(all, e)
		}
		for _, required := range inv.required[path] {
			e := q.judgeBuilt(inv.built[required], s.Platforms)
			e.Dir = l.Dir
			e.Use = l.Usage.Of(required).Use
			if IsGo(path) {
				e.BuiltWith = s.Go
			}
			all = append(all, e)
		}
		if other, ok := inv.built[path]; ok && !isOwn && !slices.Contains(paths, other.Path) {
			all = append(all, report.Exposure{
				Status: report.StatusUnknown,
				Dir:    l.Dir,
				Module: path,
				Use:    l.Usage.Of(path).Use,
				Reason: path + " is replaced by " + describe(other).String(),
			})
		}
	}
	return all
}

const otherPlatforms = "its version is affected only on other platforms"

func (q *Query) judgeBuilt(m module.Version, platforms []string) report.Exposure {
	e := report.Exposure{Status: report.StatusFixed, Module: m.Path, Version: m.Version}
	switch {
	case q.entry.on(platforms).covers(m):
		e.Status = report.StatusAffected
	case q.entry.covers(m):
		e.Reason = otherPlatforms
	}
	return e
}

// JudgeOwn returns the status of one of the project's own modules.
func (q *Query) JudgeOwn(m OwnModule, platforms []string) report.Exposure {
	v := q.entry.on(platforms).judgeOwn(m)
	e := report.Exposure{Status: report.StatusFixed, Dir: m.Dir, Module: m.Path}
	if !m.Unreleased {
		e.Version = m.Version
	}
	switch {
	case v.affected:
		e.Status = report.StatusAffected
	case !v.doubt.IsZero():
		e.Status, e.Version = report.StatusUnknown, ""
		e.Reason = "cannot tell for " + m.Path + ": " + v.doubt.String()
	case q.entry.judgeOwn(m).affected:
		e.Reason = otherPlatforms
	}
	return e
}
