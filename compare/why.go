package compare

import (
	"cmp"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/internal/goversion"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// why narrows an explained report to one dependency, and adds how each side selects it.
func (r *Result) why(asked string) error {
	for _, m := range r.modules {
		if isGoLine(asked) {
			r.Report.Why = append(r.Report.Why, whyGo(m, asked))
		} else {
			r.Report.Why = append(r.Report.Why, whyModule(m, asked)...)
		}
	}
	if len(r.Report.Why) == 0 {
		return r.notDependency(asked)
	}
	return nil
}

// whyModule narrows a drift to one dependency. A fork that replaces several has an answer for each.
func whyModule(m comparedModule, asked string) []report.Why {
	var paths []string
	for _, dep := range m.dependencies() {
		if isNamed(dep, asked) {
			paths = append(paths, dep.Path)
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)

	d := m.drift
	var answers []report.Why
	for _, path := range paths {
		from, to := selection(m.from.list, d, path), selection(m.to.list, d, path)
		answers = append(answers, report.Why{Drift: d, Module: path, From: from, To: to})
	}
	d.Filter(func(row *moddiff.Row) bool { return slices.ContainsFunc(paths, row.Concerns) })
	d.Vulns = slices.DeleteFunc(d.Vulns, func(v moddiff.Vuln) bool {
		return !slices.ContainsFunc(d.Rows(), func(row *moddiff.Row) bool { return row.Path == v.Module })
	})
	d.Warnings = slices.DeleteFunc(d.Warnings, func(w moddiff.Warning) bool {
		isOfAnother := w.Module != "" && !slices.Contains(paths, w.Module)
		return isOfAnother || w.Code == moddiff.WarnGo
	})
	return answers
}

// isNamed reports whether path is a dependency's own, or that of its replacement.
func isNamed(dep moddiff.Module, path string) bool {
	return dep.Path == path || dep.Replace.Path == path
}

func (r *Result) notDependency(asked string) error {
	var known []string
	isListed := false
	for _, m := range r.modules {
		isListed = isListed || m.from.resolves(asked) || m.to.resolves(asked)
		for _, dep := range m.dependencies() {
			known = append(known, dep.Path)
			if dep.Replace.Version != "" {
				known = append(known, dep.Replace.Path)
			}
		}
	}
	err := newNotDependencyError(asked, r.rng, known)
	err.incomplete = !r.Report.Complete()
	if isListed && r.opts.Scope == moddiff.ScopeBuilt {
		err.notBuilt = true
		err.Near = nil
	}
	return err
}

// resolves reports whether the side's build list has a module, built or not.
func (s side) resolves(path string) bool {
	if s.resolved == nil {
		return false
	}
	return slices.ContainsFunc(s.resolved.Modules, func(dep moddiff.Module) bool { return isNamed(dep, path) })
}

// selection tells how a list, which may be nil, selects a module.
func selection(l *moddiff.BuildList, d *moddiff.Drift, path string) report.Selection {
	if l == nil {
		return report.Selection{}
	}
	m, _ := l.Lookup(path)
	s := report.Selection{Module: m, RequiredBy: l.RequiredBy(path), Usage: l.Usage.Of(path)}

	// The chain of the module's row is the better one, as it starts at its cause.
	for _, row := range d.Rows() {
		if len(row.Chain) == 0 || m.Replace.Path != "" {
			continue
		}
		if last := row.Chain[len(row.Chain)-1]; last.Path == m.Path && last.Version == m.Version {
			s.Chain = row.Chain
			return s
		}
	}
	s.Chain = l.Chain(path)
	return s
}

func isGoLine(name string) bool { return name == "go" || name == "toolchain" }

// whyGo narrows a drift to its go or toolchain line.
func whyGo(m comparedModule, line string) report.Why {
	d := m.drift
	d.Filter(func(*moddiff.Row) bool { return false })
	d.Vulns = slices.DeleteFunc(d.Vulns, func(v moddiff.Vuln) bool { return !vulndb.IsGo(v.Module) })
	d.Warnings = slices.DeleteFunc(d.Warnings, func(w moddiff.Warning) bool {
		isOfGo := w.Module == "" || vulndb.IsGo(w.Module) || w.Pos == cmp.Or(m.to.list, m.from.list).GoPos
		return !isOfGo || w.Code == moddiff.WarnGo // the answer itself tells that the line changed
	})
	return report.Why{Drift: d, Module: line, From: goSelection(m.from.list, line), To: goSelection(m.to.list, line)}
}

// goSelection is selection for the go or toolchain line.
func goSelection(l *moddiff.BuildList, line string) report.Selection {
	if l == nil {
		return report.Selection{}
	}
	if line == "toolchain" {
		return report.Selection{Module: moddiff.Module{Path: line, Version: l.Toolchain}}
	}
	s := report.Selection{Module: moddiff.Module{Path: line, Version: l.Go}}
	for _, need := range l.GoRequirements {
		if goversion.Compare(need.Go, l.Go) >= 0 {
			s.RequiredBy = append(s.RequiredBy, need.Module)
		}
	}
	return s
}
