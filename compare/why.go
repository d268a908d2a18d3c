package compare

import (
	"cmp"
	"fmt"
	"go/version"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// why narrows an explained report to one dependency, and adds how each side selects it.
func (r *Result) why(asked string) error {
	var known []string
	for _, m := range r.modules {
		if isGoLine(asked) {
			r.Report.Why = append(r.Report.Why, whyGo(m, asked))
			continue
		}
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
			r.Report.Why = append(r.Report.Why, report.Why{Drift: m.drift, Module: path, From: selection(m.from.list, m.drift, path), To: selection(m.to.list, m.drift, path)})
		}
		m.drift.Filter(func(row *moddiff.Row) bool { return slices.ContainsFunc(paths, row.Concerns) })
		m.drift.Vulns = slices.DeleteFunc(m.drift.Vulns, func(v moddiff.Vuln) bool {
			return !slices.ContainsFunc(m.drift.Rows(), func(row *moddiff.Row) bool { return row.Path == v.Module })
		})
		m.drift.Warnings = slices.DeleteFunc(m.drift.Warnings, func(w moddiff.Warning) bool {
			return w.Code == moddiff.WarnGo || w.Module != "" && !slices.Contains(paths, w.Module)
		})
	}
	if len(r.Report.Why) > 0 {
		return nil
	}
	what, near := "is not a dependency", text.Nearest(asked, known, 5)
	if r.opts.Scope == moddiff.ScopeBuilt && slices.ContainsFunc(r.modules, func(m comparedModule) bool { return m.resolves(asked) }) {
		what, near = "is in the build list, but is not built", nil
	}
	err := &NotDependencyError{near, fmt.Sprintf("%s %s at %s or at %s", asked, what, r.rng.From.Name, r.rng.To.Name)}
	if !r.Report.Complete() {
		err.message += "\nThe lists are incomplete, so it may be missing from them."
	}
	return err
}

// resolves reports whether either build list has a module, built or not.
func (m comparedModule) resolves(path string) bool {
	return slices.ContainsFunc([]*moddiff.BuildList{m.from.resolved, m.to.resolved}, func(l *moddiff.BuildList) bool {
		return l != nil && slices.ContainsFunc(l.Modules, func(dep moddiff.Module) bool { return dep.Path == path || dep.Replace.Path == path })
	})
}

// selection prefers the chain of the module's row, which starts at its cause.
func selection(l *moddiff.BuildList, d *moddiff.Drift, path string) report.Selection {
	if l == nil {
		return report.Selection{}
	}
	m, _ := l.Lookup(path)
	for _, row := range d.Rows() {
		if n := len(row.Chain); n > 0 && row.Chain[n-1].Path == m.Path && row.Chain[n-1].Version == m.Version && m.Replace.Path == "" {
			return report.Selection{Module: m, Chain: row.Chain, RequiredBy: l.RequiredBy(path), Usage: l.Usage.Of(path)}
		}
	}
	return report.Selection{Module: m, Chain: l.Chain(path), RequiredBy: l.RequiredBy(path), Usage: l.Usage.Of(path)}
}

func isGoLine(name string) bool { return name == "go" || name == "toolchain" }

// whyGo narrows a drift to its go or toolchain line.
func whyGo(m comparedModule, line string) report.Why {
	m.drift.Filter(func(*moddiff.Row) bool { return false })
	m.drift.Vulns = slices.DeleteFunc(m.drift.Vulns, func(v moddiff.Vuln) bool { return !vulndb.IsGo(v.Module) })
	m.drift.Warnings = slices.DeleteFunc(m.drift.Warnings, func(w moddiff.Warning) bool {
		return w.Code == moddiff.WarnGo || w.Module != "" && !vulndb.IsGo(w.Module) && w.Pos != cmp.Or(m.to.list, m.from.list).GoPos
	})
	side := func(l *moddiff.BuildList) (s report.Selection) {
		if l == nil {
			return s
		}
		if s.Path, s.Version = line, l.Toolchain; line == "go" {
			s.Version = l.Go
			for _, need := range l.GoRequirements {
				if version.Compare("go"+need.Go, "go"+l.Go) >= 0 {
					s.RequiredBy = append(s.RequiredBy, need.Module)
				}
			}
		}
		return s
	}
	return report.Why{Drift: m.drift, Module: line, From: side(m.from.list), To: side(m.to.list)}
}
