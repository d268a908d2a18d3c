package inspecttext

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// A tally is the sum of some drifts.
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

func (t *tally) add(d *moddiff.Drift) {
	built, rest := Split(d)
	t.gaps += len(d.Gaps)
	t.leftOut += d.BuiltLeftOut
	t.tags, t.otherTags = append(t.tags, d.Tags...), append(t.otherTags, d.OtherTags...)
	for _, row := range slices.Concat(built, rest) {
		if !slices.Contains(d.NewlyBuilt, row) && !slices.Contains(d.Rebuilt, row) {
			t.rows++
		}
		if row.Inspection != nil && row.Inspection.Unavailable != "" {
			t.uninspected++
		}
	}
	for _, row := range built {
		in := row.Inspection
		isBuilt := in.Packages > 0 || in.Unavailable != "" && row.To.Use == moddiff.UseBuilt
		switch {
		case slices.Contains(d.NewlyBuilt, row):
			t.newly++
		case slices.Contains(d.Rebuilt, row) && len(in.Changed) == 0:
		case slices.Contains(d.Rebuilt, row) && isBuilt:
			t.rebuilt++
		case slices.Contains(d.Rebuilt, row):
			t.dropped++
		case isBuilt:
			t.built++
			t.programs = append(t.programs, row.Programs.To...)
		case row.Use() != "" && (row.To.Version == "" || row.To.Use != ""):
			t.left++
		}
		t.addInspection(in)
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
	if in.BuiltBefore && len(in.Gains) > 0 {
		t.gainers++
		for _, g := range in.Gains {
			t.gains = append(t.gains, g.Capability)
		}
	}
}

// Sentence sums up some drifts, without a full stop. With filesDiffer, a checksum or the vendor directory is suspect.
func Sentence(drifts []*moddiff.Drift, filesDiffer bool, name func(string) string) string {
	t := tally{verdict: moddiff.BuiltCode(drifts...)}
	for _, d := range drifts {
		t.add(d)
	}
	clauses := []string{t.code(name)}
	if t.languages > 0 {
		clauses = append(clauses, counted(t.languages, "module is", "modules are")+" compiled as another version of the language")
	}
	if t.maybe > 0 {
		clauses = append(clauses, counted(t.maybe, "of the changed files", "of the changed files")+" only may be built")
	}
	if t.licenses > 0 {
		clauses = append(clauses, counted(t.licenses, "licence changes", "licences change"))
	}
	if t.gainers > 0 {
		clauses = append(clauses, counted(t.gainers, "module gains ", "modules gain ")+some(set(t.gains), 7, name))
	}
	if t.uninspected > 0 {
		clauses = append(clauses, counted(t.uninspected, "module is", "modules are")+" not inspected")
	} else if t.gaps > 0 {
		clauses = append(clauses, "more may be built than was inspected, as files are unavailable")
	}
	if t.leftOut > 0 && t.verdict == moddiff.Changed {
		clauses = append(clauses, t.filtered())
	}
	if len(t.otherTags) > 0 {
		clauses = append(clauses, t.assumption(name))
	}
	if filesDiffer {
		clauses = append(clauses, "go.sum or vendor/ does not match the published code")
	}
	return strings.Join(clauses, "; ")
}

func (t *tally) filtered() string {
	return "the filters leave out " + counted(t.leftOut, "built module that moves", "built modules that move")
}

func (t *tally) assumption(name func(string) string) string {
	assumed := "no build tags"
	if len(t.tags) > 0 {
		assumed = "the build tags " + some(set(t.tags), 7, name)
	}
	return "that is with " + assumed + ", and built code changes depending on " + some(set(t.otherTags), 7, name)
}

func (t *tally) code(name func(string) string) string {
	switch {
	case t.verdict == moddiff.Unchanged:
		return "No code that is built changes"
	case t.verdict == moddiff.Unknown && t.gaps == 0:
		return "No code that is built changes in the modules that are listed; " + t.filtered()
	case t.verdict == moddiff.Unknown && t.rows == 0:
		return "Whether code that is built changes is not known"
	case t.verdict == moddiff.Unknown && t.built == 0:
		return fmt.Sprintf("What is built of %s is not known", text.Count(t.rows, "module"))
	}
	var parts []string
	if t.rows > 0 {
		parts = append(parts, t.builtRows(name))
	}
	if t.left > 0 {
		parts = append(parts, counted(t.left, "no longer is", "no longer are"))
	}
	for _, rowless := range []struct {
		n                   int
		one, many           string // after a clause about what is built
		oneAlone, manyAlone string
	}{
		{t.newly, "now is", "now are", "is now built", "are now built"},
		{t.dropped, "no longer is", "no longer are", "is no longer built", "are no longer built"},
		{t.rebuilt, "has other built code", "have other built code", "has other built code", "have other built code"},
	} {
		switch {
		case rowless.n == 0:
		case len(parts) > 0:
			parts = append(parts, counted(rowless.n, "that kept its version "+rowless.one, "that kept their versions "+rowless.many))
		case rowless.n == 1:
			parts = append(parts, "One module that kept its version "+rowless.oneAlone)
		default:
			parts = append(parts, fmt.Sprintf("%d modules that kept their versions %s", rowless.n, rowless.manyAlone))
		}
	}
	s := strings.Join(parts, ", and ")
	if t.packages > 0 {
		s += fmt.Sprintf(": %s, %s lines", text.Count(t.packages, "package"), Lines(t.added, t.removed))
	}
	return s
}

func (t *tally) builtRows(name func(string) string) string {
	verb := "are"
	if t.built == 1 {
		verb = "is"
	}
	s := fmt.Sprintf("%d of %s %s built", t.built, text.Count(t.rows, "module"), verb)
	if programs := set(t.programs); slices.Equal(programs, []string{"."}) {
		s += " into the program"
	} else if len(programs) > 0 {
		s += " into " + some(programs, 3, name)
	}
	return s
}

func set(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

func counted(n int, one, many string) string {
	if n == 1 {
		return "one " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
