package report

import (
	"cmp"
	"slices"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// splitBuilt returns the rows of a drift that a reviewer has to look at, the most severe first, and the
// others. The first are those that are built on a side, or may be, with one row for each inspection.
func splitBuilt(d *moddiff.Drift) (built, rest []*moddiff.Row) {
	isBuilt := map[*moddiff.Inspection]bool{}
	for _, row := range d.Inspected() {
		in := row.Inspection
		mayBeBuilt := in.Unavailable != "" && (row.Use() == moddiff.UseBuilt || row.Use() == "")
		if in.BuiltBefore || in.Packages > 0 || mayBeBuilt {
			built = append(built, row)
			isBuilt[in] = true
		}
	}
	slices.SortStableFunc(built, func(a, b *moddiff.Row) int {
		return cmp.Or(cmp.Compare(rankOf(a.Inspection), rankOf(b.Inspection)), compareRelations(a, b))
	})
	all := slices.Concat(d.Rows(), d.NewlyBuilt, d.Rebuilt)
	return built, keepRows(all, func(row *moddiff.Row) bool { return !isBuilt[row.Inspection] })
}

// compareRelations puts the nearer row first. The relations' names happen to sort from direct to transitive.
func compareRelations(a, b *moddiff.Row) int { return cmp.Compare(a.Relation, b.Relation) }

// A rank orders inspections, the most severe first.
type rank int

const (
	rankUnknown rank = iota
	rankAlarm
	rankChanged
	rankNoLongerBuilt
	rankSame
)

func rankOf(in *moddiff.Inspection) rank {
	switch {
	case in.Unavailable != "":
		return rankUnknown
	case in.LicenseChanged || hasGained(in):
		return rankAlarm
	case len(in.Changed) == 0:
		return rankSame
	case in.Packages == 0:
		return rankNoLongerBuilt
	}
	return rankChanged
}

// hasGained reports whether a module that was built already can do more than before.
func hasGained(in *moddiff.Inspection) bool { return in.BuiltBefore && len(in.Gains) > 0 }

// A tally is the sum of the inspections of some drifts.
type tally struct {
	verdict moddiff.Verdict

	rows, built, left          int // of the modules that have rows
	newly, rebuilt, dropped    int // of those that have none
	packages, added, removed   int
	licenses, gainers          int
	languages, maybe           int
	uninspected, gaps, leftOut int

	programs, gains, tags, otherTags []string
}

func tallyOf(drifts ...*moddiff.Drift) *tally {
	t := &tally{verdict: moddiff.BuiltCode(drifts...)}
	for _, d := range drifts {
		t.addDrift(d)
	}
	return t
}

func (t *tally) addDrift(d *moddiff.Drift) {
	t.gaps += len(d.Gaps)
	t.leftOut += d.BuiltLeftOut
	t.tags = append(t.tags, d.Tags...)
	t.otherTags = append(t.otherTags, d.OtherTags...)
	built, rest := splitBuilt(d)
	for _, row := range slices.Concat(built, rest) {
		if !slices.Contains(d.NewlyBuilt, row) && !slices.Contains(d.Rebuilt, row) {
			t.rows++
		}
		if row.Inspection != nil && row.Inspection.Unavailable != "" {
			t.uninspected++
		}
	}
	for _, row := range built {
		t.addBuiltRow(d, row)
		t.addInspection(row.Inspection)
	}
}

func (t *tally) addBuiltRow(d *moddiff.Drift, row *moddiff.Row) {
	in := row.Inspection
	isBuilt := in.Packages > 0 || in.Unavailable != "" && row.To.Use == moddiff.UseBuilt
	isRebuilt := slices.Contains(d.Rebuilt, row)
	useIsKnown := row.Use() != "" && (row.To.Version == "" || row.To.Use != "")
	switch {
	case slices.Contains(d.NewlyBuilt, row):
		t.newly++
	case isRebuilt && len(in.Changed) == 0: // only its licence differs, or it was not inspected
	case isRebuilt && isBuilt:
		t.rebuilt++
	case isRebuilt:
		t.dropped++
	case isBuilt:
		t.built++
		t.programs = append(t.programs, row.Programs.To...)
	case useIsKnown:
		t.left++
	}
}

func (t *tally) addInspection(in *moddiff.Inspection) {
	added, removed := in.Lines()
	t.packages += len(in.Changed)
	t.added += added
	t.removed += removed
	t.maybe += len(in.MayBeBuilt())
	if in.Language.Changed() {
		t.languages++
	}
	if in.LicenseChanged {
		t.licenses++
	}
	if hasGained(in) {
		t.gainers++
		for _, g := range in.Gains {
			t.gains = append(t.gains, g.Capability)
		}
	}
}

func sortedSet(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

// howMany returns "one " and the singular, or n and the plural. It is empty if n is 0.
func howMany(n int, singular, plural span.Text) span.Text {
	switch n {
	case 0:
		return span.Text{}
	case 1:
		return span.Format("one %s", singular)
	}
	return span.Join(" ", span.Int(n), plural)
}
