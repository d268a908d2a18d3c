package compare

import (
	"slices"
	"strings"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/moddiff"
)

// annotateVulns has each vulnerability annotated by the side that has it.
func (m comparedModule) annotateVulns(opts Options) {
	d := m.drift
	for i, v := range d.Vulns {
		with := m.to
		if v.Fixed {
			with = m.from
		}
		with.annotate(&d.Vulns[i], opts, m.compiled)
	}
	// The Go that built a program is no mere minimum.
	d.Warnings = slices.DeleteFunc(d.Warnings, func(w moddiff.Warning) bool {
		return m.compiled && w.Code == moddiff.WarnVulnPossible && vulndb.IsGo(w.Module)
	})
}

// annotate sets Imported and Compiled of a vulnerability that s has.
func (s side) annotate(v *moddiff.Vuln, opts Options, compiled bool) {
	v.Compiled = compiled && vulndb.IsGo(v.Module)
	if !opts.Imports && !opts.Inspect || s.graph == nil { // a program records no packages
		return
	}
	if is := imported(*v, s.list, s.graph); is || !s.graph.Partial && len(s.list.Missing) == 0 {
		v.Imported = &is
	}
}

// imported answers as govulncheck -scan package does. An entry that names no package is about all of its module's.
func imported(v moddiff.Vuln, list *moddiff.BuildList, graph *imports.Graph) bool {
	if vulndb.IsGo(v.Module) {
		for _, importPath := range v.Packages {
			if built, _ := graph.Built(importPath); built {
				return true
			}
		}
		return len(v.Packages) == 0 && v.Module == "stdlib"
	}
	for _, dep := range list.Modules {
		if codeOf(dep).Path != v.Module {
			continue
		}
		reached := graph.Reached[dep.Path]
		if len(v.Packages) == 0 && len(reached) > 0 {
			return true
		}
		// A fork's packages are imported under the path that it replaces.
		for _, importPath := range v.Packages {
			if _, ok := reached[dep.Path+strings.TrimPrefix(importPath, v.Module)]; ok {
				return true
			}
		}
	}
	return false
}
