// Package builds tells what each side of a range compiles of its dependencies, and
// which of that has to be compared with what. It knows nothing of rows.
package builds

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/moddiff"
)

// A Build is what one side compiles. The zero value is that of a side that lacks the module.
type Build struct {
	Modules map[string]*Module // by the path that they are imported under
	Gaps    []imports.Gap      // those that may hide more of it
}

// A Module is an entry of the build list or a main module, with what provides its code.
type Module struct {
	moddiff.Module // a main module has only its Path

	Graph *imports.Graph
	Place *imports.Module
	Own   bool // it is part of the project, and so no dependency

	Included []string // the files of the tree that are its, and that the project's own code includes
}

// Of returns the build of a graph, which may be nil.
func Of(graph *imports.Graph) Build {
	if graph == nil {
		return Build{}
	}
	b := Build{Modules: make(map[string]*Module, len(graph.Modules)+len(graph.Mains))}
	for _, entry := range graph.List.Modules {
		b.Modules[entry.Path] = &Module{Module: entry, Graph: graph, Place: graph.Modules[entry.Path], Own: isOwn(graph, entry)}
	}
	for path, place := range graph.Mains {
		b.Modules[path] = &Module{Module: moddiff.Module{Path: path}, Graph: graph, Place: place, Own: fs.ValidPath(place.Dir)}
	}
	for _, gap := range graph.Gaps {
		if gap.Built {
			b.Gaps = append(b.Gaps, gap)
		}
	}
	return b
}

// SameGaps reports whether two builds lack the same code, as far as that can be told.
func SameGaps(from, to Build) bool {
	unknownCommit := func(g imports.Gap) bool { return g.Kind == imports.GapSubmodule && g.ID == "" }
	return slices.Equal(from.Gaps, to.Gaps) && !slices.ContainsFunc(to.Gaps, unknownCommit)
}

// Packages returns the sorted import paths of the module's built packages. m may be nil.
func (m *Module) Packages() []string {
	if m == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(m.Graph.Reached[m.Path]))
}

// IsBuilt reports whether the module has a built package, or a file that is included. m may be nil.
func (m *Module) IsBuilt() bool { return m != nil && len(m.Graph.Reached[m.Path])+len(m.Included) > 0 }

// Undecided reports whether only code that is unavailable could tell if the module is built. m may be nil.
func (m *Module) Undecided() bool {
	return m != nil && !m.IsBuilt() && m.Graph.MayBeBuilt(m.Path)
}

// OtherTags returns the tags that would build more of the module. m may be nil.
func (m *Module) OtherTags() []string {
	if m == nil {
		return nil
	}
	return m.Graph.TagsForModule(m.Path)
}

// Origin says where the module's code is from. m may be nil.
func (m *Module) Origin() moddiff.Origin {
	switch {
	case m == nil:
		return moddiff.Origin{}
	case m.Place.Code.Version == "":
		return moddiff.Origin{Path: m.Path, Dir: cmp.Or(m.Replace.Path, m.Place.Dir), Vendored: m.Place.Vendored}
	}
	return moddiff.Origin{Path: m.Place.Code.Path, Version: m.Place.Code.Version, Vendored: m.Place.Vendored}
}

// Original returns the directory that a vendored module is a copy of, or nil if that is not in the tree.
func (m *Module) Original() fs.FS {
	dir, inside := dirInTree(m.Graph.List.Dir, m.Replace.Path)
	if _, err := fs.Stat(m.Graph.Tree.FS, dir); !inside || err != nil {
		return nil
	}
	files, _ := fs.Sub(m.Graph.Tree.FS, dir) // which is a valid name
	return files
}
