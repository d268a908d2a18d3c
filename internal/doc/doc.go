// Package doc has the model of a document, and writes one for a terminal or as markdown.
//
// A document is a list of blocks, whose text is made by package span. The
// writers do all escaping and wrapping: whatever a block holds is shown as text.
// An empty line parts the blocks of a document. A block that is nil, or has nothing in it, takes no room.
//
// Blocks are plain values. To fit a size, write a document with fewer blocks, items or rows.
package doc

import (
	"strings"

	"github.com/moddiff/moddiff/internal/doc/span"
)

// A Block is a part of a document: one of the types of this package that have the method.
type Block interface{ isBlock() }

// A Heading is bold in a terminal, whatever its level.
type Heading struct {
	Level int // from 1 to 6; any other counts as the nearest of these
	Text  span.Text
}

// A Paragraph is wrapped at spaces in a terminal, and one line in markdown.
type Paragraph struct {
	Text  span.Text
	Small bool // in markdown, it is small print
}

// A Group is blocks with no empty line between them, except where markdown needs one.
type Group []Block

// Indented is a [Group] that a terminal indents.
type Indented []Block

// ByFormat stands for other blocks in each format. It is for what only one of them can show.
type ByFormat struct {
	Terminal []Block
	Markdown []Block
}

// A List has bullets in markdown. A terminal has only the indentation of nested lists.
type List []Item

// An Item is an entry of a [List].
type Item struct {
	Box     Box
	Text    span.Text
	Series  []span.Text // follows Text: in markdown with commas, in a terminal on a line each
	Details []span.Text // a line each
	Blocks  []Block     // nested, as a Group

	Apart bool // in a terminal, an empty line comes before it
	Flush bool // in a terminal, what is nested is not indented
}

// A Box makes an [Item] a task.
type Box int

// The boxes.
const (
	NoBox Box = iota
	Unticked
	Ticked
)

func (b Box) prefix() string {
	switch b {
	case Unticked:
		return "[ ] "
	case Ticked:
		return "[x] "
	}
	return ""
}

// A Fold hides blocks behind a summary. A terminal shows both.
type Fold struct {
	Summary span.Text // markdown shows neither its emphasis nor its links
	Blocks  []Block
}

// Code is lines that keep their tabs and spaces, and are never wrapped.
type Code struct {
	Lines []span.Text

	// Diff says that the lines are a patch, which should still apply. A terminal then gets no
	// backslash in what a CI runner would obey and, without colours, each line's final carriage return.
	Diff bool
}

// Lines returns the lines of foreign text, for [Code].
func Lines(foreign string) []span.Text {
	var lines []span.Text
	for line := range strings.Lines(foreign) {
		lines = append(lines, span.Foreign(strings.TrimSuffix(line, "\n")))
	}
	return lines
}

// A Quote is a foreign document. It is a code block in markdown. A terminal
// shows the lines that are not blank behind "> ", within its width even if that cuts a word.
type Quote struct {
	Text     string
	MaxLines int // that a terminal shows, which counts the rest; 0 means all
}

// A Table has no borders in a terminal, where its columns say how to fit the width.
type Table struct {
	Columns []Column
	Rows    []Row

	// The other fields are for a terminal.

	NoHeader bool
	Aligned  bool    // it lines up with the document's other aligned tables that have the same columns
	Narrow   []Block // if not nil, a Group that is shown instead where the table is too wide
}

// A Column is a column of a [Table].
type Column struct {
	Title span.Text // a terminal has our own words in capitals
	Fit   Fit
}

// A Fit says how a column gives way in a terminal that is too narrow. None cuts a word.
type Fit int

const (
	// Fixed is a column that is as wide as its widest cell.
	Fixed Fit = iota

	// Optional is a column that is left out if the table is too wide with it.
	Optional

	// Above is for the first column. A cell that is too wide gets a line of its
	// own above its row, so that one long name does not widen every row.
	Above

	// Stack is for columns that share the room with an Above column. The parts of a cell
	// stand side by side if they fit, and else below each other. If a part
	// alone is too wide, the row is shown as its first cell and its Compact text.
	Stack

	// Wrap is for the last column, whose cells are wrapped in the room that the others leave.
	Wrap

	// Below is for the last column, which then has no title. Unless there is
	// plenty of room, a cell is a paragraph below its row.
	Below
)

// A Row is a row of a [Table].
type Row struct {
	Cells []Cell // one for each column; missing ones are empty

	// The other fields are for a terminal.

	Compact span.Text // says what the cells after the first do; see Stack
	Blocks  []Block   // an indented Group below the row
}

// A Cell has usually one part. Several have a line each in a terminal, and commas between them in markdown.
type Cell []span.Text

// NewRow returns a row whose cells have one part each.
func NewRow(texts ...span.Text) Row {
	cells := make([]Cell, len(texts))
	for i := range texts {
		cells[i] = Cell{texts[i]}
	}
	return Row{Cells: cells}
}

func (r Row) cell(column int) Cell {
	if column >= len(r.Cells) {
		return nil
	}
	return r.Cells[column]
}

func (Heading) isBlock()   {}
func (Paragraph) isBlock() {}
func (Group) isBlock()     {}
func (Indented) isBlock()  {}
func (ByFormat) isBlock()  {}
func (List) isBlock()      {}
func (Fold) isBlock()      {}
func (Code) isBlock()      {}
func (Quote) isBlock()     {}
func (Table) isBlock()     {}
