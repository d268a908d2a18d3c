package report

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// A Release is one entry of a history.
type Release struct {
	Tag    string
	Date   time.Time
	Report *Report // against the previous release; nil if there is nothing to compare
	Note   string  // why there is no Report, or what is odd about it
}

// HistoryJSON writes an array with the [JSON] document of each release that has a report.
func HistoryJSON(w io.Writer, releases []Release, opts Options) error {
	docs := []jsonReport{}
	for _, rel := range releases {
		if rel.Report != nil {
			docs = append(docs, newJSONReport(rel.Report, opts))
		}
	}
	return writeJSON(w, opts, docs)
}

// HistoryMarkdown writes each release's [Markdown] section under a heading one level higher.
func HistoryMarkdown(w io.Writer, releases []Release, opts Options) error {
	m := markdown{opts: opts}
	level := max(cmp.Or(opts.HeaderLevel, 2), 2)
	for _, rel := range releases {
		tag := rel.Tag
		if strings.ContainsFunc(tag, func(r rune) bool { return r > '~' || strings.ContainsRune("@#<>&!`|$()", r) }) {
			tag = text.Code(tag) // git allows these in a directory's part of a tag
		}
		m.heading(level-1, tag)
		if rel.Note != "" {
			m.line("\n_This release has ", rel.Note, "._")
		}
		if rel.Report != nil {
			m.report(rel.Report, level)
		}
	}
	_, err := m.WriteTo(w)
	return err
}

// HistoryTable writes a line for each release, with its counts and a bar.
// In a narrow terminal it leaves out the previous release.
func HistoryTable(w io.Writer, releases []Release, opts Options) error {
	most, longestTag, imports := 1, 0, false
	for _, rel := range releases {
		counts, _ := rel.totals()
		most, longestTag = max(most, counts[0]+counts[1]+counts[2]), max(longestTag, len(rel.Tag))
		imports = imports || rel.Report != nil && rel.Report.Imports
	}
	const since, built = 2, 6 // columns
	withoutTags := 56         // the width of those that hold no tag
	if imports {
		withoutTags += len("BUILT") + gap
	}
	g := grid{opts: opts}
	row := func(cells ...string) {
		if !imports {
			cells = slices.Delete(cells, built, built+1)
		}
		if opts.Width > 0 && withoutTags+2*longestTag > opts.Width {
			cells = slices.Delete(cells, since, since+1)
		}
		g.row(cells...)
	}
	row(each([]string{"RELEASE", "DATE", "SINCE", "ADDED", "CHANGED", "REMOVED", "BUILT", ""}, func(s string) string { return opts.paint(faint, s) })...)
	for _, rel := range releases {
		row(rel.cells(most, opts)...)
		if _, vulns := rel.totals(); len(rel.modules()) > 0 && rel.Report.VulnsChecked {
			g.line("  vulnerabilities: " + vulnTotals(vulns))
		}
	}
	return g.writeTo(w)
}

// cells returns the release's line. Its bar is full at most rows.
func (rel Release) cells(most int, opts Options) []string {
	const barWidth = 12
	date, since, note := "-", "-", rel.Note
	if !rel.Date.IsZero() {
		date = rel.Date.UTC().Format(time.DateOnly)
	}
	if r := rel.Report; r != nil {
		since = cmp.Or(text.Line(r.From.Name), since)
		if !r.Complete() {
			note = opts.paint(alarm, "INCOMPLETE")
		}
	}
	cells := []string{text.Line(rel.Tag), date, since}
	if len(rel.modules()) == 0 {
		return append(cells, "-", "-", "-", "-", note)
	}
	counts, _ := rel.totals()
	bar := ""
	for i, st := range []style{green, yellow, red} {
		cells = append(cells, strconv.Itoa(counts[i]))
		bar += opts.paint(st, strings.Repeat("+~-"[i:i+1], (counts[i]*barWidth+most-1)/most))
	}
	built := 0
	for _, d := range rel.modules() {
		built += len(withUse(d.Rows(), moddiff.UseBuilt))
	}
	return append(cells, strconv.Itoa(built), strings.TrimSpace(bar+" "+note))
}

// totals returns the numbers of added, changed and removed rows, and the vulnerabilities.
func (rel Release) totals() (counts [3]int, vulns []moddiff.Vuln) {
	for _, d := range rel.modules() {
		counts = [3]int{counts[0] + len(d.Added), counts[1] + len(d.Changed), counts[2] + len(d.Removed)}
		vulns = append(vulns, d.Vulns...)
	}
	return counts, vulns
}

func (rel Release) modules() []*moddiff.Drift {
	if rel.Report == nil {
		return nil
	}
	return rel.Report.Modules
}
