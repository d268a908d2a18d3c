package policy

import (
	"maps"
	"slices"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/compare/internal/inspect/sums"
	"github.com/moddiff/moddiff/compare/internal/inspect/vendored"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/goversion"
	"github.com/moddiff/moddiff/moddiff"
)

// A filter or a scope narrows what is reported. It must not earn a rule its tick.

// leftOutGaps says if the filters or the scope keep from a rule something that it is about.
func (c *checker) leftOutGaps(r rule, subjects []*subject) (gaps []gap) {
	isFiltered := func(s *subject) bool { return c.filtersHide(r, s) }
	if slices.ContainsFunc(subjects, isFiltered) {
		gaps = append(gaps, gap{reason: span.Words("a filter leaves out a module that it is about"), byChoice: true})
	}
	if r.readsAllMoves && slices.ContainsFunc(subjects, (*subject).scopeMayHideMove) {
		gaps = append(gaps, scopeGap())
	}
	return gaps
}

func scopeGap() gap {
	return gap{reason: span.Words("the scope leaves out modules that may have moved"), byChoice: true}
}

// filtersHide reports whether a rule would find more without the filters, or would have more to
// look up. It looks nothing up itself: a module may be excluded so that no server hears of it.
func (c *checker) filtersHide(r rule, s *subject) bool {
	if s.Unfiltered == nil {
		return false
	}
	whole := *s
	whole.Drift = s.Unfiltered
	whole.keep = keepAll
	switch {
	case r.needs == needsInspection: // the drift counts what is left out
		return false
	case r.skipsAny != nil:
		return r.skipsAny(c, s, &whole)
	case r.asks != nil:
		return len(r.asks(&whole)) > len(r.asks(s))
	}
	return len(r.find(&whole)) > len(r.find(s))
}

func keepAll(string) bool { return true }

func (*checker) skipsArrival(s, whole *subject) bool {
	return len(whole.arrivals()) > len(s.arrivals())
}

func (*checker) skipsVendored(s, _ *subject) bool { return s.vendor.LeftOut }

func (c *checker) skipsRequirement(s, whole *subject) bool {
	if s.To == nil {
		return false
	}
	for _, m := range c.answersFor(whole) {
		if !s.keep(m.Path) && (m.Replace.Version == "" || !s.keep(m.Replace.Path)) {
			return true
		}
	}
	return false
}

// scopeMayHideMove reports whether a module that is outside the scope, and may be built, may have moved.
func (s *subject) scopeMayHideMove() bool {
	if !s.onBothSides() || hasGraph(s.To) {
		return false
	}
	listsAllProviders := goversion.PrunesGraph(s.From.Go) && goversion.PrunesGraph(s.To.Go)
	if !listsAllProviders {
		return !maps.Equal(linesOf(s.From, false), linesOf(s.To, false))
	}
	return s.To.Scope == moddiff.ScopeDirect && !maps.Equal(linesOf(s.From, true), linesOf(s.To, true))
}

// scopeMayHideChange is like scopeMayHideMove, for any change of any module.
func (s *subject) scopeMayHideChange() bool {
	if !s.onBothSides() || s.To.Scope == moddiff.ScopeAll {
		return false
	}
	isUnlistedDirectory := func(r moddiff.Replacement) bool {
		_, isListed := s.requires[r.Old.Path]
		return r.New.Version == "" && !isListed
	}
	mayBuildUnlisted := !hasGraph(s.To) && !goversion.PrunesGraph(s.To.Go)
	if mayBuildUnlisted && slices.ContainsFunc(s.To.Replaces, isUnlistedDirectory) {
		return true
	}
	return !isProgram(s.From) && !isProgram(s.To) && !maps.Equal(linesOf(s.From, false), linesOf(s.To, false))
}

// linesOf returns a list's requirements and replacements, each as its left and its right side.
func linesOf(l *moddiff.BuildList, indirectOnly bool) map[[2]module.Version]bool {
	lines := map[[2]module.Version]bool{}
	isDirect := map[string]bool{}
	for _, r := range l.Requires {
		if indirectOnly && !r.Indirect {
			isDirect[r.Path] = true
			continue
		}
		lines[[2]module.Version{{Path: r.Path, Version: r.Version}}] = true
	}
	for _, r := range l.Replaces {
		if !isDirect[r.Old.Path] {
			lines[[2]module.Version{r.Old, r.New}] = true
		}
	}
	return lines
}

// leavesOut is [report.Checklist.LeavesOut] for one subject, whose rules have run.
func (s *subject) leavesOut() bool {
	isHidden := func(c sums.Change) bool { return !s.keep(c.Module.Path) }
	isBuilt := func(skipped vendored.Skipped) bool { return !skipped.Unused && skipped.Foreign == "" }
	switch {
	case s.Unfiltered != nil && s.Unfiltered.HasNews() && !s.Drift.HasNews():
		return true
	case s.Drift.BuiltLeftOut > 0 || s.scopeMayHideChange():
		return true
	}
	return slices.ContainsFunc(s.changedSums, isHidden) || s.vendor.LeftOut || slices.ContainsFunc(s.vendor.Skipped, isBuilt)
}
