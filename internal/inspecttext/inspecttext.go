// Package inspecttext formats the results of inspections, for both reports and comments.
// Its functions take a function that escapes a name for the output format.
package inspecttext

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// Split returns the rows of a drift that a reviewer has to look at, the most severe first, and the
// others. The first are those that are built on a side, or may be, with one row for each inspection.
func Split(d *moddiff.Drift) (built, rest []*moddiff.Row) {
	shown := map[*moddiff.Inspection]bool{}
	for _, row := range d.Inspected() {
		in := row.Inspection
		mayBeBuilt := in.Unavailable != "" && (row.Use() == moddiff.UseBuilt || row.Use() == "")
		if in.BuiltBefore || in.Packages > 0 || mayBeBuilt {
			built, shown[in] = append(built, row), true
		}
	}
	for _, row := range slices.Concat(d.Rows(), d.NewlyBuilt, d.Rebuilt) {
		if !shown[row.Inspection] {
			rest = append(rest, row)
		}
	}
	slices.SortStableFunc(built, func(a, b *moddiff.Row) int {
		return cmp.Or(rank(a.Inspection)-rank(b.Inspection), cmp.Compare(a.Relation, b.Relation)) // "direct" sorts first
	})
	return built, rest
}

// rank orders inspections, the most severe first.
func rank(in *moddiff.Inspection) int {
	switch {
	case in.Unavailable != "":
		return 0
	case in.LicenseChanged || in.BuiltBefore && len(in.Gains) > 0:
		return 1
	case in.Packages > 0 && len(in.Changed) > 0:
		return 2
	case len(in.Changed) > 0:
		return 3
	}
	return 4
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
	if in.Own {
		return []Fact{{Text: "Built from a directory of the project's own"}}
	}
	facts = originFacts(row, name)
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
	if in.Language.Changed() {
		facts = append(facts, Fact{"Compiled as another language: go " + in.Language.From + " → " + in.Language.To, true})
	}
	if files := in.MayBeBuilt(); len(files) > 0 {
		facts = append(facts, Fact{Text: "May be built, as an include in " + name(in.Unfollowed) + " cannot be followed: " + some(files, 4, name)})
	}
	if len(in.OtherTags) > 0 {
		facts = append(facts, Fact{Text: "Its built code changes under other tags: " + some(in.OtherTags, 4, name)})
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

// originFacts says what was compared, where the row does not.
func originFacts(row *moddiff.Row, name func(string) string) []Fact {
	in := row.Inspection
	from, to := in.From.Published(), in.To.Published()
	describe := func(o moddiff.Origin) string {
		if o.Dir != "" {
			return "the directory " + name(o.Dir)
		}
		return name(o.Path + " " + text.Version(o.Version))
	}
	shownFrom := from == moddiff.Origin{Path: row.Path, Version: row.From.Version} || from.Path == "" || from.Path == row.MovedFrom
	shownTo := to == moddiff.Origin{Path: row.Path, Version: row.To.Version} || to.Path == ""
	switch {
	case !in.BuiltBefore && in.Packages == 0:
		return nil
	case from == to && (in.From.Vendored || in.To.Vendored) && len(in.Files) > 0 && in.BuiltBefore && in.Packages > 0:
		return []Fact{{"Its built files in vendor/ differ, although its version does not", true}}
	case !shownTo && (from == to || from.Path == ""):
		return []Fact{{Text: "Built from " + describe(to)}}
	case !shownTo:
		return []Fact{{"Now built from " + describe(to) + ", compared with " + describe(from), true}}
	case !shownFrom:
		return []Fact{{Text: "Compared with " + describe(from)}}
	}
	return nil
}

// Licenses joins the names of a side's licences.
func Licenses(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

// Gains returns sorted gains as "exec in a (run.go imports os/exec); network in a, b".
func Gains(gains []moddiff.Gain, name func(string) string) string {
	var parts []string
	for len(gains) > 0 {
		first := gains[0]
		var paths []string
		for ; len(gains) > 0 && gains[0].Capability == first.Capability; gains = gains[1:] {
			paths = append(paths, gains[0].Package)
		}
		part := first.Capability + " in " + some(paths, 4, name)
		if len(paths) == 1 && first.Import != "" {
			part += " (" + name(first.File) + " imports " + name(first.Import) + ")"
		} else if len(paths) == 1 {
			part += " (" + name(first.File) + ")"
		}
		parts = append(parts, part)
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

// FileRemark returns what to say after a file's name, such as " (new, binary)", or "".
func FileRemark(f moddiff.FileDiff) string {
	var words []string
	if f.New {
		words = append(words, "new")
	} else if f.Deleted {
		words = append(words, "deleted")
	}
	if f.MayBeBuilt {
		words = append(words, "may be built")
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
