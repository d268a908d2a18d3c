package compare

import (
	"slices"

	"github.com/moddiff/moddiff/compare/internal/plan"
	"github.com/moddiff/moddiff/internal/goversion"
	"github.com/moddiff/moddiff/report"
)

// effectsOn returns what a step of m does to the other modules that their own plans do not say.
func (m *modulePlan) effectsOn(modules []*modulePlan, step plan.Step) (effects []report.SiblingEffect) {
	for _, other := range modules {
		if !other.side.isMovedBy(m.side) {
			continue
		}
		effect := report.SiblingEffect{Module: other.side.list.Path}
		own := other.found.At(step.Stage).After
		goLine := other.draggedGo[step.Stage]
		if goversion.IsRequirement(step.After.Go) && goversion.IsNewer(step.After.Go, goLine) {
			goLine = step.After.Go
		}
		if other.side.buildsFromDirectory(m.side) && goversion.IsNewer(goLine, own.Go) {
			effect.Go = goLine
		}
		effect.Introduces = vulnsOf(other.draggedAt(step.Stage))
		if effect.Go != "" || len(effect.Introduces) > 0 {
			effects = append(effects, effect)
		}
	}
	return effects
}

// goLineAfter returns the go line that the effects of a step leave m with, from line on.
// They come back to it if it builds the sibling from its directory.
func (m *modulePlan) goLineAfter(effects []report.SiblingEffect, modules []*modulePlan, line string) string {
	for _, effect := range effects {
		comesBack := slices.ContainsFunc(modules, func(other *modulePlan) bool {
			return other.side.list.Path == effect.Module && m.side.buildsFromDirectory(other.side)
		})
		if comesBack && goversion.IsRequirement(effect.Go) && goversion.IsNewer(effect.Go, line) {
			line = effect.Go
		}
	}
	return line
}

// draggedAt returns what the siblings' steps of a stage bring in, and those before had not.
func (m *modulePlan) draggedAt(stage plan.Stage) []plan.Entry {
	now := plan.State{Entries: m.dragged[stage]}
	return now.ImportedBeyond(&plan.State{Entries: slices.Concat(m.dragged[:stage]...)})
}

// comingBack returns what m's own step of a stage brings into it by way of the siblings, unless a step of theirs says so.
func (m *modulePlan) comingBack(stage plan.Stage, modules []*modulePlan) []plan.Entry {
	saysSo := func(other *modulePlan) bool {
		return m.side.isMovedBy(other.side) && len(other.found.At(stage).Bumps) > 0
	}
	if slices.ContainsFunc(modules, saysSo) {
		return nil
	}
	return m.draggedAt(stage)
}
