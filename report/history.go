package report

import (
	"cmp"
	"io"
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
	return writeJSON(w, docs)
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
func HistoryTable(w io.Writer, releases []Release, opts Options) error {
	const barWidth = 16
	counts := make([][3]int, len(releases))
	most := 1
	for i, rel := range releases {
		for _, d := range rel.modules() {
			counts[i] = [3]int{counts[i][0] + len(d.Added), counts[i][1] + len(d.Changed), counts[i][2] + len(d.Removed)}
		}
		most = max(most, counts[i][0]+counts[i][1]+counts[i][2])
	}

	g := grid{opts: opts}
	g.row(each([]string{"RELEASE", "DATE", "SINCE", "ADDED", "CHANGED", "REMOVED", ""}, func(s string) string { return opts.paint(faint, s) })...)
	for i, rel := range releases {
		cells := []string{text.Line(rel.Tag), rel.Date.UTC().Format(time.DateOnly), "-", "-", "-", "-", ""}
		note := rel.Note
		if r := rel.Report; r != nil {
			cells[2] = text.Line(r.From.Name)
			if !r.Complete() {
				note = opts.paint(alarm, "INCOMPLETE")
			}
		}
		if len(rel.modules()) > 0 {
			for j, st := range []style{green, yellow, red} {
				n := counts[i][j]
				cells[3+j] = strconv.Itoa(n)
				cells[6] += opts.paint(st, strings.Repeat("+~-"[j:j+1], (n*barWidth+most-1)/most))
			}
		}
		cells[6] = strings.TrimSpace(cells[6] + " " + note)
		g.row(cells...)
	}
	return g.writeTo(w)
}

func (rel Release) modules() []*moddiff.Drift {
	if rel.Report == nil {
		return nil
	}
	return rel.Report.Modules
}
