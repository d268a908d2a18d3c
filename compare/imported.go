package compare

import (
	"strings"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/moddiff"
)

// markImported tells each vulnerability whether it is imported, on the side that has it.
func (m comparedModule) markImported() {
	for i, v := range m.drift.Vulns {
		list, graph := m.to, m.toGraph
		if v.Fixed {
			list, graph = m.from, m.fromGraph
		}
		if graph == nil { // a program records no packages
			continue
		}
		if is := imported(v, list, graph); is || !graph.Partial && len(list.Missing) == 0 {
			m.drift.Vulns[i].Imported = &is
		}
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
