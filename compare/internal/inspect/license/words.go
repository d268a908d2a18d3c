package license

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A word is a run of letters and digits, a "©", or a web or mail address.
type word struct {
	text       string // in lower case
	start, end int    // in the file
	before     string // what stands between it and the word before
	capital    bool
}

// A vocabulary is words with a space on both sides of each.
type vocabulary string

func (v vocabulary) has(text string) bool { return strings.Contains(string(v), " "+text+" ") }

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) }

// split returns the words of a text.
func split(text string) (words []word) {
	for at := 0; ; {
		skip := strings.IndexFunc(text[at:], func(r rune) bool { return inWord(r) || r == '©' })
		if skip < 0 {
			return words
		}
		start := at + skip
		rest := text[start:]
		first, n := utf8.DecodeRuneInString(rest)
		if address := addressAt(rest); address != "" {
			n = len(address)
		} else if first != '©' {
			n = len(rest) - len(strings.TrimLeftFunc(rest, inWord))
		}
		words = append(words, word{
			text:    strings.Replace(strings.ToLower(rest[:n]), "https://", "http://", 1),
			start:   start,
			end:     start + n,
			before:  text[at:start],
			capital: unicode.IsUpper(first),
		})
		at = start + n
	}
}

// addressAt returns the web or mail address that s starts with, if any.
func addressAt(s string) string {
	const maxAddress = 200
	s = s[:min(len(s), maxAddress)]
	endsAddress := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`<>()[]{}",;`, r) }
	if end := strings.IndexFunc(s, endsAddress); end >= 0 {
		s = s[:end]
	}
	s = strings.TrimRight(s, "./*_`")
	isWeb := strings.HasPrefix(s, "http://") || strings.HasPrefix(s, "https://") || strings.HasPrefix(s, "www.")
	if isWeb || strings.Contains(s, "@") {
		return s
	}
	return ""
}

func (w word) isNumber() bool  { return strings.Trim(w.text, "0123456789") == "" }
func (w word) isYear() bool    { return len(w.text) == 4 && w.isNumber() }
func (w word) isMail() bool    { return strings.Contains(w.text, "@") }
func (w word) isAddress() bool { return strings.ContainsAny(w.text, "@/.") }

func (w word) startsLine() bool {
	return w.start == len(w.before) || strings.ContainsAny(w.before, "\r\n")
}

func (w word) startsParagraph() bool {
	return strings.Count(w.before, "\n") > 1 || strings.Count(w.before, "\r") > 1
}

func (w word) startsSentence() bool {
	return strings.ContainsAny(w.before, ".!?。") && w.before != "."
}

// runs cuts words before each one that starts a new run.
func runs(words []word, starts func(before, w word) bool) (all [][]word) {
	from := 0
	for i := 1; i <= len(words); i++ {
		if i == len(words) || starts(words[i-1], words[i]) {
			all = append(all, words[from:i])
			from = i
		}
	}
	return all
}

// adjoins reports whether no word of the file stands between two words.
func adjoins(before, w word) bool { return before.end+len(w.before) == w.start }

// spell returns words as a phrase, which case, punctuation and wrapping do not change.
func spell(words []word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}

// spells reports whether words start with a phrase.
func spells(words []word, phrase string) bool {
	for want := range strings.SplitSeq(phrase, " ") {
		if len(words) == 0 || words[0].text != want {
			return false
		}
		words = words[1:]
	}
	return true
}
