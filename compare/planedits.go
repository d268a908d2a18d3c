package compare

import (
	"io/fs"
	"path"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/compare/internal/plan"
	"github.com/moddiff/moddiff/compare/internal/vendorlist"
	"github.com/moddiff/moddiff/moddiff"
)

// edits returns what the user has to change for some bumps, which lead to after. chosen has all modules that are planned for.
func (p *planner) edits(bumps plan.Bumps, after side, chosen []side) plan.Edits {
	source := p.side.source
	edits := plan.Edits{Module: p.side.commandPlace()}
	for _, m := range bumps.Sorted() {
		pins := p.pinsOf(m.Path)
		for _, pin := range pins {
			edits.Replaces = append(edits.Replaces, plan.Replace{
				Dir:      source.layout().asOption(path.Dir(pin.Pos.File)),
				InGoWork: path.Base(pin.Pos.File) == "go.work",
				Old:      pin.Old,
				New:      m,
			})
		}
		if len(pins) > 0 {
			continue
		}
		edits.Requires = append(edits.Requires, m)
		if after.list.Usage.Of(m.Path).Use == moddiff.UseUnused {
			edits.Unused = append(edits.Unused, m)
		}
	}
	for _, other := range slices.Backward(chosen) {
		if other.buildsFromDirectory(p.side) {
			edits.Dependents = append(edits.Dependents, other.commandPlace())
		}
	}
	if w := p.side.workspace; w != nil && source.vendors(w.place) {
		edits.VendoredWorkIn = source.layout().asOption(w.place.Dir)
	}
	return edits
}

func (s side) commandPlace() plan.Place {
	return plan.Place{
		Dir:         s.source.layout().asOption(s.place.Dir),
		Vendored:    s.source.vendors(s.place),
		InWorkspace: modfind.Nearest(s.place.Dir, "go.work", s.source.tree.FS) != "",
	}
}

// vendors reports whether a module or a workspace has a vendor directory of its own.
func (s *Source) vendors(place modfind.Place) bool {
	data, err := fs.ReadFile(s.tree.FS, path.Join(place.Dir, "vendor", vendorlist.Name))
	return err == nil && vendorlist.Parse(string(data)).Workspace == place.Workspace
}

// buildsFromDirectory reports whether a replace gives s the code and the requirements of another module of the project.
func (s side) buildsFromDirectory(other side) bool {
	m, _ := s.list.Lookup(other.list.Path)
	isDirectory := m.Replace.Path != "" && m.Replace.Version == ""
	return isDirectory && path.Join(s.place.Dir, m.Replace.Path) == other.place.Dir
}

// dependentsFirst puts a module before those that it builds from their directories.
// After their bumps, its own go get could ask for less than they require, which would fail.
func dependentsFirst(sides []side) []side {
	needs := map[string]int{} // a build list has all that its members' have, so a dependent counts more
	for _, s := range sides {
		for _, other := range sides {
			if s.buildsFromDirectory(other) {
				needs[s.place.Dir]++
			}
		}
	}
	return slices.SortedStableFunc(slices.Values(sides), func(a, b side) int { return needs[b.place.Dir] - needs[a.place.Dir] })
}
