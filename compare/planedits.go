package compare

import (
	"io/fs"
	"path"
	"slices"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/compare/internal/plan"
	"github.com/moddiff/moddiff/compare/internal/vendorlist"
	"github.com/moddiff/moddiff/internal/goversion"
	"github.com/moddiff/moddiff/moddiff"
)

// edits returns what the user has to change to get from p to next. chosen has all modules that are planned for.
func (p *planner) edits(next *planner, chosen []*modulePlan) plan.Edits {
	layout := p.side.source.layout()
	edits := plan.Edits{Module: p.side.commandPlace()}
	for _, m := range next.moves.requires {
		// Another bump may lift it to a version that a replace line pins. Then that line moves, and go get would refuse.
		selected, _ := next.side.list.Lookup(m.Path)
		isPinnedAbove := selected.Replace == m && selected.Version != m.Version
		if !isPinnedAbove {
			edits.Requires = append(edits.Requires, m)
		}
	}
	if p.side.list.Go == "" {
		edits.StateGo = impliedGo
	}
	for _, r := range next.moves.replaces {
		edits.Replaces = append(edits.Replaces, plan.Replace{
			Dir:      layout.asOption(path.Dir(r.Pos.File)),
			InGoWork: isInGoWork(r),
			Old:      r.Old,
			New:      r.New,
		})
	}
	for _, m := range edits.Requires {
		switch {
		case p.mayBeOverruled(m, chosen):
			edits.MayBeOverruled = true
		case next.side.list.Usage.Of(m.Path).Use == moddiff.UseUnused:
			edits.Unused = append(edits.Unused, m)
		}
	}

	followers := p.followers(next.moves, chosen)
	for _, follower := range followers {
		edits.Followers = append(edits.Followers, follower.commandPlace())
	}
	if slices.ContainsFunc(followers, p.side.buildsFromDirectory) { // so tidying them outdates it in turn
		edits.Followers = append(edits.Followers, edits.Module)
	}
	for _, touched := range append(followers, p.side) {
		w := touched.workspace
		if w == nil {
			continue
		}
		workspace := plan.Workspace{
			Dir:      layout.asOption(w.place.Dir),
			GoRises:  goversion.IsNewer(next.side.list.Go, w.list.Go),
			Vendored: p.side.source.vendors(w.place),
		}
		edits.Workspaces = union(edits.Workspaces, []plan.Workspace{workspace})
	}
	return edits
}

// mayBeOverruled reports whether the plan of a module that p builds from its directory leads to more than m.
// If that one builds p too, its steps tidy p, which can lead to more than either plan has.
func (p *planner) mayBeOverruled(m module.Version, chosen []*modulePlan) bool {
	return slices.ContainsFunc(chosen, func(other *modulePlan) bool {
		isHigher := semver.Compare(other.found.End().Versions[m.Path], m.Version) > 0
		tidiesThis := len(other.found.Steps) > 0 && p.side.buildsMutually(other.side)
		return tidiesThis || isHigher && p.side.buildsFromDirectory(other.side)
	})
}

// followers returns the other modules whose go.mod and go.sum the moves outdate: those that
// build p from its directory, and the members of its workspace in which a replace line moves.
func (p *planner) followers(made moves, chosen []*modulePlan) (sides []side) {
	for _, other := range slices.Backward(chosen) {
		if other.side.buildsFromDirectory(p.side) {
			sides = append(sides, other.side)
		}
	}
	for _, r := range made.replaces {
		member := side{source: p.side.source, place: modfind.Place{Dir: path.Dir(r.Pos.File)}}
		isMember := func(s side) bool { return s.place == member.place }
		if isInGoWork(r) || isMember(p.side) || slices.ContainsFunc(sides, isMember) {
			continue
		}
		for _, other := range chosen {
			if isMember(other.side) {
				member = other.side
			}
		}
		sides = append(sides, member)
	}
	return sides
}

func (s side) commandPlace() plan.Place {
	return plan.Place{
		Dir:            s.source.layout().asOption(s.place.Dir),
		Vendored:       s.source.vendors(s.place),
		InWorkspace:    modfind.Nearest(s.place.Dir, "go.work", s.source.tree.FS) != "",
		NeedsWorkspace: s.needsWorkspace(),
	}
}

// needsWorkspace reports whether a module imports another member of its workspace without requiring it.
func (s side) needsWorkspace() bool {
	if s.workspace == nil || s.workspace.graph == nil {
		return false
	}
	graph := s.workspace.graph
	return slices.ContainsFunc(s.workspace.list.Members, func(member string) bool {
		_, isRequired := s.list.Lookup(member)
		isImported := len(graph.Reached[member])+len(graph.ForTests[member]) > 0
		return member != s.list.Path && isImported && !isRequired
	})
}

// vendors reports whether a module or a workspace has a vendor directory of its own.
func (s *Source) vendors(place modfind.Place) bool {
	data, err := fs.ReadFile(s.tree.FS, path.Join(place.Dir, "vendor", vendorlist.Name))
	return err == nil && vendorlist.Parse(string(data)).Workspace == place.Workspace
}
