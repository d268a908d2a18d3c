package compare

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// A committed go.work governs go build, so verdicts are about what it builds.
// The rows stay those of the module, as its importers see it.

func (o Options) judgesWorkspace() bool { return !o.Workspace && (o.Inspect || o.Check != nil) }

// governingWorkspace returns the directory of the committed go.work that has a module as a member, or "".
func (e *Engine) governingWorkspace(s *Source, place modfind.Place) (string, error) {
	if place.Workspace || place.Dir == "" {
		return "", nil
	}
	dir := modfind.Nearest(place.Dir, "go.work", s.tree.FS)
	if dir == "" || e.goSetting("GOWORK") == "off" {
		return "", nil
	}
	// One without members is faulty, which resolving it explains.
	if members := modfind.Members(s.tree.FS, dir); len(members) > 0 && !slices.Contains(members, place.Dir) {
		return "", nil
	}
	if tracked, err := s.history().tracks(path.Join(dir, "go.work")); !tracked {
		return "", err
	}
	return dir, nil
}

// loadWorkspace sets s.workspace, or s.workspaceErr, if a go.work governs the side.
func (e *Engine) loadWorkspace(ctx context.Context, s *side, opts Options) error {
	dir, err := e.governingWorkspace(s.source, s.place)
	if dir == "" {
		return err
	}
	w := side{source: s.source, place: modfind.Place{Dir: dir, Workspace: true}, build: s.build}
	w.resolved, err = e.buildList(ctx, w.source, w.place, opts)
	if errors.Is(err, moddiff.ErrBadWorkspace) {
		s.workspaceErr = err
		return nil
	}
	if w.resolved == nil {
		return err
	}
	w.list = w.resolved
	if opts.readsImports() {
		graph, err := e.importGraph(ctx, w, s.place.Dir, opts)
		if err != nil {
			return err
		}
		w = w.withGraph(graph, opts.scope())
	}
	s.workspace = &w
	return nil
}

func brokenWorkspace(err error) moddiff.Warning {
	return moddiff.Warning{
		Code: moddiff.WarnWorkspace,
		What: span.Format("only the module is judged, and not what its go.work builds: %s", span.Foreign(text.Summary(err))),
	}
}

// built returns a side as go build would build it: as its workspace does, if a committed go.work governs it.
func (e *Engine) built(ctx context.Context, s side, opts Options) (side, error) {
	if s.workspace == nil && s.list != nil {
		opts.Build = s.build
		if err := e.loadWorkspace(ctx, &s, opts); err != nil {
			return side{}, err
		}
	}
	return s.asBuilt(), nil
}

// asBuilt returns the side's workspace, or else the side.
func (s side) asBuilt() side {
	if s.workspace != nil {
		return *s.workspace
	}
	return s
}

// compareWorkspace returns how the workspace that governs a module moved, or nil if there is none on either side.
func (e *Engine) compareWorkspace(ctx context.Context, m comparedModule, opts Options) (*comparedModule, error) {
	isGoverned := m.from.workspace != nil || m.to.workspace != nil
	if !isGoverned || m.from.list == nil || m.to.list == nil {
		return nil, nil
	}
	from, to := m.from.asBuilt(), m.to.asBuilt()
	from, to = from.withUndecided(to), to.withUndecided(from)
	w := &comparedModule{Pair: modfind.Pair{From: from.place, To: to.place}, from: from, to: to}
	w.drift = moddiff.Compare(from.list, to.list)
	w.unfiltered = beforeFilters(w.drift, opts)
	if err := e.narrow(ctx, *w, opts); err != nil {
		return nil, err
	}
	// A bump in go.mod fixes nothing while go.work keeps the old code.
	m.drift.Vulns = slices.DeleteFunc(m.drift.Vulns, func(v moddiff.Vuln) bool {
		now, _ := to.resolved.Lookup(v.Module)
		own, _ := m.to.resolved.Lookup(v.Module)
		return v.Fixed && codeOf(now) != codeOf(own) && !slices.ContainsFunc(w.drift.Vulns, sameVuln(v))
	})
	return w, nil
}

// addWorkspaceVulns adds to each module the entries that only its workspace brings in.
func (e *Engine) addWorkspaceVulns(ctx context.Context, r *Result) error {
	for _, m := range r.modules {
		w, err := e.compareWorkspace(ctx, m, r.opts)
		if err != nil {
			return err
		}
		if w != nil {
			addMissingVulns(m.drift, slices.DeleteFunc(w.drift.Vulns, func(v moddiff.Vuln) bool { return v.Fixed }))
		}
	}
	return nil
}

// warnOfWorkspace tells an answer about the module alone that go build would replace some of its dependencies.
func (e *Engine) warnOfWorkspace(s *side) error {
	dir, err := e.governingWorkspace(s.source, s.place)
	if dir == "" {
		return err
	}
	for _, replaced := range modfind.ReplacedByWorkspace(s.source.tree.FS, dir) {
		if _, listed := s.resolved.Lookup(replaced); listed {
			s.warn(moddiff.Warning{
				Code:   moddiff.WarnWorkspace,
				Module: replaced,
				Pos:    moddiff.Position{Revision: s.source.tree.Name, File: path.Join(dir, "go.work")},
				What:   span.Format("go build replaces %s, and this answer is about the module alone", span.Path(replaced)),
			})
		}
	}
	return nil
}

// workspaceDrifts returns, for each workspace, what moved in it and in none of the modules.
func workspaceDrifts(modules []comparedModule) (drifts []*moddiff.Drift) {
	known := map[rowKey]bool{}
	var knownVulns []moddiff.Vuln
	var knownWarnings []moddiff.Warning
	for _, m := range modules {
		for _, row := range m.drift.Rows() {
			known[keyOf(row)] = true
		}
		knownVulns = append(knownVulns, m.drift.Vulns...)
		knownWarnings = append(knownWarnings, m.drift.Warnings...)
	}
	for _, m := range modules {
		if m.workspace == nil {
			continue
		}
		whole, place := m.workspace.drift, m.workspace.To
		if !place.Workspace {
			place = m.workspace.From
		}
		if slices.ContainsFunc(drifts, func(d *moddiff.Drift) bool { return d.Dir == place.Dir }) {
			continue
		}
		d := &moddiff.Drift{
			Path:    "go.work",
			Dir:     place.Dir,
			Added:   slices.Clone(whole.Added),
			Changed: slices.Clone(whole.Changed),
			Removed: slices.Clone(whole.Removed),
			Missing: whole.Missing,
		}
		d.Filter(func(row *moddiff.Row) bool { return !known[keyOf(row)] })
		for _, v := range whole.Vulns {
			if !slices.ContainsFunc(knownVulns, sameVuln(v)) {
				d.Vulns = append(d.Vulns, v)
			}
		}
		for _, w := range whole.Warnings {
			if w.Code != moddiff.WarnGo && !slices.Contains(knownWarnings, w) {
				d.Warnings = append(d.Warnings, w)
			}
		}
		if len(d.Rows())+len(d.Vulns)+len(d.Warnings)+len(d.Missing) > 0 {
			drifts = append(drifts, d)
		}
	}
	return drifts
}
