package moddiff

import (
	"cmp"
	"iter"
	"slices"

	"golang.org/x/mod/module"
)

// Chain returns requirements that lead to the selected version of a module, as
// in `go mod graph`: the first is a requirement of go.mod, each requires the
// next, and the last is that version. It starts at a direct requirement if one
// leads there. It is nil if the list lacks the module or was resolved with a [Store].
func (l *BuildList) Chain(path string) []module.Version {
	m, ok := l.Lookup(path)
	if !ok || l.graph == nil {
		return nil
	}
	return newChains(l, func(string) bool { return false }).to(module.Version{Path: m.Path, Version: m.Version})
}

// chains holds one chain of requirements to every version in a graph.
type chains map[module.Version]link

// A link is the place of a version in its chain.
type link struct {
	parent module.Version // zero at the head of a chain
	head   string         // the path of the chain's first version
	length int            // up to this version
}

// newChains prefers chains from direct requirements that moved, then from the
// other direct ones, then from indirect ones; and among those the shortest.
func newChains(l *BuildList, moved func(path string) bool) chains {
	var movedDirect, direct, indirect, raised []module.Version
	for _, member := range l.Members {
		for _, m := range l.graph.Requires(module.Version{Path: member}) {
			switch line := l.main.required[m.Path]; {
			case line.Version != m.Version:
				raised = append(raised, m) // go.mod is untidy, and something else asks for this
			case line.Indirect:
				indirect = append(indirect, m)
			case moved(m.Path):
				movedDirect = append(movedDirect, m)
			default:
				direct = append(direct, m)
			}
		}
	}

	c := chains{}
	claim := func(versions []module.Version, parent module.Version) []module.Version {
		return slices.DeleteFunc(versions, func(m module.Version) bool {
			_, taken := c[m]
			if !taken {
				c[m] = link{parent, cmp.Or(c[parent].head, m.Path), c[parent].length + 1}
			}
			return taken
		})
	}
	search := func(queue []module.Version) {
		for ; len(queue) > 0; queue = queue[1:] {
			queue = append(queue, claim(l.graph.Requires(queue[0]), queue[0])...)
		}
	}
	var head module.Version
	direct = claim(direct, head) // no chain leads through a direct requirement
	search(claim(movedDirect, head))
	search(direct)
	search(claim(indirect, head))
	search(claim(raised, head))
	return c
}

// to returns the chain that ends at m.
func (c chains) to(m module.Version) []module.Version {
	chain := slices.Collect(c.backward(m))
	slices.Reverse(chain)
	return chain
}

// backward yields the chain that ends at m, from m to its head.
func (c chains) backward(m module.Version) iter.Seq[module.Version] {
	return func(yield func(module.Version) bool) {
		for at := m; at.Path != "" && yield(at); {
			at = c[at].parent
		}
	}
}
