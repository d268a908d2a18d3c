package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/layout"
	"github.com/moddiff/moddiff/cmd/moddiff/internal/vulndb"
	"github.com/moddiff/moddiff/internal/environ"
	"github.com/moddiff/moddiff/internal/web"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// A comparison is a range's report, with the build lists behind it.
type comparison struct {
	span
	report  *report.Report
	modules []comparedModule // as report.Modules

	pullRequestURL func(number int) string // nil if the remote is unknown
}

type comparedModule struct {
	layout.Pair
	from, to *moddiff.BuildList // nil at an end that lacks the module
	drift    *moddiff.Drift
}

// compareArgs compares the range that the command line names.
func (a *app) compareArgs(ctx context.Context, args []string) (*comparison, error) {
	s, err := a.span(ctx, args)
	if err != nil {
		return nil, err
	}
	return a.compare(ctx, s)
}

// compare does all that the flags ask for: the rows, causes, vulnerabilities and filters.
func (a *app) compare(ctx context.Context, s span) (*comparison, error) {
	pairs, err := a.targets(ctx, s)
	if err != nil {
		return nil, err
	}
	var keys []listKey
	for _, p := range pairs {
		keys = append(keys, listKey{s.from, p.From}, listKey{s.to, p.To})
	}
	lists, err := inOrder(ctx, keys, a.buildList)
	if err != nil {
		return nil, err
	}

	c := &comparison{span: s, report: &report.Report{
		Scope: moddiff.Scope(a.flags.scope), From: s.from.Revision, To: s.to.Revision,
		Explained: a.flags.explain, VulnsChecked: a.flags.vulns, Warnings: s.from.doubts,
	}}
	for i, p := range pairs {
		m := comparedModule{Pair: p, from: lists[2*i], to: lists[2*i+1]}
		m.drift = moddiff.Compare(m.from, m.to)
		if m.to == nil && s.to.isWorkingTree() && len(pairs) == 1 {
			a.console.notef("the working tree has no go.mod in %s, so every dependency counts as removed", p.From.Dir)
		}
		if p.From.Workspace != p.To.Workspace {
			m.drift.Warnings = append(m.drift.Warnings, oneSidedWorkspace(s, m))
		}
		c.modules, c.report.Modules = append(c.modules, m), append(c.report.Modules, m.drift)
	}
	if a.flags.explain {
		if err := a.explain(ctx, c); err != nil {
			return nil, err
		}
	}
	_, err = inOrder(ctx, c.modules, func(ctx context.Context, m comparedModule) (struct{}, error) {
		return struct{}{}, a.narrow(ctx, m)
	})
	return c, err
}

func oneSidedWorkspace(s span, m comparedModule) moddiff.Warning {
	without, instead := s.from, m.from
	if m.From.Workspace {
		without, instead = s.to, m.to
	}
	standIn := "nothing"
	if instead != nil {
		standIn = "the module " + instead.Path + " alone"
	}
	return moddiff.Warning{Code: moddiff.WarnWorkspace, Message: without.Name + " has no go.work, so the workspace is compared with " + standIn}
}

// narrow applies the filters, and adds the vulnerabilities. Those follow the
// choice of modules, but not of lists: a hidden list still introduces them.
func (a *app) narrow(ctx context.Context, m comparedModule) error {
	d := m.drift
	d.Filter(func(row *moddiff.Row) bool {
		return a.flags.keeps(row.Path, row.From.Replaces.Path, row.To.Replaces.Path)
	})
	d.Warnings = slices.DeleteFunc(d.Warnings, func(w moddiff.Warning) bool { return w.Module != "" && !a.flags.keeps(w.Module) })
	if a.flags.vulns {
		db, err := a.vulnDB()
		if err == nil {
			err = db.Compare(ctx, d, m.from, m.to, func(path string) bool { return a.flags.keeps(path) })
		}
		if err != nil {
			return &vulnError{err}
		}
	}
	d.Filter(func(row *moddiff.Row) bool { return a.flags.shows(report.ListOf(row)) })
	return nil
}

// A vulnError is the database's fault and no release's, so history does not pass over it.
type vulnError struct{ error }

func (a *app) openVulnDB() (*vulndb.DB, error) {
	location := cmp.Or(a.flags.vulndb, environ.Get(a.Environ, "GOVULNDB"), vulndb.DefaultURL)
	return vulndb.Open(location, web.New(web.Options{Environ: a.Environ, Log: a.log}), a.flags.offline, a.flags.concurrency)
}
