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
	rankRemovesNames
	rankChanged
	rankNoLongerBuilt
	rankComments
	rankSame
)

func rankOf(in *moddiff.Inspection) rank {
	switch {
	case in.Unavailable != "":
		return rankUnknown
	case in.LicenseChanged || hasGained(in):
		return rankAlarm
	case len(in.RemovedNames) > 0:
		return rankRemovesNames
	case len(in.Changed) == 0:
		return rankSame
	case in.Packages == 0:
		return rankNoLongerBuilt
	case in.CommentsOnly:
		return rankComments
	}
	return rankChanged
}

// hasGained reports whether a module that was built already can do more than before.
func hasGained(in *moddiff.Inspection) bool { return in.BuiltBefore && len(in.NotableGains()) > 0 }

// A tally is the sum of the inspections of some drifts.
type tally struct {
	verdict moddiff.Verdict

	rows, built, left    int // of the modules that have rows
	sameCode             int // of the built ones
	rowless              map[rowless]int
	packages             int
	lines                lineCounts
	licenses, gainers    int
	removers             int // of exported names
	languages, maybe     int
	uninspected, leftOut int
	languageMatters      bool // for one of those that change theirs

	programs               []span.Text
	gains, tags, otherTags []string
	gaps                   []string // their reasons
}

// A rowless is a kind of module that has no row, and whose built code differs.
type rowless struct {
	standing standing
	fate     fate
}

// A standing is what became of a module's version. It can move without a row in another member of a workspace, say.
type standing int

const (
	keptVersion standing = iota
	isNew
	isRemoved
	moved
	standings
)

func standingOf(row *moddiff.Row) standing {
	switch {
	case row.From.Version == row.To.Version:
		return keptVersion
	case row.From.Version == "":
		return isNew
	case row.To.Version == "":
		return isRemoved
	}
	return moved
}

// A fate is what became of a module's built code.
type fate int

const (
	nowBuilt fate = iota
	noLongerBuilt
	otherCode
	fates
)

func tallyOf(drifts ...*moddiff.Drift) *tally {
	t := &tally{verdict: moddiff.BuiltCode(drifts...), rowless: map[rowless]int{}}
	t.lines.commentsOnly = moddiff.OnlyCommentsChange(drifts...)
	for _, d := range drifts {
		t.addDrift(d)
	}
	return t
}

func (t *tally) addDrift(d *moddiff.Drift) {
	for _, gap := range d.Gaps {
		t.gaps = append(t.gaps, gap.Reason)
	}
	t.leftOut += d.BuiltLeftOut
	t.tags = append(t.tags, d.Tags...)
	t.otherTags = append(t.otherTags, d.OtherTags...)
	t.rows += len(d.Rows())
	built, rest := splitBuilt(d)
	for _, row := range slices.Concat(built, rest) {
		if row.Inspection != nil && row.Inspection.Unavailable != "" {
			t.uninspected++
		}
	}
	var programs []string
	for _, row := range built {
		t.addInspection(row.Inspection)
		switch {
		case slices.Contains(d.NewlyBuilt, row):
			t.rowless[rowless{standingOf(row), nowBuilt}]++
		case slices.Contains(d.Rebuilt, row):
			t.addRebuilt(row)
		case isBuiltNow(row):
			t.built++
			if in := row.Inspection; in.Unavailable == "" && len(in.Changed) == 0 {
				t.sameCode++
			}
			programs = append(programs, row.Programs.To...)
		case useIsKnown(row):
			t.left++
		}
	}
	t.programs = append(t.programs, programNames(d, programs)...)
	t.left += len(keepRows(d.Rows(), func(row *moddiff.Row) bool { return gaveWay(row, built) }))
}

// gaveWay reports whether a row was built, and is inspected as a part of another of the built ones.
func gaveWay(row *moddiff.Row, built []*moddiff.Row) bool {
	isHeir := func(other *moddiff.Row) bool { return other != row && other.Inspection == row.Inspection }
	return row.From.Use == moddiff.UseBuilt && row.To.Version == "" && slices.ContainsFunc(built, isHeir)
}

func isBuiltNow(row *moddiff.Row) bool {
	return row.Inspection.Packages > 0 || row.Inspection.Unavailable != "" && row.To.Use == moddiff.UseBuilt
}

func useIsKnown(row *moddiff.Row) bool {
	return row.Use() != "" && (row.To.Version == "" || row.To.Use != "")
}

func (t *tally) addRebuilt(row *moddiff.Row) {
	switch {
	case len(row.Inspection.Changed) == 0: // only its licence differs, or it was not inspected
	case isBuiltNow(row):
		t.rowless[rowless{standingOf(row), otherCode}]++
	default:
		t.rowless[rowless{standingOf(row), noLongerBuilt}]++
	}
}

func (t *tally) addInspection(in *moddiff.Inspection) {
	t.packages += len(in.Changed)
	t.lines.add(in)
	t.maybe += len(in.MayBeBuilt())
	if in.Language.Changed() {
		t.languages++
	}
	if in.LanguageMatters() {
		t.languageMatters = true
	}
	if in.LicenseChanged {
		t.licenses++
	}
	if len(in.RemovedNames) > 0 {
		t.removers++
	}
	if hasGained(in) {
		t.gainers++
		for _, g := range in.NotableGains() {
			t.gains = append(t.gains, g.Capability)
		}
	}
}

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
