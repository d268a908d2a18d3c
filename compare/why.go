package compare

import (
	"fmt"
	"slices"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// why narrows an explained report to one dependency, and adds how each side selects it.
func (r *Result) why(asked string) error {
	var known []string
	for _, m := range r.modules {
		var paths []string // asked may be a fork that replaces several
		for _, dep := range m.dependencies() {
			if dep.Path == asked || dep.Replace.Path == asked {
				paths = append(paths, dep.Path)
			}
			if known = append(known, dep.Path); dep.Replace.Version != "" {
				known = append(known, dep.Replace.Path)
			}
		}
		slices.Sort(paths)
		paths = slices.Compact(paths)
		for _, path := range paths {
			r.Report.Why = append(r.Report.Why, report.Why{Drift: m.drift, Module: path, From: selection(m.from, m.drift, path), To: selection(m.to, m.drift, path)})
		}
		m.drift.Filter(func(row *moddiff.Row) bool { return slices.ContainsFunc(paths, row.Concerns) })
		m.drift.Warnings = slices.DeleteFunc(m.drift.Warnings, func(w moddiff.Warning) bool {
			return w.Code == moddiff.WarnGo || w.Module != "" && !slices.Contains(paths, w.Module)
		})
	}
	if len(r.Report.Why) > 0 {
		return nil
	}
	what := "a dependency"
	if r.opts.Scope == moddiff.ScopeBuilt {
		what = "a dependency that is built"
	}
	err := &NotDependencyError{text.Nearest(asked, known, 5), fmt.Sprintf("%s is not %s at %s or at %s", asked, what, r.rng.From.Name, r.rng.To.Name)}
	if !r.Report.Complete() {
		err.message += "\nThe lists are incomplete, so it may be missing from them."
	}
	return err
}

// selection prefers the chain of the module's row, which starts at its cause.
func selection(l *moddiff.BuildList, d *moddiff.Drift, path string) report.Selection {
	if l == nil {
		return report.Selection{}
	}
	m, _ := l.Lookup(path)
	for _, row := range d.Rows() {
		if end := row.Chain[len(row.Chain)-1]; end.Path == m.Path && end.Version == m.Version && m.Replace.Path == "" {
			return report.Selection{Module: m, Chain: row.Chain, Usage: l.Usage.Of(path)}
		}
	}
	return report.Selection{Module: m, Chain: l.Chain(path), Usage: l.Usage.Of(path)}
}
