// Package changelog finds a release's notes in a markdown file, and rewrites or
// checks their Dependencies section. The file is edited by whole lines, and is
// never rendered again.
package changelog

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A document is a markdown file as lines, with what each line belongs to.
// Lines are counted from 0, and a range of them excludes its end.
type document struct {
	name     string
	original []byte
	content  string
	starts   []int32 // of each line in content, and of the end
	kinds    []lineKind
	headings []heading
}

type line struct {
	text string // without its end
	kind lineKind
}

type lineKind uint8

const (
	prose      lineKind = iota // also the items of a top-level list
	title                      // of a heading, or its underline
	nested                     // of a list within a list
	nestedCode                 // of code, HTML or a quotation within a list
	markup                     // of HTML that is shown as text is
	verbatim                   // of code, a comment, a quotation or front matter
	separator                  // a thematic break, or the definition of a link
)

func (l line) blank() bool { return strings.TrimSpace(l.text) == "" }

func (l line) bulleted() bool {
	_, found := cutBullet(l.text)
	return found
}

// continuesItem reports whether the line is indented, and no item of its own.
func (l line) continuesItem() bool { return strings.HasPrefix(l.text, " ") && !l.bulleted() }

// inList reports whether the line is below an item, and no paragraph of it.
func (l line) inList() bool { return l.kind == nested || l.kind == nestedCode }

// outer reports whether the line is text outside any other block.
func (l line) outer() bool { return l.kind == prose || l.kind == markup }

// A heading is one of markdown, or a label that serves as one.
type heading struct {
	lineRange
	level int
	text  string // as a reader sees it
}

type lineRange struct{ start, end int }

func (s lineRange) contains(line int) bool { return s.start <= line && line < s.end }

func parse(name string, data []byte) (*document, error) {
	content, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	d := &document{name: name, original: data, content: content}
	d.starts = make([]int32, 1, strings.Count(content, "\n")+2)
	for i := range len(content) {
		endsLine := content[i] == '\n' || content[i] == '\r' && !strings.HasPrefix(content[i+1:], "\n")
		if endsLine || i == len(content)-1 {
			d.starts = append(d.starts, int32(i+1))
		}
	}
	d.kinds = make([]lineKind, d.length())
	d.outline()
	return d, nil
}

// length returns the number of lines.
func (d *document) length() int { return len(d.starts) - 1 }

func (d *document) line(i int) line {
	raw := d.raw(lineRange{i, i + 1})
	text := strings.TrimSuffix(strings.TrimSuffix(raw, "\n"), "\r")
	return line{text, d.kinds[i]}
}

func (d *document) lines(s lineRange) []line {
	lines := make([]line, s.end-s.start)
	for i := range lines {
		lines[i] = d.line(s.start + i)
	}
	return lines
}

// raw returns lines as the file has them, with their ends.
func (d *document) raw(s lineRange) string { return d.content[d.starts[s.start]:d.starts[s.end]] }

// An edit replaces a range of lines, which may be empty.
type edit struct {
	lineRange
	lines []string
}

// apply returns the file after edits that do not overlap. Of two insertions at
// one place, the earlier edit comes first.
func (d *document) apply(edits []edit) []byte {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	size := len(d.content)
	for _, e := range edits {
		size += len(strings.Join(e.lines, "\r\n")) + len("\r\n\r\n")
	}
	b := bytes.NewBuffer(make([]byte, 0, size))
	eol := d.usualEOL()
	next := 0
	open, spaced := false, false // the last line written has no end; it is a blank one of ours
	for _, e := range append(edits, edit{lineRange: lineRange{d.length(), d.length()}}) {
		if next < e.start {
			kept := d.raw(lineRange{next, e.start})
			b.WriteString(kept)
			open = !strings.ContainsAny(kept[len(kept)-1:], "\r\n")
			spaced = false
		}
		for _, text := range e.lines {
			if open {
				b.WriteString(eol)
			}
			if text != "" || !spaced {
				b.WriteString(text + eol)
			}
			open = false
			spaced = text == ""
		}
		next = max(next, e.end)
	}
	return encodeLike(d.original, b.Bytes())
}

func (d *document) usualEOL() string {
	crlf := strings.Count(d.content, "\r\n")
	lf := strings.Count(d.content, "\n") - crlf
	cr := strings.Count(d.content, "\r") - crlf
	switch max(lf, crlf, cr) {
	case lf:
		return "\n"
	case crlf:
		return "\r\n"
	}
	return "\r"
}

// place returns a line's position in the form that editors follow.
func (d *document) place(line int) string { return fmt.Sprintf("%s:%d", d.name, line+1) }
