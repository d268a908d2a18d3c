// Package inspecttext words what was found inside modules alike for reports and comments.
// Each function takes the one that makes a name safe in its output.
package inspecttext

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// Split returns the rows of a drift that a reviewer has to look at, the gravest first, and the
// others. The first are those that are built on a side, or may be, and the newly built ones.
// The removed row of a major move is in neither if the added one is among the first.
func Split(d *moddiff.Drift) (built, rest []*moddiff.Row) {
	isBuilt := func(row *moddiff.Row) bool {
		in := row.Inspection
		return row.Use() == moddiff.UseBuilt || row.Use() == "" || in != nil && (in.BuiltBefore || in.Packages > 0)
	}
	moves := map[string]bool{}
	for _, row := range slices.Concat(d.Rows(), d.NewlyBuilt) { // added rows come first
		switch {
		case moves[row.Path] && row.MovedTo != "":
		case isBuilt(row):
			built, moves[row.MovedFrom] = append(built, row), true
		default:
			rest = append(rest, row)
		}
	}
	slices.SortStableFunc(built, func(a, b *moddiff.Row) int { return rank(a) - rank(b) })
	return built, rest
}

func rank(row *moddiff.Row) int {
	in := row.Inspection
	return slices.Index([]bool{
		uninspected(row), in != nil && (in.LicenseChanged || in.BuiltBefore && len(in.Gains) > 0),
		in != nil && in.Packages > 0 && len(in.Changed) > 0, in != nil && len(in.Changed) > 0, true,
	}, true)
}

func uninspected(row *moddiff.Row) bool {
	return row.Inspection == nil || row.Inspection.Unavailable != ""
}

// A tally is the sum of some drifts.
type tally struct {
	rows, built, left, newly, uninspected int
	packages, added, removed              int
	licenses, gainers                     int
	programs, gains                       []string
	incomplete, replaced                  bool
}

func (t *tally) add(d *moddiff.Drift) {
	built, rest := Split(d)
	t.rows += len(built) + len(rest) - len(d.NewlyBuilt)
	t.incomplete = t.incomplete || !d.Complete()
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
	if t.uninspected > 0 {
		clauses = append(clauses, counted(t.uninspected, "module is", "modules are")+" not inspected, as a zip is unavailable")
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
	case t.replaced:
		return "No built module moves to a version with other code, but a replacement changes"
	case filesDiffer:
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

// Lines returns "+120 −40".
func Lines(added, removed int) string { return fmt.Sprintf("+%d −%d", added, removed) }

// A Fact is one thing that was found about a row: a sentence without its full stop.
type Fact struct {
	Text    string
	Notable bool
}

// Facts says what was found inside a row.
func Facts(row *moddiff.Row, name func(string) string) (facts []Fact) {
	in := row.Inspection
	if in == nil {
		return nil
	}
	if in.Unavailable != "" {
		return []Fact{{"Not inspected: " + in.Unavailable, true}}
	}
	added, removed := in.Lines()
	lines := Lines(added, removed) + " lines"
	inModule := func(path string) string {
		if below, ok := strings.CutPrefix(path, row.Required()+"/"); ok {
			path = "./" + below
		}
		return name(path)
	}
	switch n := text.Count(in.Packages, "built package"); {
	case in.Packages == 0 && !in.BuiltBefore:
	case in.Packages == 0:
		facts = append(facts, Fact{Text: fmt.Sprintf("No longer built: %s, %s", text.Count(len(in.Changed), "package"), lines)})
	case !in.BuiltBefore:
		facts = append(facts, Fact{Text: fmt.Sprintf("Newly built: %s, %s", text.Count(in.Packages, "package"), lines)})
	case len(in.Changed) == 0:
		facts = append(facts, Fact{Text: "No change in " + n})
	default:
		changed := text.Count(len(in.Changed), "package")
		facts = append(facts, Fact{Text: fmt.Sprintf("%s changed (%d built), %s: %s", changed, in.Packages, lines, some(in.Changed, 4, inModule))})
	}
	var binary []string
	for _, f := range in.Files {
		if f.Omitted == "binary" && !f.Deleted {
			binary = append(binary, f.Name)
		}
	}
	if len(binary) > 0 {
		facts = append(facts, Fact{Text: "Binary, so no lines are counted: " + some(binary, 3, name)})
	}
	switch from, to := Licenses(in.FromLicenses), Licenses(in.ToLicenses); {
	case in.LicenseChanged && from == to:
		facts = append(facts, Fact{"The licence's text changes (" + to + ")", true})
	case in.LicenseChanged:
		facts = append(facts, Fact{"The licence changes: " + from + " → " + to, true})
	case in.Packages > 0 && (!in.BuiltBefore || len(in.ToLicenses) == 0):
		facts = append(facts, Fact{"Licence: " + to, len(in.ToLicenses) == 0})
	}
	if len(in.Gains) > 0 {
		facts = append(facts, Fact{"Gains " + Gains(in.Gains, inModule), in.BuiltBefore})
	}
	return facts
}

// Licenses joins the names of a side's licences.
func Licenses(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

// Gains returns sorted gains as "exec in a, b; network in a".
func Gains(gains []moddiff.Gain, name func(string) string) string {
	var parts []string
	for len(gains) > 0 {
		capability := gains[0].Capability
		var paths []string
		for ; len(gains) > 0 && gains[0].Capability == capability; gains = gains[1:] {
			paths = append(paths, gains[0].Package)
		}
		parts = append(parts, capability+" in "+some(paths, 4, name))
	}
	return strings.Join(parts, "; ")
}

func some(items []string, most int, name func(string) string) string {
	var names []string
	for _, item := range items[:min(len(items), most)] {
		names = append(names, name(item))
	}
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(items)-most)
	}
	return strings.Join(names, ", ")
}

func set(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

func counted(n int, one, many string) string {
	if n == 1 {
		return "one " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// FileRemark returns what to say after a file's name, such as " (new, binary)", or "".
func FileRemark(f moddiff.FileDiff) string {
	var words []string
	if f.New {
		words = append(words, "new")
	} else if f.Deleted {
		words = append(words, "deleted")
	}
	if f.Omitted != "" {
		words = append(words, f.Omitted)
	}
	if len(words) == 0 {
		return ""
	}
	return " (" + strings.Join(words, ", ") + ")"
}

// Move returns a row's versions as one line of text, with where they come from if that is not plain.
func Move(row *moddiff.Row) string {
	switch {
	case row.From.Version == row.To.Version:
		return text.Version(row.To.Version) + ", as before"
	case row.MovedFrom != "":
		return text.Version(row.To.Version) + ", against " + row.MovedFrom
	}
	return text.Versions(row.From.Version, row.To.Version)
}
