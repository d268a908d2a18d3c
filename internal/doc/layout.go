package doc

import (
	"math"
	"slices"

	"github.com/moddiff/moddiff/internal/doc/span"
)

const (
	minStack     = 6   // in a narrower Stack column, no row fits
	abovePercent = 55  // of the room that it shares with Stack columns, what an Above column can claim
	roomyWidth   = 120 // in a narrower terminal, every cell of a Below column is below its row
)

// A layout is how one table, or several aligned ones, fit a terminal.
type layout struct {
	columns []Column
	tables  []placedTable
	grid    grid

	dropOptional bool
	aboveWidth   int // the widest cell that stays in an Above column
	stackWidth   int // the most that a Stack column can have
	wrapWidth    int // of a Wrap column; 0 means unlimited
}

type placedTable struct {
	Table
	indent int
}

// widths returns how wide each column would be if none gave way. Only rows that count are looked at.
func (l *layout) widths(cellWidth func(Fit, Cell) int, counts func(Row) bool) []int {
	widths := make([]int, len(l.columns))
	for _, t := range l.tables {
		indent := t.indent
		for i, column := range l.columns {
			width := 0
			if !t.NoHeader {
				width = widthOf(column.Title)
			}
			for _, row := range t.Rows {
				if counts(row) {
					width = max(width, cellWidth(column.Fit, row.cell(i)))
				}
			}
			widths[i] = max(widths[i], indent+width)
			indent = 0
		}
	}
	return widths
}

func (l *layout) naturalWidths() []int {
	return l.widths(func(_ Fit, c Cell) int { return widestPart(c) }, func(Row) bool { return true })
}

func widestPart(c Cell) int {
	width := 0
	for _, part := range c {
		width = max(width, widthOf(part))
	}
	return width
}

// sum adds up the widths of the columns that give way in one of some ways, and counts these columns.
func (l *layout) sum(widths []int, fits ...Fit) (total, columns int) {
	for i, column := range l.columns {
		if slices.Contains(fits, column.Fit) {
			total += widths[i]
			columns++
		}
	}
	return total, columns
}

func totalWidth(widths []int) int {
	total := -gap
	for _, width := range widths {
		total += width + gap
	}
	return total
}

// measure shares out the terminal's width, of which 0 means unlimited.
func (l *layout) measure(width int) {
	l.aboveWidth, l.stackWidth = math.MaxInt, math.MaxInt
	givesWay := slices.ContainsFunc(l.columns, func(c Column) bool { return c.Fit != Fixed })
	if width <= 0 || !givesWay {
		return
	}
	widths := l.naturalWidths()
	spare := width - totalWidth(widths)
	if spare < 0 {
		optional, columns := l.sum(widths, Optional)
		spare += optional + columns*gap
		l.dropOptional = true
	}
	wrapped, _ := l.sum(widths, Wrap)
	l.wrapWidth = max(spare+wrapped, minWrap)

	flexible, _ := l.sum(widths, Above, Stack, Wrap, Below)
	room := spare + flexible
	l.aboveWidth = room
	if _, stacks := l.sum(widths, Stack); stacks > 0 {
		longest, _ := l.sum(widths, Above)
		l.stackWidth = (room - min(longest, room*abovePercent/100)) / stacks
		stacked, _ := l.sum(l.widths(l.shownWidth, l.fits), Stack)
		l.aboveWidth = room - stacked
	}
}

func (l *layout) shownWidth(fit Fit, c Cell) int {
	if fit == Stack {
		c = l.stack(c)
	}
	return widestPart(c)
}

// stack returns the lines of a cell of a Stack column.
func (l *layout) stack(c Cell) Cell {
	if len(c) < 2 {
		return c
	}
	if joined := span.Join(" ", c...); widthOf(joined) <= l.stackWidth {
		return Cell{joined}
	}
	lines := Cell{c[0]}
	for _, part := range c[1:] {
		lines = append(lines, part.Tone(span.Muted))
	}
	return lines
}

// fits reports whether a row can be shown in columns.
func (l *layout) fits(row Row) bool {
	for i, column := range l.columns {
		if column.Fit == Stack && max(widestPart(row.cell(i)), minStack) > l.stackWidth {
			return false
		}
	}
	return true
}
