package imports

import (
	"slices"
	"strings"
)

// An edge leads to a package in some configurations.
type edge struct {
	to *pkg
	on mask
}

// A walker follows imports under one set of tags. Each edge carries the
// configurations that have it, so one walk gives the closure of each of them,
// and never joins an import of one platform to that of another.
type walker struct {
	*packages
	target *target
	edges  map[*pkg][]edge
}

func newWalker(ps *packages, t *target) *walker {
	return &walker{ps, t, map[*pkg][]edge{}}
}

// where returns the configurations that build any of a package's groups that keep accepts.
func (w *walker) where(p *pkg, keep func(*group) bool) (on mask) {
	for i := range p.groups {
		if g := &p.groups[i]; keep(g) {
			on = on.or(w.target.builds(g))
		}
	}
	return on
}

// imports returns the edges of a loaded package, sorted by path.
func (w *walker) imports(p *pkg) []edge {
	edges, ok := w.edges[p]
	if ok || len(p.groups) == 0 {
		return edges
	}
	byPath := map[string]mask{}
	for i := range p.groups {
		g := &p.groups[i]
		on := w.target.builds(g)
		if on.empty() || g.Test != (p.testsOf != nil) {
			continue
		}
		for _, path := range slices.Concat(g.Imports, implicitImports(g)) {
			byPath[path] = byPath[path].or(on)
		}
		if g.Test {
			byPath[p.path] = byPath[p.path].or(on)
		}
	}
	edges = make([]edge, 0, len(byPath)+1)
	for path, on := range byPath {
		edges = append(edges, edge{w.named(path), on})
	}
	slices.SortFunc(edges, func(a, b edge) int { return strings.Compare(a.to.path, b.to.path) })
	// go mod vendor covers the tests of any package of ours that it meets.
	if w.target.anyTag && p.provider.main && p.testsOf == nil {
		edges = append(edges, edge{w.testsOf(p), w.target.chosen})
	}
	w.edges[p] = edges
	return edges
}

// implicitImports returns what the toolchain adds to a group's imports.
func implicitImports(g *group) (paths []string) {
	if g.Cgo {
		paths = append(paths, "runtime/cgo", "syscall", "unsafe")
	}
	if g.Package == "main" {
		paths = append(paths, "runtime")
	}
	return paths
}

// explore loads all that the roots lead to. Each package starts to load as soon
// as an import of it is seen, so a slow zip delays only the packages that are reached through it.
func (w *walker) explore(roots []edge) {
	reached := map[*pkg]mask{}
	var ready []*pkg
	visit := func(p *pkg, on mask) {
		if on.andNot(reached[p]).empty() {
			return
		}
		reached[p] = reached[p].or(on)
		w.start(p)
		if p.loaded {
			ready = append(ready, p)
		}
	}
	for _, root := range roots {
		visit(root.to, root.on)
	}
	for len(ready) > 0 || w.loading > 0 {
		var p *pkg
		if len(ready) > 0 {
			p, ready = ready[0], ready[1:]
		} else {
			p = w.next()
		}
		for _, e := range w.imports(p) {
			visit(e.to, reached[p].and(e.on))
		}
	}
}

// A step is the end of a chain of imports that is the shortest in some configuration.
type step struct {
	pkg    *pkg
	from   int  // the index of the step before, or -1
	length int  // of the chain
	holds  mask // where the whole chain is built
	first  mask // where no earlier step reaches pkg
}

// A walk is all that some roots lead to.
type walk struct {
	steps   []step // shortest first
	reached []mask // by the packages' ids
}

// search walks breadth first from roots that were explored, reusing the memory of into.
func (w *walker) search(roots []edge, into *walk) {
	for _, s := range into.steps {
		into.reached[s.pkg.id] = mask{}
	}
	into.steps = into.steps[:0]
	into.reached = append(into.reached, make([]mask, len(w.all)-len(into.reached))...)
	visit := func(e edge, from int, before step) {
		reached := &into.reached[e.to.id]
		if first := before.first.and(e.on).andNot(*reached); !first.empty() {
			*reached = reached.or(first)
			into.steps = append(into.steps, step{e.to, from, before.length + 1, before.holds.and(e.on), first})
		}
	}
	for _, root := range roots {
		visit(root, -1, step{holds: w.target.chosen, first: w.target.chosen})
	}
	for i := 0; i < len(into.steps); i++ {
		s := into.steps[i]
		for _, e := range w.imports(s.pkg) {
			visit(e, i, s)
		}
	}
}

// walk loads and searches all that the roots lead to.
func (w *walker) walk(roots []edge) *walk {
	w.explore(roots)
	result := new(walk)
	w.search(roots, result)
	return result
}

// chain returns the names of the packages that lead to a step, and its own.
func (w *walk) chain(s step) []string {
	names := make([]string, s.length)
	for ; s.from >= 0; s = w.steps[s.from] {
		names[s.length-1] = s.pkg.name()
	}
	names[0] = s.pkg.name()
	return names
}
