package policy

import (
	"context"
	"maps"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// A lineBefore is what [Module.LineBefore] returned.
type lineBefore struct {
	release string
	list    *moddiff.BuildList
	err     error

	outranks bool // the rule has a higher level than "downgrade", so it repeats that one's findings
}

// loadLinesBefore fails only if ctx ends.
func (c *checker) loadLinesBefore(ctx context.Context, subjects []*subject) error {
	backport, downgrade := ruleNamed(ruleBackport), ruleNamed(ruleDowngrade)
	for _, s := range subjects {
		if s.To == nil || s.LineBefore == nil {
			continue
		}
		b := &s.before
		b.outranks = s.Config.level(backport, c.opts).outranks(s.Config.level(downgrade, c.opts))
		b.release, b.list, b.err = s.LineBefore(ctx)
		if b.list != nil && len(b.list.Missing) > 0 {
			b.err = b.list.Missing[0]
		}
	}
	return ctx.Err()
}

func (*checker) lineBeforeGaps(subjects []*subject) (gaps []gap) {
	for _, s := range subjects {
		switch err := s.before.err; {
		case err != nil:
			gaps = append(gaps, gap{reason: span.Format("cannot resolve the release of the line before: %s", brief(err.Error()))})
		case s.scopeMayHideBackport():
			gaps = append(gaps, scopeGap())
		}
	}
	return gaps
}

// scopeMayHideBackport reports whether the scope leaves out requirements that differ from those of the line before.
func (s *subject) scopeMayHideBackport() bool {
	before := s.before.list
	return before != nil && s.To.Scope == moddiff.ScopeDirect && !maps.Equal(linesOf(before, true), linesOf(s.To, true))
}

func lostBackports(s *subject) (hits []hit) {
	if s.before.list == nil {
		return nil
	}
	downgradedFrom := map[string]string{} // these are the findings of the rule "downgrade"
	for _, row := range s.Drift.Changed {
		if row.Downgrade && !s.before.outranks {
			downgradedFrom[row.Path] = row.From.Version
		}
	}
	for _, row := range moddiff.Compare(s.before.list, s.To).Changed {
		isLost := row.Downgrade && !row.Uncertain && row.Relation != moddiff.Transitive
		isReported := downgradedFrom[row.Path] == row.From.Version
		isKept := s.keep(row.Path) || s.keep(row.Required())
		if isLost && isKept && !isReported {
			hits = append(hits, s.lostBackport(row))
		}
	}
	return hits
}

// lostBackport is about a row from the release of the line before to TO.
func (s *subject) lostBackport(row *moddiff.Row) hit {
	h := rowHit(row)
	h.what = span.Format("%s is at %s, but %s has %s, so whoever upgrades from there gets a downgrade",
		span.Path(row.Path), span.Version(row.To.Version), span.Name(s.before.release), span.Version(row.From.Version))
	if fixes := s.fixedBy(row.Path); len(fixes) > 0 {
		h.advise(span.Format("The move to it is a security fix, of %s.", fixes.text()))
		h.advise(span.Words("To keep the backport, choose a higher version that has that fix."))
		return h
	}
	h.advise(span.Format("To keep the backport, %s.", s.adviseVersion(row.Required(), row.From.Version)))
	return h
}
