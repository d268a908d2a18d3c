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
	rows, built, left, newly, uninspected int
	packages, added, removed              int
	licenses, gainers, toDirs, leftOut    int
	programs, gains                       []string
	incomplete, replaced                  bool
}

func (t *tally) add(d *moddiff.Drift) {
	built, rest := Split(d)
	t.rows += len(built) + len(rest) - len(d.NewlyBuilt)
	t.incomplete, t.leftOut = t.incomplete || !d.Complete(), t.leftOut+d.BuiltLeftOut
	t.replaced = t.replaced || slices.ContainsFunc(d.Warnings, func(w moddiff.Warning) bool { // by a directory, which has no row
		return w.Code == moddiff.WarnReplace && !slices.ContainsFunc(d.Rows(), func(row *moddiff.Row) bool { return row.Concerns(w.Module) })
	})
	for _, row := range rest {
		if row.Inspection != nil && uninspected(row) {
			t.uninspected++
		}
	}
	for _, row := range built {
		switch {
		case row.Inspection != nil && row.Inspection.ToDir != "":
			t.toDirs++
			continue
		case slices.Contains(d.NewlyBuilt, row):
			t.newly++
		case row.To.Use == moddiff.UseBuilt:
			t.built++
			t.programs = append(t.programs, row.Programs.To...)
		case row.Use() != "" && (row.To.Version == "" || row.To.Use != ""):
			t.left++
		}
		if uninspected(row) {
			t.uninspected, t.incomplete = t.uninspected+1, true
			continue
		}
		in := row.Inspection
		added, removed := in.Lines()
		t.packages, t.added, t.removed = t.packages+len(in.Changed), t.added+added, t.removed+removed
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
}

// Sentence sums up some drifts, without a full stop. With filesDiffer, a checksum or the vendor directory is suspect.
func Sentence(drifts []*moddiff.Drift, filesDiffer bool, name func(string) string) string {
	var t tally
	for _, d := range drifts {
		t.add(d)
	}
	clauses := []string{t.code(filesDiffer, name)}
	if t.licenses > 0 {
		clauses = append(clauses, counted(t.licenses, "licence changes", "licences change"))
	}
	if t.gainers > 0 {
		clauses = append(clauses, counted(t.gainers, "module gains ", "modules gain ")+some(set(t.gains), 7, name))
	}
	if t.toDirs > 0 {
		clauses = append(clauses, counted(t.toDirs, "module is", "modules are")+" now built from a directory, which is not inspected")
	}
	if t.uninspected > 0 {
		clauses = append(clauses, counted(t.uninspected, "module is", "modules are")+" not inspected")
	} else if t.incomplete {
		clauses = append(clauses, "the rest is not inspected, as files are unavailable")
	}
	if filesDiffer {
		clauses = append(clauses, "go.sum or vendor/ does not match the published code")
	}
	return strings.Join(clauses, "; ")
}

func (t *tally) code(filesDiffer bool, name func(string) string) string {
	switch {
	case t.packages > 0 || t.incomplete:
	case t.leftOut > 0:
		return "No code that is built changes in the modules that are listed; the filters leave out " + counted(t.leftOut, "built module that moves", "built modules that move")
	case t.replaced:
		return "No built module moves to a version with other code, but a replacement changes"
	case filesDiffer || t.toDirs > 0:
		return "No built module moves to a version with other code"
	default:
		return "No code that is built changes"
	}
	verb := "are"
	if t.built == 1 {
		verb = "is"
	}
	s := fmt.Sprintf("%d of %s %s built", t.built, text.Count(t.rows, "module"), verb)
	if t.incomplete && t.built == 0 {
		s = fmt.Sprintf("What is built of %s is not known", text.Count(t.rows, "module"))
	}
	if programs := set(t.programs); slices.Equal(programs, []string{"."}) {
		s += " into the program"
	} else if len(programs) > 0 {
		s += " into " + some(programs, 3, name)
	}
	if t.left > 0 {
		s += ", and " + counted(t.left, "no longer is", "no longer are")
	}
	if t.newly > 0 {
		s += ", and " + counted(t.newly, "that kept its version now is", "that kept their versions now are")
	}
	if t.packages > 0 {
		s += fmt.Sprintf(": %s, %s lines", text.Count(t.packages, "package"), Lines(t.added, t.removed))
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
