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
	lineRange // of the lines that no earlier excerpt had
	source    []byte
	offsets   []int // of each line in source
	numbers   []int // of each line in the document
}

func (e *excerpt) lineAt(offset int) int { return e.numbers[sort.SearchInts(e.offsets, offset+1)-1] }

// outline finds the headings, and the kind of each line.
//
// A syntax tree takes some 200 times the memory of a list's text, so the parser
// gets the file in excerpts. Each begins with the few lines that open the blocks
// in which the last one stopped.
func (d *document) outline() {
	parsers := parser.DefaultBlockParsers()
	for i, p := range parsers {
		if p.Value == parser.NewHTMLBlockParser() {
			parsers[i].Value = htmlParser{parser.NewHTMLBlockParser()}
		}
	}
	blocks := parser.NewParser(parser.WithBlockParsers(parsers...))
	var open []int
	for start := d.frontMatter(); start < d.length(); {
		e := d.excerpt(open, start)
		root := blocks.Parse(mdtext.NewReader(e.source))
		for block := root.FirstChild(); block != nil; block = block.NextSibling() {
			d.note(block, e)
		}
		open = d.reopen(root.LastChild(), e)
		start = e.end
	}
}

// excerptSize is how many new lines the parser gets at a time.
const excerptSize = 1024

// gap stands for a blank line among the numbers of lines.
const gap = -1

// reopen returns the lines that bring the parser to where it is after e, whose last block is given.
func (d *document) reopen(block ast.Node, e *excerpt) (lines []int) {
	if block == nil || block.Kind() == ast.KindHeading {
		return nil
	}
	last := gap
	for ; block != nil && block.Type() == ast.TypeBlock; block = block.LastChild() {
		if block.Kind() == ast.KindList || block.Pos() < 0 || e.lineAt(block.Pos()) <= last {
			continue
		}
		// Not every block may interrupt a paragraph, and a blank line ends an empty item.
		if last != gap && strings.Trim(d.line(last).text, markers) != "" {
			lines = append(lines, gap)
		}
		last = e.lineAt(block.Pos())
		lines = append(lines, last)
		if block.Kind() == ast.KindHTMLBlock {
			if offset, hidden := hiddenFrom(block, e.source); hidden && e.lineAt(offset) > last {
				last = e.lineAt(offset)
				lines = append(lines, last)
			}
		}
	}
	written := e.end - 1
	for written > last && d.line(written).blank() {
		written--
	}
	for _, i := range []int{written, e.end - 1} {
		if i > last {
			lines = append(lines, i)
			last = i
		}
	}
	return lines
}

// An htmlParser ends a run of tags at a heading, as in "</details>\n# v1.2.2".
// Markdown wants a blank line there, and without this the next release's
// section would be rewritten as ours.
type htmlParser struct{ parser.BlockParser }

func (p htmlParser) Continue(node ast.Node, reader mdtext.Reader, pc parser.Context) parser.State {
	next, _ := reader.PeekLine()
	if block, ok := node.(*ast.HTMLBlock); ok && block.HTMLBlockType >= ast.HTMLBlockType6 && bytes.HasPrefix(next, []byte("#")) {
		if _, hidden := hiddenFrom(block, reader.Source()); !hidden {
			return parser.Close
		}
	}
	return p.BlockParser.Continue(node, reader, pc)
}

// hiddenFrom returns the offset of the line that opens the code or the comment in which a run of tags ends.
func hiddenFrom(block ast.Node, source []byte) (offset int, hidden bool) {
	closer := ""
	for i := range block.Lines().Len() {
		l := block.Lines().At(i)
		if closer == "" {
			offset = l.Start
		}
		closer = awaited(closer, string(l.Value(source)))
	}
	return offset, closer != ""
}

// awaited returns the tag that ends the code or the comment that is open after a line of HTML, given that before it.
func awaited(closer, text string) string {
	if closer != "" && !strings.Contains(text, closer) {
		return closer
	}
	for _, pair := range [][2]string{{"<!--", "-->"}, {"<pre", "</pre"}, {"<code", "</code"}} {
		if strings.LastIndex(text, pair[0]) > strings.LastIndex(text, pair[1]) {
			return pair[1]
		}
	}
	return ""
}

// excerpt returns the lines open, and then some from start on. Of a run of plain
// lines, it takes only the ends: the rest are as those are.
func (d *document) excerpt(open []int, start int) *excerpt {
	e := &excerpt{lineRange: lineRange{start, start}}
	add := func(i int) {
		if i != gap {
			e.offsets = append(e.offsets, len(e.source))
			e.numbers = append(e.numbers, i)
			e.source = append(e.source, d.line(i).forParser()...)
		}
		e.source = append(e.source, '\n')
	}
	for _, i := range open {
		add(i)
	}
	shapeAt := func(i int) shape {
		if i >= d.length() {
			return unusual
		}
		return d.line(i).shape()
	}
	before := unusual
	this := shapeAt(start)
	for ; e.end < d.length() && len(e.numbers) < len(open)+excerptSize; e.end++ {
		after := shapeAt(e.end + 1)
		if this == unusual || this != before || this != after {
			add(e.end)
		}
		before, this = this, after
	}
	return e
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
	case strings.ContainsAny(l.text, "<>"): // it may open or close HTML
		return unusual
	case startsWord(l.text):
		return sentence
	case (strings.HasPrefix(l.text, "- ") || strings.HasPrefix(l.text, "* ")) && startsWord(l.text[2:]):
		return item
	}
	return unusual
}

// markers are the bytes that open lists and quotations.
const markers = ">-+*.)0123456789 \t"

// forParser returns the line without what would take the parser a time that
// grows with its square: 150,000 link definitions take it a minute.
func (l line) forParser() string {
	const maxNesting = 200 // bytes of markers
	label, _, _ := strings.Cut(l.text, "]")
	switch depth := len(l.text) - len(strings.TrimLeft(l.text, markers)); {
	case strings.HasPrefix(label, "[") && strings.HasPrefix(l.text[len(label):], "]: ") && !strings.Contains(l.text, "-->"):
		return "***"
	case depth > maxNesting && strings.ContainsAny(l.text[:depth], "> \t"):
		return l.text[:maxNesting] + l.text[depth:]
	}
	return l.text
}

// note records one block of the document's top level.
func (d *document) note(block ast.Node, e *excerpt) {
	switch block := block.(type) {
	case *ast.Heading:
		first := e.lineAt(block.Pos())
		text := block.Lines()
		h := heading{lineRange{first, first + 1}, block.Level, visible(string(text.Value(e.source)))}
		if text.Len() > 0 && text.At(0).Start == block.Pos() {
			h.end = e.lineAt(text.At(text.Len()-1).Start) + 2 // underlined
			if isPlaceholder(d.line(first).text) {
				// A rule right below an empty list makes a heading of it, which nobody meant.
				d.kinds[h.end-1] = separator
				return
			}
		}
		d.headings = append(d.headings, h)
		d.mark(h.lineRange, title)
	case *ast.List:
		d.noteItems(block, e)
	case *ast.Paragraph:
	case *ast.ThematicBreak:
		d.mark(e.extent(block), separator)
	case *ast.HTMLBlock:
		d.mark(e.extent(block), verbatim)
		if block.HTMLBlockType >= ast.HTMLBlockType6 {
			d.noteMarkup(block, e)
		}
	default:
		d.mark(e.extent(block), verbatim)
	}
}

func (d *document) noteItems(list ast.Node, e *excerpt) {
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		for child := item.FirstChild(); child != nil; child = child.NextSibling() {
			switch child.Kind() {
			case ast.KindParagraph, ast.KindTextBlock:
			case ast.KindList:
				if list.Parent().Kind() == ast.KindDocument {
					d.mark(e.extent(child), nested)
				}
				d.noteItems(child, e)
			default:
				d.mark(e.extent(child), nestedCode)
			}
		}
	}
}

// noteMarkup marks the lines of a run of tags that are neither code nor a comment.
func (d *document) noteMarkup(block ast.Node, e *excerpt) {
	s := e.extent(block)
	closer := ""
	first, _ := slices.BinarySearch(e.numbers, e.lineAt(block.Pos()))
	for k := first; k < len(e.numbers) && e.numbers[k] < s.start; k++ {
		closer = awaited(closer, d.line(e.numbers[k]).text)
	}
	for i := s.start; i < s.end; i++ {
		before := closer
		closer = awaited(closer, d.line(i).text)
		if before == "" && closer == "" {
			d.kinds[i] = markup
		}
	}
}

// extent returns a block's new lines. They reach to the next block, be it a sibling or the parent's.
func (e *excerpt) extent(n ast.Node) lineRange {
	s := lineRange{max(e.lineAt(n.Pos()), e.start), e.end}
	for ; n != nil; n = n.Parent() {
		if next := n.NextSibling(); next != nil {
			s.end = e.lineAt(next.Pos())
			break
		}
	}
	return s
}

func (d *document) mark(s lineRange, kind lineKind) {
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
			d.mark(lineRange{0, i + 1}, verbatim)
			return i + 1
		}
	}
	return 0
}

// visible returns a heading's words without their markup. Above all it drops
// the targets of links, which often hold the previous release's version.
func visible(markdown string) string {
	var b strings.Builder
	closers := map[byte]int{ // the last of each
		')': strings.LastIndexByte(markdown, ')'),
		']': strings.LastIndexByte(markdown, ']'),
		'>': strings.LastIndexByte(markdown, '>'),
	}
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
	isInvisible := func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }
	words := strings.FieldsFunc(html.UnescapeString(b.String()), isInvisible)
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return strings.Contains(w, "://") }), " ")
}
