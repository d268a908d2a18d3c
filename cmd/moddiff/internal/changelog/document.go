// Package changelog finds a release's notes in a markdown file, and rewrites or
// checks their Dependencies section. The file is edited by whole lines, and is
// never rendered again.
package changelog

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"
)

// A document is a markdown file as lines, with what each line belongs to.
// Lines are counted from 0, and a range of them excludes its end.
type document struct {
	name     string
	encoding encoding
	lines    []line
	headings []heading
}

type line struct {
	text, eol string
	kind      lineKind
}

type lineKind uint8

const (
	prose     lineKind = iota // also the items of a list that stands in no other
	title                     // of a heading, or its underline
	nested                    // of a list or a block of code within a list
	verbatim                  // of code, HTML, a quotation or front matter
	separator                 // a thematic break, or the definition of a link
)

func (l line) blank() bool { return strings.TrimSpace(l.text) == "" }

type heading struct {
	span
	level int
	text  string // as a reader sees it
}

type span struct{ start, end int }

func parse(name string, data []byte) (*document, error) {
	content, enc, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	d := &document{name: name, encoding: enc, lines: splitLines(content)}
	d.markFrontMatter()

	source, starts := make([]byte, 0, len(content)+1), make([]int, len(d.lines))
	for i, l := range d.lines {
		starts[i] = len(source)
		source = append(append(source, l.forParser()...), '\n')
	}
	blocks := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))
	lineAt := func(offset int) int { return sort.SearchInts(starts, offset+1) - 1 }
	for block := blocks.Parse(mdtext.NewReader(source)).FirstChild(); block != nil; block = block.NextSibling() {
		d.note(block, source, lineAt)
	}
	return d, nil
}

// forParser returns the line without what the parser would misread, or would
// take a time for that grows with its square: 150,000 link definitions take it a minute.
func (l line) forParser() string {
	const maxNesting = 200 // bytes that open lists and quotations
	label, _, _ := strings.Cut(l.text, "]")
	switch markers := len(l.text) - len(strings.TrimLeft(l.text, ">-+*.)0123456789 \t")); {
	case l.kind == verbatim:
		return ""
	case strings.HasPrefix(label, "[") && strings.HasPrefix(l.text[len(label):], "]: ") && !strings.Contains(l.text, "-->"):
		return "***"
	case markers > maxNesting && strings.ContainsAny(l.text[:markers], "> \t"):
		return l.text[:maxNesting] + l.text[markers:]
	}
	return l.text
}

// note records one block of the document's top level.
func (d *document) note(block ast.Node, source []byte, lineAt func(offset int) int) {
	// extent reaches to the next block, be it a sibling or the parent's.
	extent := func(n ast.Node) span {
		s := span{lineAt(n.Pos()), len(d.lines)}
		for ; n != nil; n = n.Parent() {
			if next := n.NextSibling(); next != nil {
				s.end = lineAt(next.Pos())
				break
			}
		}
		return s
	}
	switch block := block.(type) {
	case *ast.Heading:
		first := lineAt(block.Pos())
		h := heading{span{first, first + 1}, block.Level, visible(string(block.Lines().Value(source)))}
		if n := block.Lines().Len(); n > 0 && block.Lines().At(0).Start == block.Pos() {
			h.end = first + n + 1 // underlined
			if isPlaceholder(d.lines[first].text) {
				// A rule right below an empty list makes a heading of it, which nobody meant.
				d.lines[h.end-1].kind = separator
				return
			}
		}
		d.headings = append(d.headings, h)
		d.mark(h.span, title)
	case *ast.List:
		for item := block.FirstChild(); item != nil; item = item.NextSibling() {
			for child := item.FirstChild(); child != nil; child = child.NextSibling() {
				if kind := child.Kind(); kind != ast.KindParagraph && kind != ast.KindTextBlock {
					d.mark(extent(child), nested)
				}
			}
		}
	case *ast.Paragraph, *ast.TextBlock:
	case *ast.ThematicBreak:
		d.mark(extent(block), separator)
	default:
		d.mark(extent(block), verbatim)
	}
}

func (d *document) mark(s span, kind lineKind) {
	for i := max(s.start, 0); i < s.end; i++ {
		d.lines[i].kind = kind
	}
}

// markFrontMatter sets aside a site generator's header, whose last key would
// otherwise read as an underlined heading.
func (d *document) markFrontMatter() {
	isFence := func(l line) bool { return strings.TrimSpace(l.text) == "---" }
	if len(d.lines) < 3 || !isFence(d.lines[0]) {
		return
	}
	key, _, isKey := strings.Cut(d.lines[1].text, ":")
	if end := slices.IndexFunc(d.lines[1:], isFence); end > 0 && isKey && !strings.ContainsAny(key, " #") {
		d.mark(span{0, end + 2}, verbatim)
	}
}

func splitLines(s string) []line {
	lines := make([]line, 0, strings.Count(s, "\n")+1)
	for s != "" {
		i := strings.IndexAny(s, "\r\n")
		if i < 0 {
			return append(lines, line{text: s})
		}
		end := i + 1
		if strings.HasPrefix(s[i:], "\r\n") {
			end++
		}
		lines, s = append(lines, line{text: s[:i], eol: s[i:end]}), s[end:]
	}
	return lines
}

// visible returns a heading's words without their markup. Above all it drops
// the targets of links, which often hold the previous release's version.
func visible(markdown string) string {
	var b strings.Builder
	closers := map[byte]int{')': strings.LastIndexByte(markdown, ')'), ']': strings.LastIndexByte(markdown, ']'), '>': strings.LastIndexByte(markdown, '>')}
	for i := 0; i < len(markdown); i++ {
		var closer byte
		switch rest := markdown[i:]; {
		case strings.HasPrefix(rest, "]("):
			closer = ')'
		case strings.HasPrefix(rest, "]["):
			closer = ']'
		case rest[0] == '<':
			closer = '>'
		}
		switch {
		case closers[closer] > i:
			i += 1 + strings.IndexByte(markdown[i+1:], closer)
		case !strings.ContainsRune("[]*`\\", rune(markdown[i])):
			b.WriteByte(markdown[i])
		}
	}
	words := strings.FieldsFunc(html.UnescapeString(b.String()), func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return strings.Contains(w, "://") }), " ")
}

// An edit replaces a range of lines, which may be empty.
type edit struct {
	span
	lines []string
}

// apply returns the file after edits that do not overlap. Of two insertions at
// one place, the earlier edit comes first.
func (d *document) apply(edits []edit) []byte {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var b strings.Builder
	eol, next := d.usualEOL(), 0
	open, spaced := false, false // the last line written has no end; it is a blank one of ours
	for _, e := range append(edits, edit{span: span{len(d.lines), len(d.lines)}}) {
		for ; next < e.start; next++ {
			b.WriteString(d.lines[next].text)
			b.WriteString(d.lines[next].eol)
			open, spaced = d.lines[next].eol == "", false
		}
		for _, text := range e.lines {
			if open {
				b.WriteString(eol)
			}
			if text != "" || !spaced {
				b.WriteString(text + eol)
			}
			open, spaced = false, text == ""
		}
		next = max(next, e.end)
	}
	return d.encoding.encode(b.String())
}

func (d *document) usualEOL() string {
	count := map[string]int{}
	for _, l := range d.lines {
		count[l.eol]++
	}
	return slices.MaxFunc([]string{"\n", "\r\n", "\r"}, func(a, b string) int { return count[a] - count[b] })
}

// place returns a line's position in the form that editors follow.
func (d *document) place(line int) string { return fmt.Sprintf("%s:%d", d.name, line+1) }
