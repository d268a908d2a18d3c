package compare

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"sync"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/compare/internal/plan"
	"github.com/moddiff/moddiff/internal/goversion"
	"github.com/moddiff/moddiff/report"
)

// The steps of one module also move its siblings: those that build it from its directory, and the members of
// its workspace. Each module is planned by itself, so that its go.mod is right without the others. Where a
// sibling's step would bring an imported entry into it, it takes on that bump itself, and closes the entry.

// A modulePlan is the search for one module of a revision.
type modulePlan struct {
	*planner
	isNamed func(plan.Entry) bool // nil unless the plan is for some IDs

	forced plan.Forced
	found  *plan.Plan

	// dragged has, for each stage, the imported entries that the siblings' steps bring in all the same.
	dragged [plan.Stages][]plan.Entry

	unjudged error // why it is not known what they bring in
}

// searchAll plans for the modules until none has more to take on. It ends, since forced versions only rise.
func searchAll(ctx context.Context, modules []*modulePlan) error {
	for pending := modules; len(pending) > 0; {
		_, err := inOrder(ctx, pending, func(ctx context.Context, m *modulePlan) (_ *plan.Plan, err error) {
			m.found, err = plan.SearchFrom(ctx, m.project(), m.isNamed, m.forced)
			return m.found, err
		})
		if err != nil {
			return err
		}
		pending, err = followSiblings(ctx, modules)
		if err != nil {
			return err
		}
	}
	return nil
}

// followSiblings makes the steps of all modules, stage by stage. It returns those that have more to take on.
func followSiblings(ctx context.Context, modules []*modulePlan) (pending []*modulePlan, _ error) {
	for _, m := range modules {
		clear(m.dragged[:])
		m.unjudged = nil
	}
	for stage := range plan.Stages {
		joint := sync.OnceValues(func() (*Source, error) { return afterAll(ctx, modules, stage) })
		for _, m := range modules {
			bumps := m.siblingBumps(stage, modules)
			if len(bumps) == 0 {
				continue
			}
			isForced, err := m.follow(ctx, stage, joint, bumps)
			if err := unlessUnavailable(ctx, err); err != nil {
				return nil, err
			}
			m.unjudged = cmp.Or(m.unjudged, err)
			if isForced {
				pending = append(pending, m)
			}
		}
		if len(pending) > 0 { // the next stage starts from what these now find
			break
		}
	}
	return pending, nil
}

// afterAll returns the source that has the steps of all modules, up to a stage.
func afterAll(ctx context.Context, modules []*modulePlan, last plan.Stage) (source *Source, err error) {
	source = modules[0].side.source
	for stage := range last + 1 {
		for _, m := range slices.Backward(modules) {
			source, _, err = m.bumped(ctx, source, m.found.At(stage).Bumps)
			if err != nil {
				return nil, err
			}
		}
	}
	return source, nil
}

// siblingBumps returns those bumps of other modules, up to a stage, that go beyond what m selects by then.
func (m *modulePlan) siblingBumps(stage plan.Stage, modules []*modulePlan) plan.Bumps {
	own := m.found.At(stage).After
	bumps := plan.Bumps{}
	for _, other := range modules {
		if !m.side.isMovedBy(other.side) {
			continue
		}
		for earlier := range stage + 1 {
			for code, version := range other.found.At(earlier).Bumps {
				isBeyond := own.Versions[code] != "" && semver.Compare(version, own.Versions[code]) > 0
				if isBeyond && semver.Compare(version, bumps[code]) > 0 {
					bumps[code] = version
				}
			}
		}
	}
	return bumps
}

// follow judges m in the source that has the steps of all modules. It reports whether m has to be planned again.
func (m *modulePlan) follow(
	ctx context.Context, stage plan.Stage, joint func() (*Source, error), bumps plan.Bumps,
) (bool, error) {
	source, err := joint()
	if err != nil {
		return false, err
	}
	tidied, err := m.tidied(ctx, source, m.found.At(stage).Bumps)
	if err != nil {
		return false, err
	}
	state, err := m.importedState(ctx, tidied)
	if err != nil {
		return false, err
	}
	m.dragged[stage] = state.ImportedBeyond(m.found.At(stage).After)
	if !slices.ContainsFunc(m.dragged[stage], plan.Entry.IsFixable) {
		return false, nil
	}
	forced := plan.Bumps{}
	maps.Copy(forced, m.forced[stage])
	for code, version := range bumps {
		isBuilt := semver.Compare(state.Versions[code], version) >= 0 // a replace may keep it out
		if isBuilt && semver.Compare(version, forced[code]) > 0 {
			forced[code] = version
		}
	}
	isMore := !maps.Equal(forced, m.forced[stage])
	m.forced[stage] = forced
	return isMore, nil
}

// effectsOn returns what a step of m does to the other modules that their own plans do not say.
func (m *modulePlan) effectsOn(modules []*modulePlan, step plan.Step) (effects []report.SiblingEffect) {
	for _, other := range modules {
		if !other.side.isMovedBy(m.side) {
			continue
		}
		effect := report.SiblingEffect{Module: other.side.list.Path}
		own := other.found.At(step.Stage).After
		isRequirement := goversion.Compare(step.After.Go, "1.21") >= 0
		if isRequirement && other.side.buildsFromDirectory(m.side) && goversion.IsNewer(step.After.Go, own.Go) {
			effect.Go = step.After.Go
		}
		effect.Introduces = vulnsOf(other.draggedAt(step.Stage))
		if effect.Go != "" || len(effect.Introduces) > 0 {
			effects = append(effects, effect)
		}
	}
	return effects
}

// draggedAt returns what the siblings' steps of a stage bring in, and those before had not.
func (m *modulePlan) draggedAt(stage plan.Stage) []plan.Entry {
	now := plan.State{Entries: m.dragged[stage]}
	return now.ImportedBeyond(&plan.State{Entries: slices.Concat(m.dragged[:stage]...)})
}

// isMovedBy reports whether the requirements of another module of the project count for what s builds.
func (s side) isMovedBy(other side) bool {
	sharesWorkspace := s.workspace != nil && other.workspace != nil && s.workspace.place == other.workspace.place
	return s.place != other.place && (sharesWorkspace || s.buildsFromDirectory(other))
}

// buildsFromDirectory reports whether a replace gives s the code and the requirements of another module of the project.
func (s side) buildsFromDirectory(other side) bool {
	m, _ := s.list.Lookup(other.list.Path)
	isDirectory := m.Replace.Path != "" && m.Replace.Version == ""
	return isDirectory && path.Join(s.place.Dir, m.Replace.Path) == other.place.Dir
}

// dependentsFirst puts a module before those that it builds from their directories,
// whose bumps would do a part of its steps, and leave less to fix than these say.
func dependentsFirst(sides []side) []side {
	needs := map[string]int{} // a build list has all that its members' have, so a dependent counts more
	for _, s := range sides {
		for _, other := range sides {
			if s.buildsFromDirectory(other) {
				needs[s.place.Dir]++
			}
		}
	}
	return slices.SortedStableFunc(slices.Values(sides), func(a, b side) int {
		return needs[b.place.Dir] - needs[a.place.Dir]
	})
}
