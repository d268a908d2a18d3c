// Package span makes the text of documents and messages from typed pieces.
//
// A piece says what it is, such as a module path or text from a server, and the
// writers of package doc decide how to escape it. No constructor takes markup,
// and only a string constant can be our own words:
//
//	span.Format("%s is retracted: %s", span.Path(path), span.Foreign(reason))
//
// The package stands apart from doc so that the model can use it without the writers.
package span

import (
	"encoding/binary"
	"iter"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
)

// A Text is a sequence of spans, which no character of theirs can break into
// lines. It is immutable and comparable. The zero Text is empty.
type Text struct {
	encoded string // by Span.appendTo; a slice would not be comparable
}

// A Span is one piece of a [Text], as a writer reads it.
type Span struct {
	Kind     Kind
	Emphasis Emphasis
	Tone     Tone
	URL      string // what it links to, or ""
	Value    string // not escaped
}

// A Kind says what a span holds. Each is described at the function that makes it.
type Kind byte

// The kinds.
const (
	KindWords Kind = iota
	KindForeign
	KindName
	KindPath
	KindVersion
	KindReference
	KindCode
	KindFile
)

// An Emphasis is shown in every format.
type Emphasis byte

// The emphases.
const (
	NoEmphasis Emphasis = iota
	Strong              // bold
	Aside               // italic in markdown, faint in a terminal
)

// A Tone is shown only in a terminal with colours, where it takes the place of the [Emphasis].
type Tone byte

// The tones.
const (
	NoTone  Tone = iota
	Title        // bold
	Muted        // faint
	Info         // cyan
	Good         // green
	Caution      // yellow
	Bad          // red
	Alarm        // bold red
)

// A span is encoded as its kind, emphasis and tone, the lengths of its URL and value, and then these two.
const headerSize = 3 + 4 + 4

func (s Span) appendTo(b []byte) []byte {
	b = append(b, byte(s.Kind), byte(s.Emphasis), byte(s.Tone))
	b = binary.LittleEndian.AppendUint32(b, uint32(len(s.URL)))
	b = binary.LittleEndian.AppendUint32(b, uint32(len(s.Value)))
	b = append(b, s.URL...)
	return append(b, s.Value...)
}

func newText(kind Kind, value string) Text {
	if value == "" {
		return Text{}
	}
	var buffer [128]byte
	return Text{string(Span{Kind: kind, Value: value}.appendTo(buffer[:0]))}
}

// Spans returns the pieces of t, of which none is empty.
func (t Text) Spans() iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for rest := t.encoded; rest != ""; {
			urlEnd := headerSize + int(binary.LittleEndian.Uint32([]byte(rest[3:7])))
			end := urlEnd + int(binary.LittleEndian.Uint32([]byte(rest[7:11])))
			s := Span{
				Kind:     Kind(rest[0]),
				Emphasis: Emphasis(rest[1]),
				Tone:     Tone(rest[2]),
				URL:      rest[headerSize:urlEnd],
				Value:    rest[urlEnd:end],
			}
			if !yield(s) {
				return
			}
			rest = rest[end:]
		}
	}
}

// IsZero reports whether t is empty.
func (t Text) IsZero() bool { return t == Text{} }

// Equal reports whether t and u have the same spans.
func (t Text) Equal(u Text) bool { return t == u }

// String returns t as one line of plain text, without styles or links.
func (t Text) String() string {
	var b strings.Builder
	for s := range t.Spans() {
		b.WriteString(s.String())
	}
	return b.String()
}

// String returns the value as one line of plain text.
func (s Span) String() string {
	if s.Kind == KindFile {
		return text.Name(s.Value)
	}
	return text.Line(s.Value)
}

// Strong returns t in bold, but for the parts that have an emphasis already.
func (t Text) Strong() Text { return t.withDefaults(Span{Emphasis: Strong}) }

// Aside returns t as a side remark, but for the parts that have an emphasis already.
func (t Text) Aside() Text { return t.withDefaults(Span{Emphasis: Aside}) }

// Tone returns t in a tone, but for the parts that have one already.
func (t Text) Tone(tone Tone) Text { return t.withDefaults(Span{Tone: tone}) }

// Link returns t as the label of a link. A terminal shows only the label, and
// so does markdown unless url is of HTTP or HTTPS.
func (t Text) Link(url string) Text { return t.withDefaults(Span{URL: url}) }

// UpperWords returns t with our own words in capitals.
func (t Text) UpperWords() Text {
	var b []byte
	for s := range t.Spans() {
		if s.Kind == KindWords {
			s.Value = strings.ToUpper(s.Value)
		}
		b = s.appendTo(b)
	}
	return Text{string(b)}
}

func (t Text) withDefaults(defaults Span) Text {
	if defaults == (Span{}) {
		return t
	}
	b := make([]byte, 0, 512)
	for s := range t.Spans() {
		if s.Emphasis == NoEmphasis {
			s.Emphasis = defaults.Emphasis
		}
		if s.Tone == NoTone {
			s.Tone = defaults.Tone
		}
		if s.URL == "" {
			s.URL = defaults.URL
		}
		b = s.appendTo(b)
	}
	return Text{string(b)}
}
