package doc

import (
	"cmp"
	"io"
	"strings"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
)

// Terminal writes documents for a person at a terminal, or for the log of a CI job.
type Terminal struct {
	Width int // in columns; 0 means unlimited. It is kept where no word has to be cut
	Color bool
}

const (
	indentStep = "  "
	minWrap    = 20 // the fewest columns that a cell or a quote is wrapped to
)

// Write writes a document.
func (t Terminal) Write(w io.Writer, blocks ...Block) error {
	// A table's layout depends on the tables that it is aligned with, which
	// may come later. So the first pass only finds the tables.
	tw := terminalWriter{Terminal: t, measuring: true}
	tw.apart(blocks)
	for _, l := range tw.aligned {
		l.measure(t.Width)
	}
	tw = terminalWriter{Terminal: t, aligned: tw.aligned}
	tw.apart(blocks)

	var out strings.Builder
	for _, line := range tw.lines {
		s, err := line.render()
		if err != nil {
			return err
		}
		out.WriteString(s)
		out.WriteByte('\n')
	}
	_, err := io.WriteString(w, out.String())
	return err
}

type terminalWriter struct {
	Terminal
	measuring bool
	aligned   []*layout
	lines     []terminalLine
	gap       bool // an empty line is due before the next line
}

// A terminalLine is free text, or a row of a grid.
type terminalLine struct {
	text  string
	exact bool // the text is a line of a patch
	grid  *grid
	row   int
}

func (l terminalLine) render() (string, error) {
	if l.exact {
		return l.text, nil
	}
	s := l.text
	if l.grid != nil {
		var err error
		s, err = l.grid.line(l.row)
		if err != nil {
			return "", err
		}
	}
	return text.Defuse(strings.TrimRight(s, " ")), nil
}

func (w *terminalWriter) add(line terminalLine) {
	if w.gap && len(w.lines) > 0 {
		w.lines = append(w.lines, terminalLine{})
	}
	w.gap = false
	w.lines = append(w.lines, line)
}

func (w *terminalWriter) line(s string) { w.add(terminalLine{text: s}) }

// paint returns runs in their colours, unless these could hide a command to a CI runner from [text.Defuse].
func (w *terminalWriter) paint(runs []run) string {
	if plain := plainText(runs); !w.Color || text.Defuse(plain) != plain {
		return plain
	}
	return w.paintAll(runs)
}

func (w *terminalWriter) paintAll(runs []run) string {
	if !w.Color {
		return plainText(runs)
	}
	var b strings.Builder
	for _, r := range runs {
		if r.color == "" || r.text == "" {
			b.WriteString(r.text)
		} else {
			b.WriteString("\x1b[" + r.color + "m" + r.text + "\x1b[0m")
		}
	}
	return b.String()
}

// apart writes blocks with an empty line before each.
func (w *terminalWriter) apart(blocks []Block) {
	for _, block := range blocks {
		if choice, ok := block.(ByFormat); ok {
			w.apart(choice.Terminal)
			continue
		}
		w.gap = true
		w.block("", block)
	}
}

func (w *terminalWriter) group(indent string, blocks []Block) {
	for _, block := range blocks {
		w.block(indent, block)
	}
}

func (w *terminalWriter) block(indent string, block Block) {
	switch b := block.(type) {
	case Heading:
		w.paragraph(indent, b.Text.Tone(span.Title))
	case Paragraph:
		w.paragraph(indent, b.Text)
	case Group:
		w.group(indent, b)
	case Indented:
		w.group(indent+indentStep, b)
	case ByFormat:
		w.group(indent, b.Terminal)
	case List:
		for _, item := range b {
			w.item(indent, item)
		}
	case Fold:
		w.paragraph(indent, b.Summary)
		w.group(indent+indentStep, b.Blocks)
	case Code:
		w.code(indent, b)
	case Quote:
		w.quote(indent, b)
	case Table:
		w.table(indent, b)
	}
}

// paragraph wraps t. The lines after the first are indented a little further.
func (w *terminalWriter) paragraph(indent string, t span.Text) {
	if w.measuring || t.IsZero() {
		return
	}
	for i, line := range wrap(terminalRuns(t), w.Width-len(indent)-len(indentStep)) {
		if i == 1 {
			indent += indentStep
		}
		w.line(indent + w.paint(line))
	}
}

func (w *terminalWriter) item(indent string, item Item) {
	if item.Apart {
		w.gap = true
	}
	w.paragraph(indent, span.Concat(span.Code(item.Box.prefix()), item.Text))
	if !item.Flush {
		indent += indentStep
	}
	for _, t := range item.Series {
		w.paragraph(indent, t)
	}
	for _, t := range item.Details {
		w.paragraph(indent, t)
	}
	w.group(indent, item.Blocks)
}

func (w *terminalWriter) code(indent string, c Code) {
	if w.measuring {
		return
	}
	for _, line := range c.Lines {
		runs, carriageReturn := verbatimRuns(line)
		switch {
		case !carriageReturn || !c.Diff:
		case w.Color:
			runs[len(runs)-1].text += visibleCR
		default:
			runs[len(runs)-1].text += "\r"
		}
		if c.Diff {
			w.add(terminalLine{text: indent + w.paintAll(runs), exact: true})
		} else {
			w.line(indent + w.paint(runs))
		}
	}
}

func (w *terminalWriter) quote(indent string, q Quote) {
	if w.measuring {
		return
	}
	const mark, usualWidth = "> ", 80
	lines := hardWrap(q.Text, max(cmp.Or(w.Width, usualWidth)-len(indent)-len(mark), minWrap))
	shown := min(len(lines), cmp.Or(q.MaxLines, len(lines)))
	for _, line := range lines[:shown] {
		w.line(indent + w.paint(terminalRuns(span.Foreign(mark+line).Tone(span.Muted))))
	}
	if rest := len(lines) - shown; rest > 0 {
		w.line(indent + "… and " + text.Count(rest, "more line"))
	}
}
