package mvs

import (
	"fmt"
	"maps"
	"slices"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// A Graph is the part of the module graph that selection looked at.
// Main modules are in it with an empty version, which beats every other.
type Graph struct {
	nodes    map[module.Version]*node
	selected map[string]string
	edges    int
}

type node struct {
	module.Version
	requires []*node
	pruned   bool
	loaded   bool
	visited  mode  // every way in which it was reached
	loadedBy *node // the first to ask that it be loaded
}

func newGraph(mains []module.Version) *Graph {
	g := &Graph{nodes: map[module.Version]*node{}, selected: map[string]string{}}
	for _, m := range mains {
		g.nodes[m] = &node{Version: m}
		g.selected[m.Path] = ""
	}
	return g
}

// setRequirements gives n its edges. Each counts for selection, even if n loses.
func (g *Graph) setRequirements(n *node, s Summary) error {
	g.edges += len(s.Requires)
	if g.edges > MaxRequirements {
		return fmt.Errorf("%w of 2,000,000 requirements", ErrTooLarge)
	}
	n.loaded, n.pruned = true, s.Pruned
	n.requires = make([]*node, len(s.Requires))
	for i, m := range s.Requires {
		target := g.nodes[m]
		if target == nil {
			if len(g.nodes) > MaxVersions {
				return fmt.Errorf("%w of 100,000 module versions", ErrTooLarge)
			}
			target = &node{Version: m}
			g.nodes[m] = target
			if best, ok := g.selected[m.Path]; !ok || best != "" && semver.Compare(m.Version, best) > 0 {
				g.selected[m.Path] = m.Version
			}
		}
		n.requires[i] = target
	}
	return nil
}

func (g *Graph) winner(path string) *node {
	return g.nodes[module.Version{Path: path, Version: g.selected[path]}]
}

// BuildList returns the selected versions, sorted by path, without the main modules.
func (g *Graph) BuildList() []module.Version {
	list := make([]module.Version, 0, len(g.selected))
	for _, path := range slices.Sorted(maps.Keys(g.selected)) {
		if v := g.selected[path]; v != "" {
			list = append(list, module.Version{Path: path, Version: v})
		}
	}
	return list
}

// Listed reports whether some edge leads to m.
func (g *Graph) Listed(m module.Version) bool { return g.nodes[m] != nil }

// Loaded reports whether the edges from m are in the graph.
func (g *Graph) Loaded(m module.Version) bool { return g.nodes[m] != nil && g.nodes[m].loaded }

// Requires returns the targets of m's edges.
func (g *Graph) Requires(m module.Version) []module.Version {
	n := g.nodes[m]
	if n == nil {
		return nil
	}
	targets := make([]module.Version, len(n.requires))
	for i, target := range n.requires {
		targets[i] = target.Version
	}
	return targets
}

// LoadedBy returns the versions that led to loading m, from a main module to
// the one that requires m.
func (g *Graph) LoadedBy(m module.Version) []module.Version {
	var chain []module.Version
	if n := g.nodes[m]; n != nil {
		for by := n.loadedBy; by != nil; by = by.loadedBy {
			chain = append(chain, by.Version)
		}
	}
	slices.Reverse(chain)
	return chain
}
