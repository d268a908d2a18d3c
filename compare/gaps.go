package compare

import (
	"context"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/builds"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// weighGaps keeps absent code of the project's own from making a drift incomplete, where it cannot
// matter: the same is absent on both sides, and no dependency that it might import differs.
func weighGaps(ctx context.Context, m comparedModule) error {
	isOwn := func(missing moddiff.MissingCode) bool { return missing.Package != "" }
	if !slices.ContainsFunc(m.drift.MissingCode, isOwn) {
		return nil
	}
	from, to := builds.Of(m.from.graph), builds.Of(m.to.graph)
	if !builds.SameGaps(from, to) {
		return nil
	}
	for _, pair := range builds.Pairs(from, to) {
		if pair.Own() || !pair.MayBeBuilt() {
			continue
		}
		if same, err := pair.SameCode(ctx); !same {
			return err
		}
	}
	m.drift.MissingCode = slices.DeleteFunc(m.drift.MissingCode, isOwn)
	for _, gap := range to.Gaps {
		m.drift.Warnings = append(m.drift.Warnings, gapWarning(m.to.graph, gap))
	}
	return nil
}

// addUnreadGaps adds a gap for each thing, other than a module's code, that kept a build from being known.
func addUnreadGaps(m comparedModule) {
	add := func(module, reason string) {
		if gap := (moddiff.Gap{Module: module, Reason: reason}); !slices.Contains(m.drift.Gaps, gap) {
			m.drift.Gaps = append(m.drift.Gaps, gap)
		}
	}
	for _, s := range []side{m.from, m.to} {
		for _, reason := range s.buildGaps() {
			add("", reason)
		}
		if s.graph != nil {
			for _, missing := range s.graph.List.Missing {
				add(missing.Module.Path, "the go.mod of "+missing.Module.Path+" is unavailable")
			}
			if s.graph.Partial && len(s.graph.Gaps)+len(s.graph.Missing)+len(s.graph.List.Missing) == 0 {
				add("", "vendor/ lacks a package that is imported")
			}
		}
	}
	for _, missing := range m.drift.MissingCode {
		if missing.Package != "" {
			add("", "what "+text.Name(missing.Package)+" imports is not known")
		} else {
			add(missing.Module.Path, "the code of "+missing.Module.Path+" is unavailable")
		}
	}
}
