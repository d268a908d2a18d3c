package policy

import (
	"cmp"
	"slices"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/phrase"
	"github.com/moddiff/moddiff/moddiff"
)

// builtAtTo returns a row for each inspection of a module that is built at TO.
func (s *subject) builtAtTo() []*moddiff.Row {
	return slices.DeleteFunc(s.Drift.Inspected(), func(row *moddiff.Row) bool { return row.Inspection.Packages == 0 })
}

// movedHit says something of what a row builds at TO. An allowance may also name what that takes the place of.
func movedHit(row *moddiff.Row, predicate span.Text) hit {
	in := row.Inspection
	h := rowHit(row)
	h.module = in.To.Path
	h.version = cmp.Or(in.To.Version, h.version)
	h.aliases = []string{in.From.Path}
	h.what = span.Join(" ", span.Foreign(in.To.Published().String()), predicate)
	return h
}

// fixedByInspected returns the entries that the move of an inspected row fixes.
func (s *subject) fixedByInspected(row *moddiff.Row) fixes {
	return s.fixedBy(row.Path, row.Inspection.From.Path, row.Inspection.To.Path)
}

func gainedCapabilities(s *subject) (hits []hit) {
	for _, row := range s.builtAtTo() {
		in := row.Inspection
		gains := in.NotableGains()
		if !in.BuiltBefore || len(gains) == 0 {
			continue
		}
		h := movedHit(row, span.Format("gains %s", phrase.Gains(gains, span.File)))
		h.advise(s.fixedByInspected(row).sentence(), span.Format("See what for with moddiff show %s.", span.Path(in.To.Path)))
		hits = append(hits, h)
	}
	return hits
}

// inspectionGaps says what keeps the inspections from covering all that is built.
func (*checker) inspectionGaps(subjects []*subject) (gaps []gap) {
	for _, s := range subjects {
		for _, g := range s.Drift.Gaps {
			gaps = append(gaps, gap{reason: span.Foreign(g.Reason)})
		}
		if n := s.Drift.BuiltLeftOut; n > 0 {
			reason := span.Format("a filter or the scope leaves out %s whose build differs", span.Count(n, "module"))
			gaps = append(gaps, gap{reason: reason, byChoice: true})
		}
	}
	return gaps
}
