package report

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/moddiff/moddiff/internal/text"
)

const (
	gap     = 2 // the space between two columns
	maxCell = 256
)

// A grid is a borderless table with free lines between its rows. All rows
// share their columns. Callers pass untrusted text through text.Line first.
type grid struct {
	opts  Options
	rows  [][]string
	lines []gridLine
}

type gridLine struct {
	free  string
	isRow bool // the next element of rows is printed here
}

// row adds one line of cells. No cell may hold a line break. A row with a cell
// over maxCell bytes ignores the columns, or every row would be padded to it.
func (g *grid) row(cells ...string) {
	if slices.ContainsFunc(cells, func(cell string) bool { return len(cell) > maxCell }) {
		g.line(strings.Join(cells, strings.Repeat(" ", gap)))
		return
	}
	g.rows = append(g.rows, cells)
	g.lines = append(g.lines, gridLine{isRow: true})
}

// line adds a line that ignores the columns.
func (g *grid) line(s string) { g.lines = append(g.lines, gridLine{free: s}) }

// paragraph adds text in a style, wrapped at spaces to the terminal's width.
// Lines after the first are indented a little further.
func (g *grid) paragraph(indent string, st style, s string) {
	for i, line := range wrap(s, g.opts.Width-len(indent)-gap) {
		if i == 1 {
			indent += "  "
		}
		g.line(indent + g.opts.paint(st, line))
	}
}

func (g *grid) writeTo(w io.Writer) error {
	var table bytes.Buffer
	if len(g.rows) > 0 {
		t := tablewriter.NewTable(&table,
			tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
				Borders:  tw.BorderNone,
				Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
			})),
			tablewriter.WithPadding(tw.Padding{Right: strings.Repeat(" ", gap), Overwrite: true}),
			tablewriter.WithRowAutoWrap(tw.WrapNone),
			tablewriter.WithRowAlignment(tw.AlignLeft),
			tablewriter.WithTrimSpace(tw.Off),
		)
		for _, row := range g.rows {
			if err := t.Append(row); err != nil {
				return err
			}
		}
		if err := t.Render(); err != nil {
			return err
		}
	}
	var out bytes.Buffer
	for _, l := range g.lines {
		s := l.free
		if l.isRow {
			// The table has one line for each row, with a needless reset after a painted cell's padding.
			s, _ = table.ReadString('\n')
			s = strings.ReplaceAll(s, " \x1b[0m", " ")
		}
		out.WriteString(strings.TrimRight(s, " \n") + "\n")
	}
	_, err := io.WriteString(w, text.Defuse(out.String()))
	return err
}

// wrap breaks s at spaces into lines of at most width columns, or not at all
// if width is not positive. It never cuts a word.
func wrap(s string, width int) []string {
	if width <= 0 || twwidth.Width(s) <= width {
		return []string{s}
	}
	var lines []string
	line := ""
	for word := range strings.FieldsSeq(s) {
		switch {
		case line == "":
			line = word
		case twwidth.Width(line)+1+twwidth.Width(word) <= width:
			line += " " + word
		default:
			lines, line = append(lines, line), word
		}
	}
	return append(lines, line)
}

// A style is the parameter of a terminal's "select graphic rendition".
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
	alarm  style = "1;31"
)

func (opts Options) paint(st style, s string) string {
	if !opts.Color || st == plain || s == "" {
		return s
	}
	return "\x1b[" + string(st) + "m" + s + "\x1b[0m"
}
