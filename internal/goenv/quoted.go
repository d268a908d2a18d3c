package goenv

import (
	"strings"
	"unicode"
)

// SplitQuoted splits a setting such as GOFLAGS at spaces, as the go command does: a word may be
// in quotes as a whole, and nothing escapes. A quote that is never closed is a part of its word.
func SplitQuoted(s string) []string {
	var words []string
	for s = strings.TrimSpace(s); s != ""; s = strings.TrimSpace(s) {
		var word string
		word, s = cutWord(s)
		words = append(words, word)
	}
	return words
}

func cutWord(s string) (word, rest string) {
	if quote := s[:1]; quote == `"` || quote == "'" {
		if word, rest, closed := strings.Cut(s[1:], quote); closed {
			return word, rest
		}
	}
	if end := strings.IndexFunc(s, unicode.IsSpace); end >= 0 {
		return s[:end], s[end:]
	}
	return s, ""
}
