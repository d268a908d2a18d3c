// Package mvs is minimal version selection with graph pruning, as the go
// command does it. It does no I/O, and knows nothing of replace or exclude:
// the [Loader] has applied them.
package mvs

import (
	"errors"
	"maps"
	"slices"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// The most module versions, and requirements between them, that one graph may hold.
const (
	MaxVersions     = 100_000
	MaxRequirements = 2_000_000
)

// ErrTooLarge is in the error for a graph beyond a limit.
var ErrTooLarge = errors.New("the module graph is over the limit")

// lookahead is how many versions a loader is told to expect. More would be
// wasted when the walk ends in an error, or at the limit.
const lookahead = 512

// A Summary is what selection needs of a go.mod.
type Summary struct {
	Requires []module.Version
	Pruned   bool // its go line is 1.17 or later
}

// A Loader gives the go.mod of module versions.
type Loader interface {
	// Expect says, perhaps more than once, that m is about to be loaded.
	Expect(m module.Version)
	// Load returns the summary of m, which has just been reached in g.
	// Versions are loaded in an order that depends on the summaries alone.
	Load(g *Graph, m module.Version) (Summary, error)
}

// A mode is how far selection goes on from a version.
type mode uint8

const (
	lazily  mode = 1 << iota // its requirements are only listed, unless it is unpruned
	wholly                   // everything it reaches is loaded
	asAMain                  // its requirements are loaded
)

// Module selects the versions of one main module.
func Module(path string, main Summary, loader Loader) (*Graph, error) {
	self := module.Version{Path: path}
	if main.Pruned {
		main.Requires = highest(main.Requires, path)
	}
	for {
		w := walk{Graph: newGraph([]module.Version{self}), loader: loader}
		if err := w.start(self, main); err != nil {
			return nil, err
		}
		if err := w.finish(); err != nil {
			return nil, err
		}
		// Only the listed version of a requirement is loaded under a pruned
		// module. Where another wins, that one has to be, and the loser not.
		raised := make([]module.Version, len(main.Requires))
		for i, m := range main.Requires {
			raised[i] = w.winner(m.Path).Version
		}
		if !main.Pruned || slices.Equal(raised, main.Requires) {
			return w.Graph, nil
		}
		main.Requires = raised
	}
}

// highest keeps one requirement for each path but skip: the highest.
func highest(requires []module.Version, skip string) []module.Version {
	var kept []module.Version
	index := map[string]int{}
	for _, m := range requires {
		switch i, ok := index[m.Path]; {
		case m.Path == skip:
		case !ok:
			index[m.Path] = len(kept)
			kept = append(kept, m)
		case semver.Compare(m.Version, kept[i].Version) > 0:
			kept[i] = m
		}
	}
	return kept
}

// Workspace selects the versions of a workspace, given its members by path.
func Workspace(members map[string]Summary, loader Loader) (*Graph, error) {
	var mains []module.Version
	for _, path := range slices.Sorted(maps.Keys(members)) {
		mains = append(mains, module.Version{Path: path})
	}
	w := walk{Graph: newGraph(mains), loader: loader}
	var followed []*node
	for _, m := range mains {
		if err := w.start(m, members[m.Path]); err != nil {
			return nil, err
		}
		followed = append(followed, w.nodes[m])
	}
	// One member can raise what another requires. The winner may then need
	// modules that no member lists, so it is followed like a member, and so is
	// whatever beats it or one of its requirements in turn.
	for {
		if err := w.finish(); err != nil {
			return nil, err
		}
		var winners []*node
		for _, n := range followed {
			if best := w.winner(n.Path); best != n {
				winners = append(winners, best)
				continue
			}
			for _, required := range n.requires {
				if best := w.winner(required.Path); best != required {
					winners = append(winners, best)
				}
			}
		}
		for _, n := range winners {
			if w.visit(n, n.loadedBy, asAMain) {
				followed = append(followed, n)
			}
		}
		if len(w.queue) == 0 {
			return w.Graph, nil
		}
	}
}

// A walk loads a graph breadth first.
type walk struct {
	*Graph
	loader Loader
	queue  []step
}

type step struct {
	*node
	mode mode
}

func (w *walk) start(main module.Version, s Summary) error {
	n := w.nodes[main]
	if err := w.setRequirements(n, s); err != nil {
		return err
	}
	w.visit(n, nil, asAMain)
	return nil
}

// visit queues n, and reports whether it had not been reached in this mode.
func (w *walk) visit(n, by *node, how mode) bool {
	if n.visited&how != 0 {
		return false
	}
	if n.visited == 0 && !n.loaded {
		n.loadedBy = by
	}
	n.visited |= how
	w.queue = append(w.queue, step{n, how})
	return true
}

func (w *walk) finish() error {
	expected := 0 // how many at the front of the queue the loader has been told of
	for len(w.queue) > 0 {
		for ; expected < min(len(w.queue), lookahead); expected++ {
			if s := w.queue[expected]; !s.loaded {
				w.loader.Expect(s.Version)
			}
		}
		s := w.queue[0]
		w.queue = w.queue[1:]
		expected--
		if !s.loaded {
			summary, err := w.loader.Load(w.Graph, s.Version)
			if err != nil {
				return err
			}
			if err := w.setRequirements(s.node, summary); err != nil {
				return err
			}
		}
		for _, required := range s.requires {
			switch {
			case s.mode == wholly || !s.pruned:
				w.visit(required, s.node, wholly)
			case s.mode == asAMain:
				w.visit(required, s.node, lazily)
			case required.visited == 0 && required.loadedBy == nil:
				required.loadedBy = s.node // in case a workspace follows it later
			}
		}
	}
	return nil
}
