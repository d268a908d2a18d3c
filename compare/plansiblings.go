package compare

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/compare/internal/plan"
	"github.com/moddiff/moddiff/internal/goversion"
)

// The steps of one module also move its siblings: those that build it from its directory, and the members of
// its workspace. Each module is planned by itself, so that its go.mod is right without the others. Where a
// sibling's step would bring an imported entry into it, it takes on that bump itself, and closes the entry.
// Where it would make it need a newer Go, the sibling holds that bump back for its last step.

// A modulePlan is the search for one module of a revision.
type modulePlan struct {
	*planner
	isNamed func(plan.Entry) bool // nil unless the plan is for some IDs

	demands plan.Demands
	found   *plan.Plan

	// dragged has, for each stage, the imported entries that the siblings' steps bring in all the same.
	dragged [plan.Stages][]plan.Entry

	draggedGo [plan.Stages]string // its go line after them, if they move any of its dependencies

	unjudged error // why it is not known what they bring in
}

// searchAll plans for the modules until none has more to take on. It ends, since forced versions only rise, and held ones fall.
func searchAll(ctx context.Context, modules []*modulePlan) error {
	for pending := modules; len(pending) > 0; {
		_, err := inOrder(ctx, pending, func(ctx context.Context, m *modulePlan) (_ *plan.Plan, err error) {
			m.found, err = plan.SearchUnder(ctx, m.project(), m.isNamed, m.demands)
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
		clear(m.draggedGo[:])
		m.unjudged = nil
	}
	for stage := range plan.Stages {
		joint := sync.OnceValues(func() (*Source, error) { return afterAll(ctx, modules, stage) })
		for _, m := range modules {
			if !slices.ContainsFunc(modules, func(other *modulePlan) bool { return m.mayBeChangedBy(other, stage) }) {
				continue
			}
			changed, err := m.follow(ctx, stage, joint, modules)
			if err := unlessUnavailable(ctx, err); err != nil {
				return nil, err
			}
			m.unjudged = cmp.Or(m.unjudged, err)
			pending = union(pending, changed)
		}
		if len(pending) > 0 { // the next stage starts from what these now find
			break
		}
	}
	return pending, nil
}

// afterAll returns the source that has the steps of all modules up to a stage, made in the order of their plans.
func afterAll(ctx context.Context, modules []*modulePlan, last plan.Stage) (source *Source, err error) {
	source = modules[0].side.source
	for stage := range last + 1 {
		for _, m := range modules {
			source, err = m.afterStep(ctx, source, stage, modules)
			if err != nil {
				return nil, err
			}
		}
	}
	return source, nil
}

// afterStep returns source with the step of a stage. What tidying then lists counts for the siblings too.
func (m *modulePlan) afterStep(ctx context.Context, source *Source, stage plan.Stage, modules []*modulePlan) (*Source, error) {
	bumps := m.found.At(stage).Bumps
	if len(bumps) == 0 {
		return source, nil
	}
	source, _, err := m.bumped(ctx, source, bumps)
	if err != nil {
		return nil, err
	}
	tidied, err := m.tidied(ctx, source, bumps)
	if err != nil {
		return nil, err
	}
	// The step also tidies those that build m. That comes back to m if it builds them.
	for _, other := range modules {
		if !m.side.buildsMutually(other.side) {
			continue
		}
		source, err = m.engine.settle(ctx, tidied.source, other.side.place, m.opts)
		if err != nil {
			return nil, err
		}
		tidied, err = other.tidied(ctx, source, nil)
		if err != nil {
			return nil, err
		}
	}
	return tidied.source, nil
}

// hasStep reports whether m has a step, up to a stage.
func (m *modulePlan) hasStep(last plan.Stage) bool {
	return slices.ContainsFunc(m.found.Steps, func(step plan.Step) bool { return step.Stage <= last })
}

// mayBeChangedBy reports whether, for another module's sake, m may select other versions by a stage than its plan has.
func (m *modulePlan) mayBeChangedBy(other *modulePlan, stage plan.Stage) bool {
	comesBack := m.hasStep(stage) && m.side.buildsMutually(other.side)
	return comesBack || m.isRaisedBy(other, stage) || m.mayBeLoweredBy(other, stage)
}

// isRaisedBy reports whether another module's steps, up to a stage, move anything beyond what m selects by then.
// Their bumps alone do not tell: a lower version than m's may require more than m's does.
func (m *modulePlan) isRaisedBy(other *modulePlan, stage plan.Stage) bool {
	if !m.side.isMovedBy(other.side) {
		return false
	}
	own := m.found.At(stage).After
	for earlier := range stage + 1 {
		for code, version := range other.found.At(earlier).After.Versions {
			isMoved := version != other.found.Start.Versions[code]
			if isMoved && own.Versions[code] != "" && semver.Compare(version, own.Versions[code]) > 0 {
				return true
			}
		}
	}
	return false
}

// mayBeLoweredBy reports whether another member of m's workspace has a step, up to a stage. While it requires less
// of a module than is selected, the go command reads more of the graph. Once it catches up, versions can fall.
func (m *modulePlan) mayBeLoweredBy(other *modulePlan, stage plan.Stage) bool {
	return m != other && m.side.sharesWorkspace(other.side) && other.hasStep(stage)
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

// follow judges m in the source that has the steps of all modules. It returns those that have to be planned again.
func (m *modulePlan) follow(
	ctx context.Context, stage plan.Stage, joint func() (*Source, error), modules []*modulePlan,
) ([]*modulePlan, error) {
	source, err := joint()
	if err != nil {
		return nil, err
	}
	source, err = m.engine.settle(ctx, source, m.side.place, m.opts)
	if err != nil {
		return nil, err
	}
	own := m.found.At(stage)
	tidied, err := m.tidied(ctx, source, own.Bumps)
	if err != nil {
		return nil, err
	}
	state, err := m.importedState(ctx, tidied)
	if err != nil {
		return nil, err
	}
	m.dragged[stage] = state.ImportedBeyond(own.After)
	raised := tidied.usedAbove(own.After.Versions)

	// Only a module that builds another from its directory is tidied in that one's step.
	suppliers := slices.DeleteFunc(slices.Clone(modules), func(other *modulePlan) bool {
		return !m.side.buildsFromDirectory(other.side)
	})
	if len(suppliers) > 0 {
		m.draggedGo[stage] = state.Go
	}
	if stage == plan.KeepingLanguage && goversion.RaisesLanguage(own.After.Go, m.draggedGo[stage]) {
		return m.holdBack(ctx, suppliers, raised)
	}
	explainsGo := func(other *modulePlan) bool {
		return !goversion.IsNewer(m.draggedGo[stage], other.found.At(stage).After.Go)
	}
	isGoExplained := explainsGo(m) || slices.ContainsFunc(suppliers, explainsGo)
	if isGoExplained && !slices.ContainsFunc(m.dragged[stage], plan.Entry.IsFixable) {
		return nil, nil
	}

	// The siblings' own bumps are mostly enough, and are fewer than all that they raise.
	named := maps.Clone(raised)
	bumps := m.siblingBumps(stage, modules)
	maps.DeleteFunc(named, func(code, _ string) bool { return bumps[code] == "" })
	if m.keepFixes(stage) || m.force(stage, named) || m.force(stage, raised) {
		return []*modulePlan{m}, nil
	}
	return nil, nil
}

// keepFixes has a stage's step require the fixes that the siblings' steps would take back. It reports whether any is new.
func (m *modulePlan) keepFixes(stage plan.Stage) (isNew bool) {
	own := m.found.At(stage).After.Versions
	for _, e := range m.dragged[stage] {
		falls := semver.Compare(e.Version, own[e.Module]) < 0
		if !falls || !e.IsFixable() || m.demands.Kept[e.Module] {
			continue
		}
		if m.demands.Kept == nil {
			m.demands.Kept = map[string]bool{}
		}
		m.demands.Kept[e.Module] = true
		m.force(stage, plan.Bumps{e.Module: own[e.Module]})
		isNew = true
	}
	return isNew
}

// usedAbove returns the code that provides packages to s, where that has a higher version than in versions.
func (s side) usedAbove(versions map[string]string) plan.Bumps {
	raised := plan.Bumps{}
	built := s.asBuilt()
	for _, m := range built.list.Modules {
		code := codeOf(m)
		isHigher := versions[code.Path] != "" && semver.Compare(code.Version, versions[code.Path]) > 0
		if isHigher && built.usesModule(m.Path) {
			raised[code.Path] = code.Version
		}
	}
	return raised
}

// force makes bumps a part of a stage's step, and reports whether any is new.
func (m *modulePlan) force(stage plan.Stage, bumps plan.Bumps) (isNew bool) {
	forced := plan.Bumps{}
	maps.Copy(forced, m.demands.Forced[stage])
	for code, version := range bumps {
		if semver.Compare(version, forced[code]) > 0 {
			forced[code] = version
			isNew = true
		}
	}
	m.demands.Forced[stage] = forced
	return isNew
}

// holdBack keeps those of the raised versions that make m need a newer Go out of
// the suppliers' first steps. It returns the suppliers to which that is new.
func (m *modulePlan) holdBack(ctx context.Context, suppliers []*modulePlan, raised plan.Bumps) ([]*modulePlan, error) {
	var changed []*modulePlan
	own := m.found.At(plan.KeepingLanguage)
	for _, code := range raised.Sorted() {
		trial := plan.Bumps{}
		maps.Copy(trial, own.Bumps)
		trial[code.Path] = code.Version
		state, err := m.loaded(ctx, trial)
		if err != nil {
			return nil, err
		}
		if !goversion.RaisesLanguage(own.After.Go, state.Go) {
			continue
		}
		for _, other := range suppliers {
			if other.hold(code.Path, plan.Hold{Version: code.Version, Go: state.Go}) {
				changed = union(changed, []*modulePlan{other})
			}
		}
	}
	return changed, nil
}

// hold reports whether that holds back more than before.
func (m *modulePlan) hold(code string, hold plan.Hold) bool {
	before, isHeld := m.demands.Held[code]
	if isHeld && semver.Compare(before.Version, hold.Version) <= 0 {
		return false
	}
	if m.demands.Held == nil {
		m.demands.Held = map[string]plan.Hold{}
	}
	m.demands.Held[code] = hold
	return true
}
