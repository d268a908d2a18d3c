package compare

import (
	"context"
	"fmt"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// Compare returns how the dependencies moved in a range.
func (e *Engine) Compare(ctx context.Context, rng Range, opts Options) (*Result, error) {
	opts, err := opts.withPrograms(rng.From, rng.To)
	if err != nil {
		return nil, err
	}
	run := e.compare
	if opts.Check != nil {
		run = e.check
	}
	r, err := run(ctx, rng, opts)
	if err == nil && opts.Merge && len(r.modules) > 1 && opts.Why == "" {
		err = e.merge(ctx, r)
	}
	if err != nil {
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
	if err := checkProgramPackage(sides, rng); err != nil {
		return nil, err
	}
	if err := checkPatterns(sides, opts, rng.From.Name+" or at "+rng.To.Name); err != nil && len(pairs) > 0 {
		return nil, err
	}

	r := &Result{rng: rng, opts: opts, Report: &report.Report{
		Scope: opts.scope(), From: rng.From.Revision, To: rng.To.Revision, Explained: opts.explains(), VulnsChecked: opts.Vulns,
		Imports: opts.Imports || opts.Inspect, Inspected: opts.Inspect, Warnings: slices.Clone(rng.Warnings),
	}}
	for i, p := range pairs {
		from, to := sides[2*i], sides[2*i+1]
		from, to = from.withUndecided(to), to.withUndecided(from)
		m := comparedModule{Pair: p, from: from, to: to}
		if len(programEnds(rng)) > 0 {
			r.Notes = append(r.Notes, m.compareWithProgram(rng)...)
		} else {
			m.drift = moddiff.Compare(m.from.list, m.to.list)
		}
		if m.to.list == nil && rng.To.IsWorkTree() && len(pairs) == 1 {
			r.Notes = append(r.Notes, fmt.Sprintf("the working tree has no go.mod in %s, so every dependency counts as removed", p.From.Dir))
		}
		if p.From.Workspace != p.To.Workspace && !m.compiled {
			m.drift.Warnings = append(m.drift.Warnings, oneSidedWorkspace(rng, m))
		}
		for _, s := range []side{from, to} {
			if s.workspaceErr != nil {
				m.drift.Warnings = append(m.drift.Warnings, brokenWorkspace(s.workspaceErr))
			}
		}
		if err := weighGaps(ctx, m); err != nil {
			return nil, err
		}
		m.allRows = m.drift.Rows()
		r.modules, r.Report.Modules = append(r.modules, m), append(r.Report.Modules, m.drift)
	}
	return r, nil
}

func oneSidedWorkspace(rng Range, m comparedModule) moddiff.Warning {
	without, list := rng.From, m.from.list
	if m.From.Workspace {
		without, list = rng.To, m.to.list
	}
	instead := "nothing"
	if list != nil {
		instead = "the module " + list.Path + " alone"
	}
	return moddiff.Warning{Code: moddiff.WarnWorkspace, Message: without.Name + " has no go.work, so the workspace is compared with " + instead}
}

// narrow applies the filters, and adds the vulnerabilities. Those follow the
// choice of modules, but not of lists: a hidden list still introduces them.
func (e *Engine) narrow(ctx context.Context, m comparedModule, opts Options) error {
	d := m.drift
	d.Filter(func(row *moddiff.Row) bool { return opts.keeps(row.Path, row.From.Replaces.Path, row.To.Replaces.Path) })
	d.Warnings = slices.DeleteFunc(d.Warnings, func(w moddiff.Warning) bool { return w.Module != "" && !opts.keeps(w.Module) })
	if opts.Vulns {
		if err := e.addVulns(ctx, m, opts); err != nil {
			return err
		}
	}
	d.Filter(func(row *moddiff.Row) bool { return !slices.Contains(opts.Omit, report.ListOf(row)) })
	return nil
}
