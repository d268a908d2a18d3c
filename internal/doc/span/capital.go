package span

import (
	"unicode"
	"unicode/utf8"
)

// Capitalized returns t as the start of a sentence: with a capital, if it starts with our own words.
func (t Text) Capitalized() Text {
	var b []byte
	for s := range t.Spans() {
		if b == nil && s.Kind == KindWords {
			first, size := utf8.DecodeRuneInString(s.Value)
			s.Value = string(unicode.ToUpper(first)) + s.Value[size:]
		}
		b = s.appendTo(b)
	}
	return Text{string(b)}
}
