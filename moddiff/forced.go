package moddiff

import (
	"slices"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// RequiredBy returns the requirements of go.mod that ask for the selected version of
// a module, themselves or through others, in the order of go.mod. The module's own line
// is not among them. It is nil if the list lacks the module or was resolved with a [Store].
func (l *BuildList) RequiredBy(path string) []module.Version {
	m, ok := l.Lookup(path)
	if !ok || l.graph == nil {
		return nil
	}
	lines := l.lines()
	parents := map[module.Version][]module.Version{}
	walk(lines, func(from module.Version) []module.Version {
		next := l.graph.Requires(from)
		for _, to := range next {
			parents[to] = append(parents[to], from)
		}
		return next
	})
	parentsOf := func(to module.Version) []module.Version { return parents[to] }
	asks := walk([]module.Version{{Path: m.Path, Version: m.Version}}, parentsOf)
	return slices.DeleteFunc(lines, func(line module.Version) bool { return !asks[line] || line.Path == path })
}

// lines returns the main modules' edges in the graph, each once.
func (l *BuildList) lines() (lines []module.Version) {
	seen := map[module.Version]bool{}
	for _, member := range l.Members {
		for _, m := range l.graph.Requires(module.Version{Path: member}) {
			if !seen[m] {
				seen[m] = true
				lines = append(lines, m)
			}
		}
	}
	return lines
}

// walk returns what can be reached from the starts, and those. It calls next once for each.
func walk(starts []module.Version, next func(module.Version) []module.Version) map[module.Version]bool {
	seen := map[module.Version]bool{}
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		if m := queue[0]; !seen[m] {
			seen[m] = true
			queue = append(queue, next(m)...)
		}
	}
	return seen
}

// setForcedBy finds the direct requirements that were raised to a version which
// another moved requirement asks for. A direct one is preferred, then the nearest,
// then one that nothing asks for in turn.
func (e *explainer) setForcedBy(causes []*Cause) {
	var direct, indirect []module.Version
	for _, m := range e.to.lines() {
		switch line := e.to.line(m.Path); {
		case line.Version != m.Version || !e.moved(m.Path):
		case line.Indirect:
			indirect = append(indirect, m)
		default:
			direct = append(direct, m)
		}
	}
	// An indirect line that a direct one brings in is a result, even if it requires that one in turn.
	brought := walk(direct, e.to.graph.Requires)
	indirect = slices.DeleteFunc(indirect, func(m module.Version) bool { return brought[m] })
	forcedBy := map[string]string{}
	for _, sources := range [][]module.Version{direct, indirect} {
		askers := e.to.nearestAskers(sources)
		for _, c := range causes {
			if c.Kind != CauseDirect || c.ForcedBy != "" || c.From == "" || semver.Compare(c.To, c.From) <= 0 {
				continue
			}
			var best asker
			for _, a := range askers[module.Version{Path: c.Module, Version: c.To}] {
				above := a.source.Path
				for above != "" && above != c.Module {
					above = forcedBy[above]
				}
				// Of modules that require each other, one stays the cause.
				winsTie := a.distance == best.distance && len(askers[a.source]) < len(askers[best.source])
				if above == "" && (best.distance == 0 || winsTie) {
					best = a
				}
			}
			c.ForcedBy, forcedBy[c.Module] = best.source.Path, best.source.Path
		}
	}
}

// An asker is a requirement of go.mod from which a version is reached.
type asker struct {
	source   module.Version
	distance int
}

// nearestAskers returns, for each version, the few nearest of the sources that lead to
// it, nearest first. A source leads to itself. The bound keeps the work linear.
func (s side) nearestAskers(sources []module.Version) map[module.Version][]asker {
	const most = 8
	type step struct {
		at module.Version
		asker
	}
	askers := map[module.Version][]asker{}
	var queue []step
	reach := func(at module.Version, a asker) {
		known := askers[at]
		if len(known) < most && !slices.ContainsFunc(known, func(b asker) bool { return b.source == a.source }) {
			askers[at] = append(known, a)
			queue = append(queue, step{at, a})
		}
	}
	for _, m := range sources {
		reach(m, asker{m, 0})
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, next := range s.graph.Requires(queue[0].at) {
			reach(next, asker{queue[0].source, queue[0].distance + 1})
		}
	}
	return askers
}
