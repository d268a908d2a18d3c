package builds

import (
	"slices"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/internal/pathname"
	"github.com/moddiff/moddiff/moddiff"
)

// isOwn reports whether an entry of a graph's build list is a module of the project's own.
func isOwn(graph *imports.Graph, m moddiff.Module) bool {
	if m.Replace.Path == "" || m.Replace.Version != "" {
		return false
	}
	list := graph.List
	dir, inside := dirInTree(list.Dir, m.Replace.Path)
	if !inside {
		return false
	}
	requiredAtPlaceholder := func(r moddiff.Requirement) bool { return r.Path == m.Path && modfind.IsPlaceholder(r.Version) }
	return modfind.IsPlaceholder(m.Version) ||
		slices.ContainsFunc(list.Requires, requiredAtPlaceholder) ||
		isOwnByPlace(graph, modfind.Module{Dir: dir, Path: m.Path})
}

func isOwnByPlace(graph *imports.Graph, m modfind.Module) bool {
	return modfind.IsOwn(graph.Tree.FS, m, modfind.Module{Dir: graph.List.Dir, Path: graph.List.Members[0]})
}

// MayBeThirdParty reports whether a module is not Own, or only by its placeholder
// version, which people also give to their copy of another's module.
func (m *Module) MayBeThirdParty() bool {
	if !m.Own || m.Replace.Path == "" {
		return !m.Own
	}
	dir, _ := dirInTree(m.Graph.List.Dir, m.Replace.Path)
	return !isOwnByPlace(m.Graph, modfind.Module{Dir: dir, Path: m.Path})
}

// dirInTree returns the name in the tree of a directory that a file in base refers to.
func dirInTree(base, dir string) (name string, inside bool) {
	name = pathname.Join(base, dir)
	return name, !pathname.IsOutside(name)
}
