package report

import (
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/sets"
	"github.com/moddiff/moddiff/moddiff"
)

// rowUses names a row's use, or both of them if its sides differ.
func rowUses(row *moddiff.Row) []span.Text {
	var words []span.Text
	for _, side := range []moddiff.Side{row.From, row.To} {
		if side.Version != "" {
			words = append(words, useWord(side.Use))
		}
	}
	return slices.Compact(words)
}

// rowUseText returns "built" or "test→built".
func rowUseText(row *moddiff.Row) span.Text { return span.Join("→", rowUses(row)...) }

func withUse(rows []*moddiff.Row, use moddiff.Use) []*moddiff.Row {
	return keepRows(rows, func(row *moddiff.Row) bool { return row.Use() == use })
}

// useTotals counts the rows that are built on either side, and those that may be: "2 built".
// With leftApart, those that only FROM builds have a count of their own, as in the sentence of an inspection.
func useTotals(rows []*moddiff.Row, leftApart bool) span.Text {
	built := withUse(rows, moddiff.UseBuilt)
	left := keepRows(built, func(row *moddiff.Row) bool { return useIsKnown(row) && row.To.Use != moddiff.UseBuilt })
	totals := span.Format("%s built", span.Int(len(built)))
	if leftApart && len(left) > 0 {
		totals = span.Format("%s built, %s no longer built", span.Int(len(built)-len(left)), span.Int(len(left)))
	}
	if unknown := len(withUse(rows, "")); unknown > 0 {
		return span.Format("%s, %s of unknown use", totals, span.Int(unknown))
	}
	return totals
}

// programsOf returns the programs that link any of the rows, on either side.
func programsOf(rows ...*moddiff.Row) []string {
	var programs []string
	for _, row := range rows {
		programs = append(programs, row.Programs.From...)
		programs = append(programs, row.Programs.To...)
	}
	return sets.Sorted(programs)
}

// useNotes lists the rows by their use, for release notes.
func useNotes(rows []*moddiff.Row) doc.Block {
	if len(rows) == 0 {
		return doc.Paragraph{Text: span.Words("No module moves.").Aside()} // code may change all the same
	}
	kinds := []struct {
		use   moddiff.Use
		title span.Text
	}{
		{moddiff.UseBuilt, span.Words("Built")},
		{"", span.Words("Unknown, as code is unavailable")},
		{moddiff.UseTest, span.Words("Only in tests")},
		{moddiff.UseTool, span.Words("Only in tools")},
		{moddiff.UseOther, span.Words("Only in other packages, on other platforms or under other tags")},
		{moddiff.UseUnused, span.Words("Unused")},
	}
	var list doc.List
	for _, kind := range kinds {
		some := withUse(rows, kind.use)
		if len(some) == 0 && kind.use != moddiff.UseBuilt {
			continue
		}
		slices.SortStableFunc(some, func(a, b *moddiff.Row) int { return strings.Compare(a.Path, b.Path) })
		list = append(list, doc.Item{
			Text:   span.Format("%s: %s of %s", kind.title, span.Int(len(some)), span.Count(len(rows), "row")),
			Blocks: []doc.Block{itemsOf(some, useLine)},
		})
	}
	return list
}

func useLine(row *moddiff.Row) span.Text {
	line := span.Join(", in ", span.Path(row.Path), notedPrograms(programsOf(row)))
	if uses := rowUses(row); len(uses) > 1 {
		return withRemarks(line, span.Join(" → ", uses...))
	}
	return line
}

// notedPrograms is [programsText] as release notes have it, with a comma before "and".
func notedPrograms(dirs []string) span.Text {
	rest := len(dirs) - mostPrograms
	if rest <= 0 {
		return programsText(dirs)
	}
	return span.Format("%s, %s", programsText(dirs[:mostPrograms]), span.More(rest))
}
