package doc

import (
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

const (
	gap     = 2   // the space between two columns
	maxCell = 256 // bytes; a line with a longer cell ignores the columns, or every row would be padded to it
)

// A grid is rows of cells that line up. No cell holds a line break.
type grid struct {
	rows  [][]string
	lines []string // one for each row, once they are drawn
}

// line returns a row. No more can be added after that.
func (g *grid) line(row int) (string, error) {
	if g.lines == nil {
		if err := g.draw(); err != nil {
			return "", err
		}
	}
	if row >= len(g.lines) {
		return "", nil // a table of empty cells has no lines
	}
	return g.lines[row], nil
}

func (g *grid) draw() error {
	var out strings.Builder
	t := tablewriter.NewTable(&out,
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
	// The table has a needless reset after a painted cell's padding.
	g.lines = strings.Split(strings.ReplaceAll(out.String(), "  \x1b[0m", "  "), "\n")
	return nil
}
