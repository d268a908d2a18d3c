package report

import (
	"cmp"
	"io"
	"time"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// A Release is one entry of a history.
type Release struct {
	Tag    string
	Date   time.Time
	Report *Report // against the previous release; nil if there is nothing to compare
	Note   string  // why there is no Report, or what is odd about it
}

// A History is releases, the newest first. In markdown it has the notes of each under a heading
// one level higher, and in JSON it is an array with the document of each that has a report.
type History []Release

func (h History) writeJSON(w io.Writer, opts Options) error {
	documents := []jsonReport{}
	for _, rel := range h {
		if rel.Report != nil {
			documents = append(documents, newJSONReport(rel.Report, opts))
		}
	}
	return writeJSON(w, opts, documents)
}

func (h History) notes(opts Options) []doc.Block {
	level := max(opts.HeaderLevel, 2)
	var blocks []doc.Block
	for _, rel := range h {
		blocks = append(blocks, rel.opening(level-1)...)
		if rel.Report != nil {
			blocks = append(blocks, rel.Report.notes(level, opts)...)
		}
	}
	return blocks
}

// opening returns what comes before the release's section.
func (rel Release) opening(level int) []doc.Block {
	// A tag starts with the directory of its module, and so is written as a path is.
	blocks := []doc.Block{doc.Heading{Level: level, Text: span.Path(rel.Tag)}}
	if rel.Note != "" {
		note := span.Format("This release has %s.", span.Foreign(rel.Note))
		blocks = append(blocks, doc.Paragraph{Text: note.Aside()})
	}
	return blocks
}

// table has a line for each release, with its counts and a bar.
// In a narrow terminal it leaves out the previous release.
func (h History) table() doc.Table {
	mostRows, imports, inspected := 1, false, false
	for _, rel := range h {
		mostRows = max(mostRows, rel.totals().rows())
		imports = imports || rel.Report != nil && rel.Report.Imports
		inspected = inspected || rel.Report != nil && rel.Report.Inspected
	}
	columns := []doc.Column{
		{Title: span.Words("Release")},
		{Title: span.Words("Date")},
		{Title: span.Words("Since"), Fit: doc.Optional},
		{Title: span.Words("Added")},
		{Title: span.Words("Changed")},
		{Title: span.Words("Removed")},
	}
	if imports {
		columns = append(columns, doc.Column{Title: span.Words("Built")})
	}
	if inspected {
		columns = append(columns, doc.Column{Title: span.Words("Code")})
	}
	table := doc.Table{Columns: append(columns, doc.Column{})} // for the bar and the note
	for _, rel := range h {
		table.Rows = append(table.Rows, rel.row(mostRows, imports, inspected))
	}
	return table
}

// row returns the release's line. Its bar is full at mostRows.
func (rel Release) row(mostRows int, imports, inspected bool) doc.Row {
	none := span.Words("-")
	date := none
	since := none
	note := span.Foreign(rel.Note)
	if !rel.Date.IsZero() {
		date = span.Name(rel.Date.UTC().Format(time.DateOnly))
	}
	if rel.Report != nil {
		since = cmp.Or(span.Name(rel.Report.From.Name), none)
		if !rel.Report.Complete() {
			note = span.Words("INCOMPLETE").Tone(span.Alarm)
		}
	}
	compared := len(rel.modules()) > 0
	count := func(n int) span.Text {
		if !compared {
			return none
		}
		return span.Int(n)
	}

	t := rel.totals()
	cells := []span.Text{span.Name(rel.Tag), date, since, count(t.added), count(t.changed), count(t.removed)}
	if imports {
		cells = append(cells, count(t.built))
	}
	if inspected {
		cells = append(cells, cmp.Or(rel.verdictText(), none))
	}
	row := doc.NewRow(append(cells, span.Join(" ", t.bar(mostRows), note))...)
	if compared && rel.Report.VulnsChecked {
		vulns := span.Format("vulnerabilities: %s", vulnTotals(t.vulns))
		row.Blocks = []doc.Block{doc.Paragraph{Text: vulns}}
	}
	return row
}

// verdictText says whether built code changes, which it can without a row. It is empty if nothing was compared.
func (rel Release) verdictText() span.Text {
	if len(rel.modules()) == 0 {
		return span.Text{}
	}
	switch moddiff.BuiltCode(rel.modules()...) {
	case moddiff.Unchanged:
		return span.Words("same")
	case moddiff.Changed:
		return span.Words("changes").Tone(span.Caution)
	}
	return span.Words("unknown").Tone(span.Alarm)
}

// releaseTotals sums up the modules of a release.
type releaseTotals struct {
	added, changed, removed, built int
	vulns                          []moddiff.Vuln
}

func (rel Release) totals() releaseTotals {
	var t releaseTotals
	for _, d := range rel.modules() {
		t.added += len(d.Added)
		t.changed += len(d.Changed)
		t.removed += len(d.Removed)
		t.built += len(withUse(d.Rows(), moddiff.UseBuilt))
		t.vulns = append(t.vulns, d.Vulns...)
	}
	return t
}

func (t releaseTotals) rows() int { return t.added + t.changed + t.removed }

func (t releaseTotals) bar(mostRows int) span.Text {
	const fullWidth = 12
	width := func(rows int) int { return (rows*fullWidth + mostRows - 1) / mostRows }
	return span.Concat(
		span.Repeat("+", width(t.added)).Tone(span.Good),
		span.Repeat("~", width(t.changed)).Tone(span.Caution),
		span.Repeat("-", width(t.removed)).Tone(span.Bad),
	)
}

func (rel Release) modules() []*moddiff.Drift {
	if rel.Report == nil {
		return nil
	}
	return rel.Report.Modules
}
