package license

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// A vocabulary is words with a space on both sides of each.
type vocabulary string

func (v vocabulary) has(word string) bool { return strings.Contains(string(v), " "+word+" ") }

func isNoWord(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) }

// words returns the runs of letters and digits of a text, in lower case.
func words(text string) []string { return strings.FieldsFunc(strings.ToLower(text), isNoWord) }

// lazy returns a regular expression that is compiled when it is first used.
func lazy(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
