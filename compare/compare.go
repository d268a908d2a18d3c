package compare

import (
	"context"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// Compare returns how the dependencies moved in a range. The result is finished:
// its report has every verdict and warning, and is ready to print.
func (e *Engine) Compare(ctx context.Context, rng Range, opts Options) (*Result, error) {
	r, err := e.compareChosen(ctx, rng, opts)
	if err != nil {
		return nil, err
	}
	if err := e.warnOfOtherModules(ctx, r); err != nil {
		return nil, err
	}
	r.markIfIdentical()
	return r, nil
}

// compareChosen is Compare with no look at the modules that the options do not choose.
func (e *Engine) compareChosen(ctx context.Context, rng Range, opts Options) (*Result, error) {
	opts, err := opts.withPrograms(rng.From, rng.To)
	if err != nil {
		return nil, err
	}
	run := e.compare
	if opts.Check != nil {
		run = e.check
	}
	r, err := run(ctx, rng, opts)
	if err != nil {
		return nil, err
	}
	if err := e.merge(ctx, r); err != nil {
		return nil, err
	}
	return r, nil
}

func (e *Engine) compare(ctx context.Context, rng Range, opts Options) (*Result, error) {
	r, err := e.drifts(ctx, rng, opts)
	if err != nil {
		return nil, err
	}
	if opts.explains() {
		if err := e.explain(ctx, r); err != nil {
			return nil, err
		}
	}
	_, err = inOrder(ctx, r.modules, func(ctx context.Context, m comparedModule) (struct{}, error) {
		return struct{}{}, e.narrow(ctx, m, opts)
	})
	if err != nil {
		return nil, err
	}
	if opts.Inspect && opts.Vulns && opts.Check == nil { // the checklist reports a workspace by itself
		if err := e.addWorkspaceVulns(ctx, r); err != nil {
			return nil, err
		}
	}
	if opts.Why != "" {
		if err := r.why(opts.Why); err != nil {
			return nil, err
		}
	}
	if opts.Inspect {
		if err := e.inspect(ctx, r); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// drifts finds the modules, and compares their build lists.
func (e *Engine) drifts(ctx context.Context, rng Range, opts Options) (*Result, error) {
	pairs, err := findModules(ctx, rng.From, rng.To, opts)
	if err != nil {
		return nil, err
	}
	paired, err := inOrder(ctx, pairs, func(ctx context.Context, p modfind.Pair) ([]side, error) {
		return e.sidesOf(ctx, opts, end{rng.From, p.From}, end{rng.To, p.To})
	})
	if err != nil {
		return nil, err
	}
	sides := slices.Concat(paired...)
	pairing := pairingOf(rng)
	if err := pairing.checkSides(sides); err != nil {
		return nil, err
	}
	if len(pairs) > 0 {
		if err := checkPatterns(sides, opts, rng.From.Name+" or at "+rng.To.Name); err != nil {
			return nil, err
		}
	}

	r := e.newResult(rng, opts)
	for i, p := range pairs {
		from, to := paired[i][0], paired[i][1]
		m := comparedModule{
			Pair:       p,
			from:       from.withUndecided(to),
			to:         to.withUndecided(from),
			release:    rng.Release,
			releaseDir: rng.Dir,
		}
		r.Notes = append(r.Notes, pairing.compare(&m)...)
		if m.to.list == nil && len(pairs) == 1 {
			r.Notes = append(r.Notes, rng.To.kind.lostModuleNotes(p.From.Dir)...)
		}
		if err := weighGaps(ctx, m); err != nil {
			return nil, err
		}
		m.allRows = m.drift.Rows()
		m.unfiltered = beforeFilters(m.drift, opts)
		r.modules = append(r.modules, m)
		r.Report.Modules = append(r.Report.Modules, m.drift)
	}
	return r, nil
}

// beforeFilters returns a copy of a drift that [Engine.narrow] leaves whole, or nil if no checklist needs one.
func beforeFilters(d *moddiff.Drift, opts Options) *moddiff.Drift {
	hasFilters := len(opts.Include)+len(opts.Exclude)+len(opts.Omit) > 0
	if opts.Check == nil || !hasFilters {
		return nil
	}
	whole := *d
	whole.Added = slices.Clone(d.Added)
	whole.Changed = slices.Clone(d.Changed)
	whole.Removed = slices.Clone(d.Removed)
	whole.Warnings = slices.Clone(d.Warnings)
	return &whole
}

// narrow applies the filters, and adds the vulnerabilities. Those follow the
// choice of modules, but not of lists: a hidden list still introduces them.
func (e *Engine) narrow(ctx context.Context, m comparedModule, opts Options) error {
	d := m.drift
	d.Filter(func(row *moddiff.Row) bool { return opts.keeps(row.Path, row.From.Replaces.Path, row.To.Replaces.Path) })
	d.Warnings = opts.keptWarnings(d.Warnings)
	if opts.Vulns {
		if err := e.addVulns(ctx, m, opts); err != nil {
			return err
		}
	}
	d.Filter(func(row *moddiff.Row) bool { return !slices.Contains(opts.Omit, report.ListOf(row)) })
	return nil
}
