package doc

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
)

// Markdown is made safe by code spans. They are the one form in which no forge finds
// mentions, references, links or HTML: backslashes do not stop the first three.
// Words are judged after their spans are joined, as two harmless halves can make a link.

// maxStrictSpan is the bytes that [Markdown.Strict] shows of one span.
const maxStrictSpan = 1000

// An inliner writes the markdown within lines. It reuses its buffers, as release notes can have many.
type inliner struct {
	Markdown
	spans            []span.Span
	splitter         splitter
	line, emphasized markup
	label, linkEnd   []byte
}

// inline returns t as markdown within a line.
func (m *inliner) inline(t span.Text) string {
	m.line.reset()
	m.spans = slices.AppendSeq(m.spans[:0], t.Spans())
	sameEmphasis := func(s span.Span) span.Emphasis { return s.Emphasis }
	for spans := m.spans; len(spans) > 0; {
		var run []span.Span
		run, spans = cutRun(spans, sameEmphasis)
		mark := emphasisMark(run[0].Emphasis)
		m.line.enclose(mark, m.links(run), []byte(mark))
	}
	return string(bytes.TrimSpace(m.line.bytes))
}

func emphasisMark(e span.Emphasis) string {
	switch e {
	case span.Strong:
		return "**"
	case span.Aside:
		return "_"
	}
	return ""
}

// links returns spans of one emphasis as markdown, which is valid until the next call.
func (m *inliner) links(spans []span.Span) []byte {
	m.emphasized.reset()
	for len(spans) > 0 {
		var run []span.Span
		run, spans = cutRun(spans, webURL)
		m.label = m.label[:0]
		for _, p := range m.pieces(run) {
			m.label = p.appendMarkdown(m.label)
		}
		url := webURL(run[0])
		if url == "" {
			m.emphasized.enclose("", m.label, nil)
			continue
		}
		m.linkEnd = append(m.linkEnd[:0], "]("...)
		m.linkEnd = append(appendURL(m.linkEnd, url), ')')
		m.emphasized.enclose("[", m.label, m.linkEnd)
	}
	return m.emphasized.bytes
}

// html returns t for a line of HTML, in which markdown is not read.
func (m *inliner) html(t span.Text) string {
	spans := slices.Collect(t.Spans())
	for i := range spans {
		spans[i].URL = ""
	}
	var b strings.Builder
	for _, p := range m.pieces(spans) {
		b.WriteString(p.html())
	}
	return strings.TrimSpace(b.String())
}

// cutRun splits spans after those that have the key of the first.
func cutRun[K comparable](spans []span.Span, key func(span.Span) K) (run, rest []span.Span) {
	end := 1
	for end < len(spans) && key(spans[end]) == key(spans[0]) {
		end++
	}
	return spans[:end], spans[end:]
}

// markup is a line of markdown in the making.
type markup struct{ bytes []byte }

func (b *markup) reset() { b.bytes = b.bytes[:0] }

// enclose adds markdown between two marks, which must touch it: its outer spaces stay outside.
func (b *markup) enclose(before string, markdown, after []byte) {
	if bytes.HasPrefix(markdown, []byte(" ")) {
		b.space()
	}
	if content := bytes.Trim(markdown, " "); len(content) > 0 {
		b.separate(before, content)
		b.bytes = append(b.bytes, before...)
		b.bytes = append(b.bytes, content...)
		b.bytes = append(b.bytes, after...)
	}
	if bytes.HasSuffix(markdown, []byte(" ")) {
		b.space()
	}
}

func (b *markup) space() {
	if !b.endsWith(' ') {
		b.bytes = append(b.bytes, ' ')
	}
}

// separate adds a space if the mark and content that come next would be misread without one.
func (b *markup) separate(mark string, content []byte) {
	makesImage := b.endsWith('!') && (mark == "[" || mark == "" && content[0] == '[')
	firstWord, _, _ := bytes.Cut(content, []byte(" "))
	touchesCode := bytes.IndexByte(firstWord, '`') >= 0 && len(b.bytes) > 0 && !b.endsWith('(') // see addCode
	if makesImage || touchesCode {
		b.space()
	}
}

func (b *markup) endsWith(c byte) bool { return len(b.bytes) > 0 && b.bytes[len(b.bytes)-1] == c }

// A piece is text that is harmless as it is, or else code.
type piece struct {
	text []byte
	code bool
}

// pieces returns spans as harmless text and code by turns, with single spaces between words.
// They are valid until the next call.
func (m *inliner) pieces(spans []span.Span) []piece {
	s := &m.splitter
	s.reset()
	for _, sp := range spans {
		value := sp.Value
		if m.Strict {
			value = clip(value)
		}
		value = text.Line(value)
		switch {
		case isCode(sp.Kind, value):
			s.addCode(strings.TrimSpace(value))
		case sp.Kind == span.KindPath || sp.Kind == span.KindVersion: // which would be code if it had a space
			s.addToWord(value, m.staysBare(sp))
		default:
			s.addProse(value, m.staysBare(sp))
		}
	}
	s.endWord()
	s.endPiece()
	return s.pieces
}

// isCode reports whether a span is code as a whole.
func isCode(kind span.Kind, value string) bool {
	switch kind {
	case span.KindCode, span.KindFile:
		return true
	case span.KindName:
		return !consistsOf(value, "./+- ") || strings.Contains(value, "www.")
	case span.KindPath:
		return !consistsOf(value, "./+-_~") || value[0] == '_' || value[0] == '~'
	case span.KindVersion:
		return !consistsOf(value, ".+-") || strings.Contains(value, "www.")
	}
	return false
}

// staysBare reports whether a span that is no code is left as it is, even if a forge would link it.
func (m Markdown) staysBare(s span.Span) bool {
	switch s.Kind {
	case span.KindName, span.KindPath, span.KindReference:
		return !m.Strict
	case span.KindVersion:
		return !m.Strict || webURL(s) != "" // a forge does not look for hashes in a link
	}
	return false
}

// A splitter finds the words of neighbouring spans, and makes pieces of them.
type splitter struct {
	pieces []piece

	text   []byte // of all pieces
	start  int    // of the last piece, which may still grow
	isCode bool   // of that piece

	word string // the last word, which may still grow
	bare string // the latest part of word that came from a span that stays bare
}

func (s *splitter) reset() { *s = splitter{pieces: s.pieces[:0], text: s.text[:0]} }

func (s *splitter) addProse(prose string, staysBare bool) {
	for {
		end := strings.IndexFunc(prose, unicode.IsSpace)
		if end < 0 {
			s.addToWord(prose, staysBare)
			return
		}
		s.addToWord(prose[:end], staysBare)
		s.endWord()
		afterSpace := !s.isCode && len(s.text) > s.start && s.text[len(s.text)-1] == ' '
		if !afterSpace {
			s.emit(" ", false)
		}
		prose = strings.TrimLeftFunc(prose[end:], unicode.IsSpace)
	}
}

// addCode adds code, which takes in a word that touches its start:
// with the fence between them, the two could be read as an email address.
func (s *splitter) addCode(code string) {
	if code == "" {
		return
	}
	if strings.HasSuffix(s.word, "(") || strings.HasSuffix(s.word, `"`) {
		s.endWord()
	}
	s.emit(s.word+code, true)
	s.word, s.bare = "", ""
}

func (s *splitter) addToWord(part string, staysBare bool) {
	s.word += part
	if staysBare {
		s.bare = part
	}
}

// endWord makes the last word code if it needs to be, but not the punctuation around it.
func (s *splitter) endWord() {
	word, bare := s.word, s.bare
	s.word, s.bare = "", ""
	if word == bare { // the usual case, which needs no look at the word
		s.emit(word, false)
		return
	}
	rest := strings.TrimLeft(word, `("`)
	core := strings.TrimRight(rest, `.,;:!?)"`)
	// Even a final "www." starts a link, which would run on into the code that follows.
	isHarmless := core == bare || !isActive(core) && !strings.Contains(strings.ToLower(rest), "www.")
	if isHarmless {
		s.emit(word, false)
		return
	}
	s.emit(word[:len(word)-len(rest)], false)
	s.emit(core, true)
	s.emit(rest[len(core):], false)
}

// emit adds text to the pieces. Code that touches code joins it, since their fences would.
func (s *splitter) emit(text string, code bool) {
	if text == "" {
		return
	}
	if code != s.isCode {
		s.endPiece()
		s.isCode = code
	}
	s.text = append(s.text, text...)
}

func (s *splitter) endPiece() {
	if len(s.text) > s.start {
		s.pieces = append(s.pieces, piece{s.text[s.start:], s.isCode})
		s.start = len(s.text)
	}
}

// isActive reports whether a forge could find markup, a mention, a reference or a URL in a word.
func isActive(word string) bool {
	if text.IsHash(word) || strings.Contains(strings.ToLower(word), "gh-") {
		return true
	}
	return strings.ContainsFunc(word, func(r rune) bool {
		return r < utf8.RuneSelf && !isAlphanumericOr(r, `.,;-+/'"()=?`)
	})
}

func (p piece) appendMarkdown(b []byte) []byte {
	if !p.code {
		return append(b, p.text...)
	}
	opening, closing := "`", "`"
	if bytes.IndexByte(p.text, '`') >= 0 {
		longest := 0
		for run := range bytes.FieldsFuncSeq(p.text, func(r rune) bool { return r != '`' }) {
			longest = max(longest, len(run))
		}
		fence := strings.Repeat("`", longest+1)
		opening, closing = fence+" ", " "+fence
	}
	b = append(b, opening...)
	b = append(b, p.text...)
	return append(b, closing...)
}

func (p piece) html() string {
	if !p.code {
		return string(p.text)
	}
	var b strings.Builder
	for _, r := range string(p.text) {
		if r >= utf8.RuneSelf || isAlphanumericOr(r, " ./-+=(),_") {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "&#%d;", r)
		}
	}
	return "<code>" + b.String() + "</code>"
}

// escapeLineStart keeps the markdown of a line from starting a list, a rule,
// an underline, a table or a forge's "/command".
func escapeLineStart(line string) string {
	if rest := strings.TrimLeft(line, "0123456789"); rest != line {
		marker, _, _ := strings.Cut(rest, " ")
		if marker == "." || marker == ")" {
			return line[:len(line)-len(rest)] + `\` + rest
		}
		return line
	}
	startsWord := len(line) > 1 && isAlphanumericOr(rune(line[1]), "")
	if line[0] == '/' || strings.ContainsRune("-+=:", rune(line[0])) && !startsWord {
		return `\` + line
	}
	return line
}

// webURL returns the page that a span links to, or "".
func webURL(s span.Span) string {
	if strings.HasPrefix(s.URL, "https://") || strings.HasPrefix(s.URL, "http://") {
		return s.URL
	}
	return ""
}

func appendURL(b []byte, url string) []byte {
	for _, c := range []byte(url) {
		if isAlphanumericOr(rune(c), "/.:@+-_~%?#=&") {
			b = append(b, c)
		} else {
			b = fmt.Appendf(b, "%%%02X", c)
		}
	}
	return b
}

func clip(s string) string {
	if len(s) <= maxStrictSpan {
		return s
	}
	end := maxStrictSpan
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + "…"
}

// consistsOf reports whether s has only ASCII letters, digits and the given punctuation.
func consistsOf(s, punctuation string) bool {
	for _, r := range s {
		if !isAlphanumericOr(r, punctuation) {
			return false
		}
	}
	return true
}

func isAlphanumericOr(r rune, punctuation string) bool {
	if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
		return true
	}
	for i := range len(punctuation) { // which is quicker than a call, for so few
		if rune(punctuation[i]) == r {
			return true
		}
	}
	return false
}
