package linediff

import (
	"bytes"
	"fmt"
	"strings"
)

// context is how many unchanged lines stand around a change.
const context = 3

// A Span is some lines of the old text, and those that stand for them in the new one.
// Lines count from 0, and the ends are not included.
type Span struct{ OldStart, OldEnd, NewStart, NewEnd int }

// A Hunk is edits that are close to each other. Its span has the unchanged lines around them too.
type Hunk struct {
	Span
	Edits   []Span
	Heading []byte // follows the header; as in git, the last line above that begins with a letter
}

// Changed returns how many lines the hunk adds and removes.
func (h Hunk) Changed() (n int) {
	for _, e := range h.Edits {
		n += e.OldEnd - e.OldStart + e.NewEnd - e.NewStart
	}
	return n
}

func (d *Diff) group(edits []edit) (hunks []Hunk) {
	var heading []byte
	searched := 0 // heading is the last one among so many old lines
	for len(edits) > 0 {
		n := 1
		for n < len(edits) && edits[n].i0-edits[n-1].i1 <= 2*context {
			n++
		}
		first, last := edits[0], edits[n-1]
		lead, trail := min(context, first.i0), min(context, len(d.old.lines)-last.i1)
		for ; searched < first.i0-lead; searched++ {
			if line := d.old.lines[searched]; startsDeclaration(line) {
				heading = line
			}
		}
		h := Hunk{Span: Span{first.i0 - lead, last.i1 + trail, first.j0 - lead, last.j1 + trail}, Heading: heading}
		for _, e := range edits[:n] {
			h.Edits = append(h.Edits, Span{e.i0, e.i1, e.j0, e.j1})
		}
		hunks = append(hunks, h)
		edits = edits[n:]
	}
	return hunks
}

func startsDeclaration(line []byte) bool {
	lower := line[0] | 0x20
	return 'a' <= lower && lower <= 'z' || line[0] == '_'
}

// Unchanged returns the runs of lines before, between and after the edits.
func (d *Diff) Unchanged() (runs []Span) {
	oldAt, newAt := 0, 0
	for _, h := range d.Hunks {
		for _, e := range h.Edits {
			runs = append(runs, Span{oldAt, e.OldStart, newAt, e.NewStart})
			oldAt, newAt = e.OldEnd, e.NewEnd
		}
	}
	return append(runs, Span{oldAt, len(d.old.lines), newAt, len(d.new.lines)})
}

// OldLine returns a line of the old text.
func (d *Diff) OldLine(i int) []byte { return d.old.lines[i] }

// NewLine returns a line of the new text.
func (d *Diff) NewLine(i int) []byte { return d.new.lines[i] }

// Unified returns the hunks in the unified format, without the lines that name the files.
func (d *Diff) Unified() string {
	var b strings.Builder
	write := func(mark byte, lines [][]byte) {
		for _, line := range lines {
			b.WriteByte(mark)
			b.Write(line)
			if !bytes.HasSuffix(line, []byte("\n")) {
				b.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	for _, h := range d.Hunks {
		oldLines, newLines := lineRange(h.OldStart, h.OldEnd), lineRange(h.NewStart, h.NewEnd)
		header := fmt.Sprintf("@@ -%s +%s @@ %.80s", oldLines, newLines, h.Heading)
		b.WriteString(strings.TrimSpace(header) + "\n")
		at := h.OldStart
		for _, e := range h.Edits {
			write(' ', d.old.lines[at:e.OldStart])
			write('-', d.old.lines[e.OldStart:e.OldEnd])
			write('+', d.new.lines[e.NewStart:e.NewEnd])
			at = e.OldEnd
		}
		write(' ', d.old.lines[at:h.OldEnd])
	}
	return b.String()
}

func lineRange(start, end int) string {
	switch end - start {
	case 0:
		return fmt.Sprintf("%d,0", start)
	case 1:
		return fmt.Sprint(end)
	}
	return fmt.Sprintf("%d,%d", start+1, end-start)
}
