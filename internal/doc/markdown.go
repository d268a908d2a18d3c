package doc

import (
	"io"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/doc/span"
)

// Markdown writes documents as GitHub, GitLab and Gitea read them.
type Markdown struct {
	// Strict is for text that is posted to a forge. Without it, a usual path, version, name or
	// reference is bare, as release notes have it, even if a forge would link it. With it, nothing
	// but a link is linked, and no span can take all the room: a very long one is cut.
	Strict bool
}

// Write writes a document.
func (m Markdown) Write(w io.Writer, blocks ...Block) error {
	_, err := io.WriteString(w, m.Render(blocks...))
	return err
}

// Render returns a document.
func (m Markdown) Render(blocks ...Block) string {
	return strings.Join(append(m.Lines(blocks...), ""), "\n")
}

// Lines returns the lines of a document, without their line breaks.
func (m Markdown) Lines(blocks ...Block) []string {
	w := markdownWriter{inliner: inliner{Markdown: m}}
	w.apart(blocks)
	return w.lines
}

// An element is a kind of block of markdown.
type element int

const (
	noElement element = iota
	headingElement
	paragraphElement
	listElement
	foldElement
	otherElement
)

// canFollow reports whether e is read rightly on the line after previous.
func (e element) canFollow(previous element) bool {
	switch previous {
	case headingElement:
		return e != headingElement
	case paragraphElement:
		return e == listElement || e == foldElement
	case listElement, foldElement:
		return e == previous
	}
	return false
}

type markdownWriter struct {
	inliner
	lines    []string
	buffer   []byte // of the line that is being written
	indent   string
	previous element // noElement at the start of the document
	gap      bool    // an empty line is due before the next element
}

func (w *markdownWriter) line(parts ...string) {
	w.buffer = append(w.buffer[:0], w.indent...)
	for _, part := range parts {
		w.buffer = append(w.buffer, part...)
	}
	w.lines = append(w.lines, string(w.buffer))
}

// begin parts an element from the one before it.
func (w *markdownWriter) begin(e element) {
	if w.previous != noElement && (w.gap || !e.canFollow(w.previous)) {
		w.lines = append(w.lines, "")
	}
	w.previous = e
	w.gap = false
}

// apart writes blocks with an empty line before each.
func (w *markdownWriter) apart(blocks []Block) {
	for _, block := range blocks {
		if choice, ok := block.(ByFormat); ok {
			w.apart(choice.Markdown)
			continue
		}
		w.gap = true
		w.block(block)
	}
}

func (w *markdownWriter) group(blocks []Block) {
	for _, block := range blocks {
		w.block(block)
	}
}

func (w *markdownWriter) block(block Block) {
	switch b := block.(type) {
	case Heading:
		w.heading(b)
	case Paragraph:
		w.paragraph(b)
	case Group:
		w.group(b)
	case Indented:
		w.group(b)
	case ByFormat:
		w.group(b.Markdown)
	case List:
		w.lines = slices.Grow(w.lines, len(b))
		for _, item := range b {
			w.item(item)
		}
	case Fold:
		w.fold(b)
	case Code:
		w.code(b)
	case Quote:
		w.code(Code{Lines: Lines(b.Text)})
	case Table:
		w.table(b)
	}
}

func (w *markdownWriter) heading(h Heading) {
	title := w.inline(h.Text)
	if title == "" {
		return
	}
	w.begin(headingElement)
	w.line(strings.Repeat("#", min(max(h.Level, 1), 6)), " ", title)
}

func (w *markdownWriter) paragraph(p Paragraph) {
	s := w.inline(p.Text)
	if s == "" {
		return
	}
	w.begin(paragraphElement)
	if p.Small {
		w.line("<sub>", s, "</sub>")
		return
	}
	w.line(escapeLineStart(s))
}

func (w *markdownWriter) item(item Item) {
	first := item.Text
	if len(item.Series) > 0 {
		first = span.Join(" ", first, span.Join(", ", item.Series...))
	}
	lines := make([]string, 0, 4)
	addLine := func(t span.Text) {
		if s := w.inline(t); s != "" {
			lines = append(lines, escapeLineStart(s))
		}
	}
	addLine(first)
	for _, detail := range item.Details {
		addLine(detail)
	}
	if len(lines) == 0 {
		// A bullet alone would underline the paragraph before it.
		w.group(item.Blocks)
		return
	}

	outer := w.indent
	w.begin(listElement)
	for i, line := range lines {
		lineBreak := "  "
		if i == len(lines)-1 {
			lineBreak = ""
		}
		if i == 0 {
			w.line("- ", item.Box.prefix(), line, lineBreak)
		} else {
			w.line(indentStep, line, lineBreak)
		}
	}
	w.indent += indentStep
	w.previous = paragraphElement
	w.group(item.Blocks)
	w.indent = outer
	w.previous = listElement
}

func (w *markdownWriter) fold(f Fold) {
	w.begin(foldElement)
	summary := "<summary>" + w.html(f.Summary) + "</summary>"
	if w.Strict {
		w.line("<details>", summary)
	} else {
		w.line("<details>") // as release notes have it
		w.line(summary)
	}
	w.apart(f.Blocks)
	w.gap = true
	w.begin(foldElement)
	w.line("</details>")
}

// code writes a fenced block, in which no forge finds mentions, links, HTML or commands.
func (w *markdownWriter) code(c Code) {
	if len(c.Lines) == 0 {
		return
	}
	fence := "```"
	lines := make([]string, len(c.Lines))
	for i, line := range c.Lines {
		runs, _ := verbatimRuns(line)
		lines[i] = plainText(runs)
		for strings.Contains(lines[i], fence) {
			fence += fence
		}
	}
	language := "text"
	if c.Diff {
		language = "diff"
	}
	w.begin(otherElement)
	w.line(fence, language)
	for _, line := range lines {
		w.line(line)
	}
	w.line(fence)
}

func (w *markdownWriter) table(t Table) {
	if len(t.Columns) == 0 {
		return
	}
	w.begin(otherElement)
	cells := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		cells[i] = w.cell(column.Title)
	}
	w.line("| ", strings.Join(cells, " | "), " |")
	w.line("|", strings.Repeat(" --- |", len(cells)))
	for _, row := range t.Rows {
		for i := range cells {
			cells[i] = w.cell(span.Join(", ", row.cell(i)...))
		}
		w.line("| ", strings.Join(cells, " | "), " |")
	}
}

// cell returns t so that it cannot end its cell. Forges disagree on
// whether `\\|` does, so a space parts a backslash from a bar.
func (w *markdownWriter) cell(t span.Text) string {
	s := strings.ReplaceAll(w.inline(t), `\|`, `\ |`)
	return strings.ReplaceAll(s, "|", `\|`)
}
