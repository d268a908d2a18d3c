package compare

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/sync/errgroup"

	"github.com/moddiff/moddiff/compare/internal/builds"
	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// Inspection compares two builds, whatever the rows say: much changes without a row. Only
// then is each difference given to the rows that are about it, or to a row of its own.

// An inspected is a pair of modules, with the rows that are about it and what was found.
type inspected struct {
	*builds.Pair
	rows     []*moddiff.Row
	filtered bool // the options leave it out of the report

	found *moddiff.Inspection // nil if there was nothing to look at
	cause error               // why it is unavailable, if a zip is
}

// inspect sets what each module's drift says of built code.
func (e *Engine) inspect(ctx context.Context, r *Result) error {
	g, groupCtx := errgroup.WithContext(ctx)
	g.SetLimit(16) // for downloads; those that compare hold whole files, and take turns
	inspector := &inspector{
		Engine:     e,
		turns:      make(chan struct{}, min(runtime.GOMAXPROCS(0), 4)),
		readsNames: r.opts.Check != nil && r.opts.Check.PullRequest,
	}
	all := make([][]*inspected, len(r.modules))
	for i, m := range r.modules {
		pairs, err := pairBuilds(builds.Of(m.from.graph), builds.Of(m.to.graph))
		if err != nil {
			return errors.Join(err, g.Wait())
		}
		all[i] = pairsWithRows(pairs, m, r.opts)
		for _, p := range all[i] {
			g.Go(func() error { return inspector.inspect(groupCtx, p) })
		}
	}
	if err := g.Wait(); err != nil {
		return err
	}
	for i, m := range r.modules {
		for _, p := range all[i] {
			p.addTo(m)
		}
		m.drift.Tags = m.to.build.Tags
		addUnreadGaps(m)
	}
	return nil
}

func pairBuilds(from, to builds.Build) (map[string]*builds.Pair, error) {
	if err := errors.Join(from.FindIncluded(), to.FindIncluded()); err != nil {
		return nil, text.Errorf("cannot tell what the project's own C and assembly include: %w", err)
	}
	return builds.Pairs(from, to), nil
}

// pairsWithRows returns the pairs of a module's builds that may have something to say, by their paths.
func pairsWithRows(pairs map[string]*builds.Pair, m comparedModule, opts Options) (found []*inspected) {
	pairOf := func(row *moddiff.Row) *builds.Pair {
		pair := pairs[row.Required()]
		if pair != nil && pair.Successor != nil && row.To.Version == "" {
			return pair.Successor
		}
		return pair
	}
	rows := map[*builds.Pair][]*moddiff.Row{}
	dropped := map[*builds.Pair]bool{}
	for _, row := range m.allRows {
		dropped[pairOf(row)] = true
	}
	for _, row := range m.drift.Rows() {
		pair := pairOf(row)
		dropped[pair] = false
		if row.Use() != moddiff.UseUnused || pair != nil && pair.MayBeBuilt() {
			rows[pair] = append(rows[pair], row)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(pairs)) {
		pair := pairs[path]
		mayDiffer := !pair.Own() && pair.Successor == nil && (pair.MayBeBuilt() || pair.DependsOnTags())
		if mayDiffer || len(rows[pair]) > 0 {
			filtered := len(rows[pair]) == 0 && (dropped[pair] || !m.covers(pair, opts))
			found = append(found, &inspected{Pair: pair, rows: rows[pair], filtered: filtered})
		}
	}
	return found
}

// covers reports whether the scope and the patterns of the options take in a pair.
func (m comparedModule) covers(pair *builds.Pair, opts Options) bool {
	var paths []string
	inScope := opts.scope() == moddiff.ScopeAll || opts.scope() == moddiff.ScopeBuilt
	for _, s := range []struct {
		module *builds.Module
		list   *moddiff.BuildList
	}{{pair.From, m.from.list}, {pair.To, m.to.list}} {
		if s.module != nil {
			paths = append(paths, s.module.Path, s.module.Place.Code.Path)
			_, listed := s.list.Lookup(s.module.Path)
			inScope = inScope || listed
		}
	}
	return inScope && opts.keeps(paths...) && (opts.Why == "" || slices.Contains(paths, opts.Why))
}

// inspect sets p.found, unless nothing differs and no row asks.
func (in *inspector) inspect(ctx context.Context, p *inspected) error {
	if len(p.rows) == 0 {
		if same, err := p.SameBuild(ctx); same || err != nil {
			return err
		}
	}
	var err error
	switch {
	case p.Own() || p.Successor != nil:
		p.found = &moddiff.Inspection{Own: p.Own()}
	case len(p.rows) == 0 && !p.MayBeBuilt() && p.Moves():
		p.found = &moddiff.Inspection{OtherTags: p.OtherTags()}
	case p.filtered && p.Moves():
		p.found = &moddiff.Inspection{Unavailable: "it is left out"}
	case p.From.Undecided() || p.To.Undecided():
		p.found = &moddiff.Inspection{Unavailable: "code is unavailable, so what is built of it is not known"}
	default:
		p.found, err = in.compare(ctx, p.Pair)
	}
	if missing, ok := errors.AsType[*imports.CodeError](err); ok && !missing.Invalid && ctx.Err() == nil {
		p.found = &moddiff.Inspection{Unavailable: unavailable(missing)}
		p.cause = err
	} else if err != nil {
		return err
	}
	p.found.From, p.found.To = p.From.Origin(), p.To.Origin()
	if p.found.Packages > 0 {
		p.found.Built = p.To.Packages()
	}
	return nil
}

// addTo gives what was found to the pair's rows, or to one of its own, and notes the gap that it may leave.
func (p *inspected) addTo(m comparedModule) {
	d, found := m.drift, p.found
	if found == nil {
		return
	}
	differs := len(found.Changed) > 0 || found.LicenseChanged || found.Unavailable != ""
	if p.filtered {
		if differs {
			d.BuiltLeftOut++
		}
		return
	}
	if len(p.rows) == 0 && differs {
		row := rowlessRow(p.From, p.To, m)
		p.rows = []*moddiff.Row{row}
		if found.Unavailable == "" && !found.BuiltBefore {
			d.NewlyBuilt = append(d.NewlyBuilt, row)
		} else {
			d.Rebuilt = append(d.Rebuilt, row)
		}
	}
	if p.MajorMove() && p.From.IsBuilt() {
		p.addPredecessor(m)
	}
	for _, row := range p.rows {
		row.Inspection = found
		if row.To.Version == "" && p.To.IsBuilt() {
			row.Programs.To = p.To.Place.Programs
		}
	}
	if len(found.OtherTags) > 0 {
		holds := span.Words("does not change what is built")
		d.Warnings = append(d.Warnings, tagsWarning(p.Path(), holds, m.to.build.Tags, found.OtherTags))
		d.OtherTags = sortedUnion(d.OtherTags, found.OtherTags)
	}
	if found.Unavailable != "" && p.MayBeBuilt() {
		d.Gaps = append(d.Gaps, moddiff.Gap{Module: p.Path(), Reason: "could not inspect " + p.Path()})
	}
	if p.cause != nil && len(d.MissingCode) == 0 { // which would say the same
		cause := strings.Join(strings.Fields(p.cause.Error()), " ")
		d.Warnings = append(d.Warnings, moddiff.Warning{
			Code:   moddiff.WarnInspect,
			Module: p.Path(),
			What:   span.Format("not inspected: %s", span.Foreign(cause)),
		})
	}
}

// addPredecessor names the major version that is no longer built, if it stays in the build list and so has no row.
func (p *inspected) addPredecessor(m comparedModule) {
	old := p.From.Path
	stillListed := p.To.Graph.Modules[old] != nil
	hasRow := slices.ContainsFunc(m.allRows, func(row *moddiff.Row) bool { return row.Required() == old })
	if !stillListed || hasRow || len(p.To.Graph.Reached[old]) > 0 {
		return
	}
	row := rowlessRow(p.From, p.From, m)
	m.drift.Rebuilt = append(m.drift.Rebuilt, row)
	p.rows = append(p.rows, row)
}

// rowlessRow returns a row for a module of which the build lists have none. Either side may be nil.
func rowlessRow(from, to *builds.Module, m comparedModule) *moddiff.Row {
	newer := to
	if newer == nil {
		newer = from
	}
	row := &moddiff.Row{Path: newer.Path, Relation: newer.Relation}
	sideOf := func(s side) (moddiff.Side, []string) {
		if s.graph == nil || s.graph.Provider(newer.Path) == nil {
			return moddiff.Side{}, nil
		}
		entry, listed := s.graph.List.Lookup(newer.Path)
		if !listed { // it is a member of the workspace
			entry, _ = s.resolved.Lookup(newer.Path)
		}
		use := s.list.Usage.Of(newer.Path)
		return moddiff.Side{Version: cmp.Or(entry.Version, "v0.0.0"), Use: use.Use}, use.Programs
	}
	row.From, row.Programs.From = sideOf(m.from)
	row.To, row.Programs.To = sideOf(m.to)

	// Like any row, it is listed under the replacement that both sides build.
	if code := newer.Replace; code.Version != "" && from != nil && from.Replace == code && to != nil {
		row.From.Replaces = module.Version{Path: row.Path, Version: row.From.Version}
		row.To.Replaces = module.Version{Path: row.Path, Version: row.To.Version}
		row.Path, row.From.Version, row.To.Version = code.Path, code.Version, code.Version
	}
	return row
}
