package compare

import (
	"cmp"
	"context"
	"path"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/compare/internal/policy"
	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// addVulns gives a module's drift the vulnerabilities that it fixes and introduces.
func (e *Engine) addVulns(ctx context.Context, m comparedModule, opts Options) error {
	judged := m
	if m.to.graph != nil && m.from.graph != nil && opts.Scope == moddiff.ScopeBuilt {
		judged = m.between(m.from.withTagged(), m.to.withTagged(), opts)
	}
	if err := e.compareVulns(ctx, judged, opts); err != nil {
		return err
	}
	m.drift.Vulns = judged.drift.Vulns
	m.drift.BuiltWith = judged.drift.BuiltWith
	m.drift.Warnings = union(m.drift.Warnings, judged.drift.Warnings)

	// The list of a universal file has the oldest version of each module, but any of its programs may bring an entry in.
	for _, part := range m.to.universal {
		one := m.between(m.from.partFor(part), part, opts)
		if err := e.compareVulns(ctx, one, opts); err != nil {
			return err
		}
		introduced := slices.DeleteFunc(one.drift.Vulns, func(v moddiff.Vuln) bool { return v.Fixed })
		addMissingVulns(m.drift, introduced)
	}
	return nil
}

// between returns the module with other sides, and a drift that has only their rows.
func (m comparedModule) between(from, to side, opts Options) comparedModule {
	m.from, m.to = from, to
	m.drift = moddiff.Compare(from.list, to.list)
	m.drift.Warnings = nil
	m.drift.Filter(func(row *moddiff.Row) bool { return opts.keeps(row.Path, row.From.Replaces.Path, row.To.Replaces.Path) })
	return m
}

// partFor returns the side's program for the platform of another, or else the side.
func (s side) partFor(other side) side {
	for _, part := range s.universal {
		if slices.Equal(part.build.Platforms, other.build.Platforms) {
			return part
		}
	}
	return s
}

func addMissingVulns(d *moddiff.Drift, vulns []moddiff.Vuln) {
	for _, v := range vulns {
		if !slices.ContainsFunc(d.Vulns, sameVuln(v)) {
			d.Vulns = append(d.Vulns, v)
		}
	}
	slices.SortStableFunc(d.Vulns, byIDAndModule)
}

func byIDAndModule(a, b moddiff.Vuln) int {
	return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Module, b.Module))
}

// compareVulns asks the database about the two sides as they are, and writes its answer into m.drift.
func (e *Engine) compareVulns(ctx context.Context, m comparedModule, opts Options) error {
	db, err := e.vulnDB()
	if err != nil {
		return err
	}
	hasEntries, err := db.Lists(ctx)
	if err != nil {
		return err
	}
	var subjects [2]vulndb.Subject
	for i, s := range []side{m.from, m.to} {
		var warnings []moddiff.Warning
		subjects[i], warnings, err = e.vulnSubject(ctx, s, ownSearch{wanted: hasEntries}, opts)
		if err != nil {
			return err
		}
		m.drift.Warnings = union(m.drift.Warnings, warnings)
	}
	m.nameRelease(subjects[1].Own)
	m.drift.BuiltWith.From, m.drift.BuiltWith.To = subjects[0].Go, subjects[1].Go
	keep := func(path string) bool { return opts.keeps(path) }
	if err := db.Compare(ctx, m.drift, subjects[0], subjects[1], keep); err != nil {
		return err
	}
	m.annotateVulns(opts)
	return nil
}

// nameRelease gives the project's module the version that TO is to be released as, before its tag exists.
func (m comparedModule) nameRelease(own []vulndb.OwnModule) {
	version := path.Base(m.release)
	for i, o := range own {
		if o.Version == "" && o.Dir == m.releaseDir && semver.IsValid(version) {
			own[i] = vulndb.OwnModule{Path: o.Path, Dir: o.Dir, Version: version}
		}
	}
}

// vulnSubject returns what the database needs to know of a side.
func (e *Engine) vulnSubject(
	ctx context.Context, s side, search ownSearch, opts Options,
) (vulndb.Subject, []moddiff.Warning, error) {
	subject := s.subjectWithoutGo(ctx, search)
	if !s.hasProgramsGo {
		release, warnings, err := e.builtWith(ctx, s, opts)
		subject.Go = release
		return subject, warnings, err
	}
	if s.list.Toolchain != "" { // a warning tells of a program that no release of Go built
		subject.Go = moddiff.GoRelease{Version: vulndb.GoOf(s.list, moddiff.GoRelease{}).Version, Source: moddiff.GoFromProgram}
	}
	return subject, nil, nil
}

// subjectWithoutGo is [Engine.vulnSubject] for a question about modules alone. It reads no config and no .go-version.
func (s side) subjectWithoutGo(ctx context.Context, search ownSearch) vulndb.Subject {
	subject := vulndb.Subject{List: s.list, Platforms: s.build.Platforms}
	if s.list != nil {
		subject.Own = s.source.kind.ownModules(ctx, s.source, s.list, search)
	}
	return subject
}

// openVulns returns the entries that are open in a side, in any program of a universal file.
func (e *Engine) openVulns(ctx context.Context, s side, opts Options) (report.ListedModule, []moddiff.Warning, error) {
	return e.openVulnsOf(ctx, s, opts.keeps, opts)
}

// openVulnsOf is [Engine.openVulns] for the modules that have a path which keep accepts.
func (e *Engine) openVulnsOf(
	ctx context.Context, s side, keep func(paths ...string) bool, opts Options,
) (report.ListedModule, []moddiff.Warning, error) {
	var open report.ListedModule
	var warnings []moddiff.Warning
	db, err := e.vulnDB()
	if err != nil {
		return open, nil, err
	}
	hasEntries, err := db.Lists(ctx)
	if err != nil {
		return open, nil, err
	}
	s = s.withTagged()
	search := ownSearch{wanted: func(path string) bool { return hasEntries(path) && keep(path) }, history: true}
	for _, part := range s.parts() {
		subject, skipped, err := e.vulnSubject(ctx, part, search, opts)
		if err != nil {
			return open, nil, err
		}
		vulns, unknown, err := db.OpenIn(ctx, subject, keep)
		if err != nil {
			return open, nil, err
		}
		open.Vulns = append(open.Vulns, vulns...)
		open.BuiltWith = olderGo(open.BuiltWith, subject.Go)
		open.Platforms = union(open.Platforms, subject.Platforms)
		warnings = union(warnings, slices.Concat(skipped, unknown))
	}
	open.Vulns = vulndb.Sort(open.Vulns)
	for i := range open.Vulns {
		s.annotate(&open.Vulns[i], opts)
	}
	return open, warnings, nil
}

func sameVuln(v moddiff.Vuln) func(moddiff.Vuln) bool {
	return func(other moddiff.Vuln) bool {
		return other.ID == v.ID && other.Module == v.Module && other.Fixed == v.Fixed
	}
}

// openAt returns [policy.Module.Open] for the TO of a module.
func (e *Engine) openAt(m comparedModule, opts Options) func(context.Context, func(...string) bool) (policy.OpenVulns, error) {
	return func(ctx context.Context, counts func(paths ...string) bool) (policy.OpenVulns, error) {
		keep := func(paths ...string) bool { return opts.keeps(paths...) && counts(paths...) }
		listed, warnings, err := e.openVulnsOf(ctx, m.to, keep, opts)
		isSettled := func(w moddiff.Warning) bool { return w.Code != moddiff.WarnVulnUnknown }
		closer := &closer{engine: e, side: m.to, listed: listed}
		return policy.OpenVulns{
			Vulns:    listed.Vulns,
			Unjudged: slices.DeleteFunc(warnings, isSettled),
			Closing:  closer.version,
			MayBeImportedBefore: func(v moddiff.Vuln) bool {
				v.Imported = nil
				m.from.annotate(&v, opts)
				return v.Imported == nil || *v.Imported
			},
		}, err
	}
}
