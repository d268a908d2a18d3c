package doc

import (
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/doc/span"
)

func (w *terminalWriter) table(indent string, t Table) {
	if len(t.Columns) == 0 {
		return
	}
	placed := placedTable{t, len(indent)}
	l := &layout{columns: t.Columns, tables: []placedTable{placed}}
	if t.Narrow != nil && w.Width > 0 && totalWidth(l.naturalWidths()) > w.Width {
		w.group(indent, t.Narrow)
		return
	}
	if t.Aligned {
		l = w.alignedLayout(t.Columns)
	}
	if w.measuring {
		if t.Aligned {
			l.tables = append(l.tables, placed)
		}
		for _, row := range t.Rows {
			w.group(indent+indentStep, row.Blocks)
		}
		return
	}

	if !t.Aligned {
		l.measure(w.Width)
	}
	if !t.NoHeader && l.fits(Row{}) {
		w.header(indent, l)
	}
	for _, row := range t.Rows {
		if l.fits(row) {
			w.row(indent, l, row)
		} else {
			w.compactRow(indent, row)
		}
		w.group(indent+indentStep, row.Blocks)
	}
}

func (w *terminalWriter) alignedLayout(columns []Column) *layout {
	for _, l := range w.aligned {
		if slices.Equal(l.columns, columns) {
			return l
		}
	}
	l := &layout{columns: columns}
	w.aligned = append(w.aligned, l)
	return l
}

func (w *terminalWriter) header(indent string, l *layout) {
	var titles [][]string
	for _, column := range l.columns {
		switch {
		case column.Fit == Optional && l.dropOptional:
		case column.Fit == Below:
			titles = append(titles, nil)
		default:
			titles = append(titles, w.cellLines(Cell{column.Title.UpperWords().Tone(span.Muted)}, 0))
		}
	}
	w.cells(indent, &l.grid, titles)
}

func (w *terminalWriter) row(indent string, l *layout, row Row) {
	var cells [][]string
	var below Cell
	for i, column := range l.columns {
		cell := row.cell(i)
		wrapWidth := 0
		switch column.Fit {
		case Optional:
			if l.dropOptional {
				continue
			}
		case Above:
			if len(indent)+widestPart(cell) > l.aboveWidth {
				w.ownLines(indent, cell)
				cell = nil
			}
		case Stack:
			cell = l.stack(cell)
		case Wrap:
			wrapWidth = l.wrapWidth
		case Below:
			if w.Width > 0 && (w.Width < roomyWidth || widestPart(cell) > w.Width/2) {
				below, cell = cell, nil
			}
		}
		cells = append(cells, w.cellLines(cell, wrapWidth))
	}
	w.cells(indent, &l.grid, cells)
	for _, part := range below {
		w.paragraph(indent+indentStep, part)
	}
}

// compactRow writes a row that does not fit its columns.
func (w *terminalWriter) compactRow(indent string, row Row) {
	w.ownLines(indent, row.cell(0))
	rest := row.Compact
	if rest.IsZero() && len(row.Cells) > 1 {
		rest = span.Join("  ", slices.Concat(row.Cells[1:]...)...)
	}
	w.paragraph(indent+indentStep, rest)
}

func (w *terminalWriter) ownLines(indent string, c Cell) {
	for _, line := range w.cellLines(c, 0) {
		w.line(indent + line)
	}
}

func (w *terminalWriter) cellLines(c Cell, wrapWidth int) []string {
	var lines []string
	for _, part := range c {
		for _, line := range wrap(terminalRuns(part), wrapWidth) {
			lines = append(lines, w.paint(line))
		}
	}
	return lines
}

// cells adds a row to a grid, given the lines of each of its cells.
func (w *terminalWriter) cells(indent string, g *grid, cells [][]string) {
	height := 0
	for _, lines := range cells {
		height = max(height, len(lines))
	}
	for n := range height {
		line := make([]string, len(cells))
		for i, lines := range cells {
			if n < len(lines) {
				line[i] = lines[n]
			}
		}
		line[0] = indent + line[0]
		if slices.ContainsFunc(line, func(cell string) bool { return len(cell) > maxCell }) {
			w.line(strings.Join(line, strings.Repeat(" ", gap)))
			continue
		}
		w.add(terminalLine{grid: g, row: len(g.rows)})
		g.rows = append(g.rows, line)
	}
}
