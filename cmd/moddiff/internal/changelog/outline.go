package changelog

import (
	"bytes"
	"html"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"
)

// An excerpt is some of a document's lines, as the parser gets them.
type excerpt struct {
	source  []byte
	offsets []int // of each line in source
	numbers []int // of each line in the document
}

func (e *excerpt) lineAt(offset int) int { return e.numbers[sort.SearchInts(e.offsets, offset+1)-1] }

// outline finds the headings, and the kind of each line.
//
// A syntax tree takes some 25 times the memory of its text, so the parser gets
// the file in excerpts. The last block of one may go on, and starts the next.
func (d *document) outline() {
	parsers := parser.DefaultBlockParsers()
	for i, p := range parsers {
		if p.Value == parser.NewHTMLBlockParser() {
			parsers[i].Value = htmlParser{parser.NewHTMLBlockParser()}
		}
	}
	blocks := parser.NewParser(parser.WithBlockParsers(parsers...))
	for start, size := d.frontMatter(), 1024; start < d.length(); {
		e, end := d.excerpt(start, size)
		root := blocks.Parse(mdtext.NewReader(e.source))
		block := root.FirstChild()
		for ; block != nil && (block != root.LastChild() || end == d.length()); block = block.NextSibling() {
			d.note(block, e)
		}
		switch {
		case block == nil:
			start = end
		case block == root.FirstChild():
			size *= 4
		default:
			start = e.lineAt(block.Pos())
		}
	}
}

// An htmlParser ends a run of tags at a heading, as in "</details>\n# v1.2.2".
// Markdown wants a blank line there, and without this the next release's
// section would be rewritten as ours.
type htmlParser struct{ parser.BlockParser }

func (p htmlParser) Continue(node ast.Node, reader mdtext.Reader, pc parser.Context) parser.State {
	next, _ := reader.PeekLine()
	if block, ok := node.(*ast.HTMLBlock); ok && block.HTMLBlockType >= ast.HTMLBlockType6 && bytes.HasPrefix(next, []byte("#")) {
		last := block.Lines().At(block.Lines().Len() - 1)
		above := strings.TrimSpace(string(last.Value(reader.Source())))
		if strings.HasSuffix(above, ">") && !strings.Contains(above, "<pre") && !strings.Contains(above, "<code") {
			return parser.Close
		}
	}
	return p.BlockParser.Continue(node, reader, pc)
}

// excerpt returns up to size lines from start on, and the line that it stopped at.
// Of a run of plain lines, it takes only the ends: the rest are as those are.
func (d *document) excerpt(start, size int) (e *excerpt, end int) {
	e = &excerpt{}
	shapeAt := func(i int) shape {
		if i < start || i >= d.length() {
			return unusual
		}
		return d.line(i).shape()
	}
	before, this := unusual, shapeAt(start)
	for end = start; end < d.length() && len(e.numbers) < size; end++ {
		after := shapeAt(end + 1)
		if this == unusual || this != before || this != after {
			e.offsets, e.numbers = append(e.offsets, len(e.source)), append(e.numbers, end)
			e.source = append(append(e.source, d.line(end).forParser()...), '\n')
		}
		before, this = this, after
	}
	return e, end
}

// A shape is a sort of line that opens and closes nothing when it is repeated.
type shape int

const (
	unusual shape = iota
	empty
	sentence
	item
)

func (l line) shape() shape {
	startsWord := func(s string) bool { return s != "" && unicode.IsLetter(rune(s[0])) }
	switch {
	case l.text == "":
		return empty
	case strings.Contains(l.text, ">"): // it may close HTML
		return unusual
	case startsWord(l.text):
		return sentence
	case (strings.HasPrefix(l.text, "- ") || strings.HasPrefix(l.text, "* ")) && startsWord(l.text[2:]):
		return item
	}
	return unusual
}

// forParser returns the line without what would take the parser a time that
// grows with its square: 150,000 link definitions take it a minute.
func (l line) forParser() string {
	const maxNesting = 200 // bytes that open lists and quotations
	label, _, _ := strings.Cut(l.text, "]")
	switch markers := len(l.text) - len(strings.TrimLeft(l.text, ">-+*.)0123456789 \t")); {
	case strings.HasPrefix(label, "[") && strings.HasPrefix(l.text[len(label):], "]: ") && !strings.Contains(l.text, "-->"):
		return "***"
	case markers > maxNesting && strings.ContainsAny(l.text[:markers], "> \t"):
		return l.text[:maxNesting] + l.text[markers:]
	}
	return l.text
}

// note records one block of the document's top level.
func (d *document) note(block ast.Node, e *excerpt) {
	// mark reaches to the next block, be it a sibling or the parent's.
	mark := func(n ast.Node, kind lineKind) {
		s := span{e.lineAt(n.Pos()), d.length()}
		for ; n != nil; n = n.Parent() {
			if next := n.NextSibling(); next != nil {
				s.end = e.lineAt(next.Pos())
				break
			}
		}
		d.mark(s, kind)
	}
	switch block := block.(type) {
	case *ast.Heading:
		first, text := e.lineAt(block.Pos()), block.Lines()
		h := heading{span{first, first + 1}, block.Level, visible(string(text.Value(e.source)))}
		if text.Len() > 0 && text.At(0).Start == block.Pos() {
			h.end = e.lineAt(text.At(text.Len()-1).Start) + 2 // underlined
			if isPlaceholder(d.line(first).text) {
				// A rule right below an empty list makes a heading of it, which nobody meant.
				d.kinds[h.end-1] = separator
				return
			}
		}
		d.headings = append(d.headings, h)
		d.mark(h.span, title)
	case *ast.List:
		for item := block.FirstChild(); item != nil; item = item.NextSibling() {
			for child := item.FirstChild(); child != nil; child = child.NextSibling() {
				if kind := child.Kind(); kind != ast.KindParagraph && kind != ast.KindTextBlock {
					mark(child, nested)
				}
			}
		}
	case *ast.Paragraph:
	case *ast.ThematicBreak:
		mark(block, separator)
	default:
		mark(block, verbatim)
	}
}

func (d *document) mark(s span, kind lineKind) {
	for i := s.start; i < s.end; i++ {
		d.kinds[i] = kind
	}
}

// frontMatter marks a site generator's header, whose last key would otherwise
// read as an underlined heading, and returns the line after it.
func (d *document) frontMatter() int {
	isFence := func(i int) bool { return strings.TrimSpace(d.line(i).text) == "---" }
	if d.length() < 3 || !isFence(0) {
		return 0
	}
	key, _, isKey := strings.Cut(d.line(1).text, ":")
	for i := 2; isKey && !strings.ContainsAny(key, " #") && i < d.length(); i++ {
		if isFence(i) {
			d.mark(span{0, i + 1}, verbatim)
			return i + 1
		}
	}
	return 0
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
