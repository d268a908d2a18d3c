package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// tables returns the comparison as a terminal shows it. It keeps to the
// width where it can without cutting a path or a version.
func (r *Report) tables(opts Options) []doc.Block {
	var blocks []doc.Block
	if r.Failure != nil {
		reason := doc.Paragraph{Text: span.Foreign(text.Summary(r.Failure))}
		blocks = append(blocks, doc.Group{incompleteParagraph(), doc.Indented{reason}})
	}
	for _, d := range r.Shown() {
		blocks = append(blocks, r.moduleSummary(d, opts), r.moduleRows(d))
		if r.Inspected {
			blocks = append(blocks, factsList(d))
		}
		if r.VulnsChecked {
			blocks = append(blocks, vulnsByGroup(d, r.Scope))
		}
	}
	return blocks
}

// moduleSummary returns the lines above a module's rows.
func (r *Report) moduleSummary(d *moddiff.Drift, opts Options) doc.Group {
	name := func(rev Revision) span.Text { return span.Name(strings.TrimPrefix(rev.Name, d.Path+"@")) }
	totals := r.rowTotals(d.Rows(), opts)
	title := span.Format("%s %s → %s: %s", span.Path(d.Path), name(r.From), name(r.To), totals)
	summary := doc.Group{doc.Heading{Text: title}}

	programs := programsOf(d.Rows()...)
	switch {
	case r.Inspected:
		summary = append(summary, doc.Heading{Text: tallyOf(d).sentence()})
	case r.Imports && len(programs) > 0:
		names := span.Some(mostPrograms, programNames(d, programs)...)
		summary = append(summary, doc.Paragraph{Text: span.Format("Built into %s", names)})
	}
	if !d.Complete() {
		summary = append(summary, incompleteParagraph())
	}
	lines := goLines(d)
	if r.Inspected {
		lines = goLinesOf(d)
	}
	for _, line := range lines {
		text := span.Join(" ", span.Name(line.name), line.move, line.in)
		summary = append(summary, doc.Paragraph{Text: text.Tone(span.Caution)})
	}
	return summary
}

// moduleRows returns one table or, below its header, a part of it for each decision.
func (r *Report) moduleRows(d *moddiff.Drift) doc.Block {
	switch {
	case len(d.Rows()) == 0:
		return nil
	case !r.Explained:
		return r.rowTable(d, d.Rows())
	}
	var list doc.List
	for _, decision := range decisionsOf(d.Causes) {
		item := r.decisionItem(d, decision)
		item.Apart = true
		list = append(list, item)
	}
	return doc.Group{doc.Indented{r.rowTable(d, nil)}, list}
}

func (r *Report) decisionItem(drift *moddiff.Drift, d decision) doc.Item {
	table := r.rowTable(drift, d.rows)
	table.NoHeader = true
	var forced doc.List
	for _, below := range d.forced {
		item := r.decisionItem(drift, below)
		item.Flush = true
		forced = append(forced, item)
	}
	by := func(c moddiff.Commit) span.Text { return span.Format("by %s", commitText(c)).Tone(span.Muted) }
	return doc.Item{
		Text:    span.Format("%s: %s", d.title, span.Count(d.size(), "row")).Tone(span.Title),
		Details: each(d.commits, by),
		Blocks:  []doc.Block{table, forced},
	}
}

// rowTable has the rows that are built first, and then the nearest relation.
func (r *Report) rowTable(d *moddiff.Drift, rows []*moddiff.Row) doc.Table {
	columns := []doc.Column{
		{Title: span.Words("Module"), Fit: doc.Above},
		{Title: span.Words("From"), Fit: doc.Stack},
		{Title: span.Words("To"), Fit: doc.Stack},
		{Title: span.Words("Change")},
		{Title: span.Words("Relation")},
	}
	if r.Imports {
		columns = append(columns, doc.Column{Title: span.Words("Use")})
	}
	sorted := slices.SortedStableFunc(slices.Values(rows), func(a, b *moddiff.Row) int {
		return cmp.Or(a.Use().Compare(b.Use()), compareRelations(a, b), strings.Compare(a.Path, b.Path))
	})
	table := doc.Table{Columns: columns, Aligned: true}
	for _, row := range sorted {
		cells := r.tableRow(row)
		if r.Inspected && len(row.In) > 0 {
			cells.Blocks = []doc.Block{doc.Paragraph{Text: inModules(d, row.In).Tone(span.Muted)}}
		}
		table.Rows = append(table.Rows, cells)
	}
	return table
}

func (r *Report) tableRow(row *moddiff.Row) doc.Row {
	change := changeOf(row)
	relation := span.Name(string(row.Relation))
	from, to := versionCell(row.From.Version), versionCell(row.To.Version)
	cells := []doc.Cell{{span.Path(row.Path)}, from, to, {change.inColumn().Tone(change.tone)}, {relation}}
	compact := span.Format("%s → %s  %s  %s", span.Join(" ", from...), span.Join(" ", to...), change.inColumn(), relation)
	if r.Imports {
		use := rowUseText(row)
		compact = span.Join("  ", compact, use)
		if row.Use() == moddiff.UseBuilt {
			use = use.Tone(span.Title)
		}
		cells = append(cells, doc.Cell{use})
	}
	return doc.Row{Cells: cells, Compact: compact.Tone(change.tone)}
}

// versionCell returns a version, or a commit's hash and date.
func versionCell(version string) doc.Cell {
	cell := doc.Cell{cmp.Or(versionText(version), span.Words("-"))}
	if when, ok := commitTime(version); ok {
		cell = append(cell, span.Name(when.Format(time.DateOnly)))
	}
	return cell
}

// factsList has what was found inside the modules of d.
func factsList(d *moddiff.Drift) doc.List {
	rows, quiet := splitQuiet(rowsWithFacts(d))
	list := each(rows, func(row *moddiff.Row) doc.Item {
		item := factsItem(row)
		if hasNoRow := !slices.Contains(d.Rows(), row); hasNoRow {
			item.Text = span.Join(", ", item.Text, inModules(d, row.In))
		}
		return item
	})
	if len(quiet) > 0 {
		paths := each(quiet, func(row *moddiff.Row) span.Text { return span.Path(row.Path) })
		list = append(list, doc.Item{Text: quietText(paths), Apart: true})
	}
	return list
}

// factsItem returns a row's facts, and the start of its upstream notes.
func factsItem(row *moddiff.Row) doc.Item {
	const notesLines = 12
	item := doc.Item{Text: span.Join(" ", span.Path(row.Path), comparedText(row)).Tone(span.Title), Apart: true}
	for _, f := range factsOf(row) {
		if f.notable {
			f.text = f.text.Tone(span.Caution)
		}
		item.Details = append(item.Details, f.text)
	}
	if in := row.Inspection; in != nil && in.Notes != "" && in.Packages > 0 {
		item.Details = append(item.Details, span.Format("From its %s:", span.File(in.NotesFile)))
		item.Blocks = []doc.Block{doc.Quote{Text: in.Notes, MaxLines: notesLines}}
	}
	return item
}

// comparedText returns a row's versions, with where the older one comes from if that is not plain.
func comparedText(row *moddiff.Row) span.Text {
	switch {
	case row.From.Version == row.To.Version:
		return span.Format("%s, as before", versionText(row.To.Version))
	case row.MovedFrom != "":
		return span.Format("%s, against %s", versionText(row.To.Version), span.Path(row.MovedFrom))
	}
	return moveText(row)
}
