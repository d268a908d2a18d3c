package prcomment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/inspecttext"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// foldSizes are the bytes that one fold of notes, files or a diff may have: the first with which the comment fits.
var foldSizes = [...]int{52 << 10, 24 << 10, 12 << 10, 6000, 3000, 1000, 300, 0}

const shortened = "\n_The upstream notes and diffs are cut to fit the size limit of a comment._\n"

// opening returns the sentence that an inspected comment starts with.
func opening(r *report.Report) string {
	if !r.Inspected {
		return ""
	}
	return "**" + inspecttext.Sentence(r.Modules, slices.ContainsFunc(checklist(r).Findings, aboutFiles), code) + ".**\n\n"
}

// aboutFiles reports whether a finding is of code that changed without a row.
func aboutFiles(f report.Finding) bool { return f.Rule == "checksum" || f.Rule == "vendor" }

// inspectedLists has the built rows with what was found in them, and one fold of the others.
func inspectedLists(d *moddiff.Drift, links, foldedLinks report.Options, foldSize int) []*list {
	built, rest := inspecttext.Split(d)
	shown := &list{noun: nounRow, open: "**Built**\n\n"}
	for _, line := range []struct {
		name string
		moddiff.Change
	}{{"go", d.Go}, {"toolchain", d.Toolchain}} {
		if line.Changed() {
			shown.lines = append(shown.lines, "- The `"+line.name+"` line: "+code(cmp.Or(line.From, "none")+" → "+cmp.Or(line.To, "none")))
		}
	}
	for _, row := range built {
		shown.lines = append(shown.lines, builtRow(d, row, links, foldSize))
	}
	folded := &list{
		noun: nounRow, folded: true, lines: tableRows(rest, nil, foldedLinks), close: "\n</details>\n",
		open: fmt.Sprintf("<details><summary>%s not built</summary>\n\n%s", text.Count(len(rest), "module"), tableHead),
	}
	return []*list{shown, folded}
}

func builtRow(d *moddiff.Drift, row *moddiff.Row, links report.Options, foldSize int) string {
	s := "- " + code(row.Path)
	if asked := row.Required(); asked != row.Path {
		s += " in place of " + code(asked)
	}
	switch word, notable := report.DescribeChange(row); {
	case row.From.Version == row.To.Version:
		s += " stays at " + code(text.Version(row.To.Version))
	case row.MovedFrom != "":
		s += " " + versions(row, links) + ", **" + word + "**, compared with " + code(row.MovedFrom)
	case notable:
		s += " " + versions(row, links) + ", **" + word + "**"
	default:
		s += " " + versions(row, links) + ", " + word
	}
	if row.Relation != moddiff.Direct {
		s += ", indirect"
	}
	for _, c := range d.Causes {
		switch {
		case !slices.Contains(c.Rows, row):
		case !row.Concerns(c.Module):
			s += ", because of " + code(c.String())
		case c.ForcedBy != "":
			s += ", forced by " + code(c.ForcedBy)
		}
	}
	for _, fact := range inspecttext.Facts(row, code) {
		if fact.Notable {
			fact.Text = "**" + fact.Text + "**"
		}
		s += "  \n  " + fact.Text
	}
	if in := row.Inspection; in != nil && in.Packages > 0 && foldSize > 0 {
		s += "\n" + changedFiles(in.LicenseFiles, "licence file", foldSize) + upstreamNotes(in, foldSize)
		if in.BuiltBefore {
			s += changedFiles(in.Files, "built file", foldSize)
		}
	}
	return strings.TrimSuffix(s, "\n")
}

// restFacts returns what stands out inside a row that is not built, for its cell.
func restFacts(row *moddiff.Row) (s string) {
	for _, fact := range inspecttext.Facts(row, code) {
		s += ". " + fact.Text
	}
	return s
}

func upstreamNotes(in *moddiff.Inspection, size int) string {
	if in.Notes == "" {
		return ""
	}
	return fold("Upstream notes, from "+htmlCode(in.NotesFile), "text", cut(in.Notes, size))
}

// changedFiles folds the diff of some files if it is short, and else their names, the largest change first.
func changedFiles(diffs []moddiff.FileDiff, noun string, size int) string {
	if len(diffs) == 0 {
		return ""
	}
	files := text.Count(len(diffs), noun)
	var b strings.Builder
	if slices.ContainsFunc(diffs, func(f moddiff.FileDiff) bool { return f.Hunks != "" }) {
		if report.Patch(&b, diffs, report.Options{}) == nil && b.Len() <= size {
			return fold("The diff of "+files, "diff", b.String())
		}
		b.Reset()
	}
	for _, f := range slices.SortedStableFunc(slices.Values(diffs), func(a, b moddiff.FileDiff) int { return b.Added + b.Removed - a.Added - a.Removed }) {
		fmt.Fprintf(&b, "%-12s %s%s\n", inspecttext.Lines(f.Added, f.Removed), text.Name(f.Name), inspecttext.FileRemark(f))
	}
	return fold(files+"; <code>moddiff show</code> prints the diff", "text", cut(b.String(), min(size, 1500)))
}

// fold hides untrusted text within a list item.
func fold(summary, language, body string) string {
	return "  <details><summary>" + summary + "</summary>\n\n" + text.Fenced(body, language, "  ") + "\n  </details>\n"
}

// cut returns the lines of s that fit in size bytes, and says how many do not.
func cut(s string, size int) string {
	if len(s) <= size {
		return s
	}
	end := strings.LastIndexByte(s[:size], '\n') + 1
	return s[:end] + "… and " + text.Count(strings.Count(strings.TrimSuffix(s[end:], "\n"), "\n")+1, "more line")
}
