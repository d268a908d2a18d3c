package license

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/moddiff/moddiff/internal/sets"
)

// readText returns the terms of a file. Each step takes out what it recognises, and the rest is left over.
func readText(s *scanner, text string) reading {
	var r reading
	words := split(text)
	unread := []byte(text)
	words = r.takeSPDXLines(text, words)
	words, outlined := r.takeOutlined(words, unread)
	words = r.takeMatches(s, words, unread)
	words = r.takeURLs(words)
	r.Names = sets.Sorted(r.Names)

	isPartOfLicense := partOfLicenses(r.Names)
	for _, paragraph := range paragraphs(withoutNotices(words)) {
		if isPartOfLicense(paragraph) {
			continue
		}
		for _, words := range sentences(paragraph) {
			r.Sentences = append(r.Sentences, sentence{Words: spell(words), Text: asWritten(text, words)})
		}
	}
	for _, words := range sentences(withoutNotices(outlined)) {
		r.Sentences = append(r.Sentences, sentence{Words: spell(words)})
	}
	return r
}

func (r *reading) takeSPDXLines(text string, words []word) (rest []word) {
	const tag, tagLength = "spdx license identifier", 3
	for i := 0; i < len(words); i++ {
		if !spells(words[i:], tag) {
			rest = append(rest, words[i])
			continue
		}
		end := i + tagLength
		for end < len(words) && !words[end].startsLine() {
			end++
		}
		line := text[words[i+tagLength-1].end:]
		if n := strings.IndexAny(line, "\r\n"); n >= 0 {
			line = line[:n]
		}
		e, ok := parseExpression(strings.Trim(line, ": \t*/->`"), spdxName)
		if ok {
			r.Names = append(r.Names, e.names()...)
			r.Expressions = append(r.Expressions, e.qualified()...)
		} else {
			rest = append(rest, words[i:end]...)
		}
		i = end - 1
	}
	return rest
}

// takeOutlined also blanks what it takes in unread, since such a licence may quote another.
func (r *reading) takeOutlined(words []word, unread []byte) (rest, taken []word) {
	for _, o := range outlines() {
		start, end := o.find(words)
		if start == end {
			continue
		}
		r.Names = append(r.Names, o.name)
		taken = append(taken, words[start:end]...)
		from, to := words[start].start, words[end-1].end
		copy(unread[from:to], bytes.Repeat([]byte(" "), to-from))
		words = slices.Concat(words[:start], words[end:])
	}
	return words, taken
}

func (r *reading) takeMatches(s *scanner, words []word, unread []byte) (rest []word) {
	takeUpTo := func(offset int) []word {
		n, _ := slices.BinarySearchFunc(words, offset, func(w word, offset int) int { return w.start - offset })
		taken := words[:n]
		words = words[n:]
		return taken
	}
	for _, m := range s.matches(unread) {
		r.Names = append(r.Names, m.ID)
		rest = append(rest, takeUpTo(m.Start)...)
		matched := takeUpTo(m.End)
		rest = append(rest, s.blanks(unread, m, matched)...)
		r.noteWithheld(m.ID, matched)
	}
	return append(rest, words...)
}

// noteWithheld makes it a term that a copy of the MIT licence lacks a right, which its pattern lets pass.
func (r *reading) noteWithheld(name string, words []word) {
	if name != "MIT" {
		return
	}
	for _, right := range []string{"sublicen", "sell"} {
		if !strings.Contains(spell(words), " "+right) {
			r.Sentences = append(r.Sentences, sentence{Words: "without " + right})
		}
	}
}

func (r *reading) takeURLs(words []word) (rest []word) {
	for _, w := range words {
		if name := nameOfURL(w); name != "" {
			r.Names = append(r.Names, name)
		} else {
			rest = append(rest, w)
		}
	}
	return rest
}

// titleWords can stand around a licence's name in its title, or in a line that only says that it applies.
const titleWords vocabulary = " the a an this is are license licence licenses licensed licenced released distributed" +
	" under terms of following software code project version v new simplified modified revised clause style" +
	" agreement expat text full see "

// partOfLicenses returns a test of whether a paragraph adds nothing to some licences:
// it is their title, or a long passage of their own text.
func partOfLicenses(names []string) func(paragraph []word) bool {
	const minPassage = 12 // words; a shorter one could mean something else on its own
	var titles, texts string
	for _, name := range names {
		titles += " " + spell(split(name+" "+fullName(pattern(name)))) + " "
		texts += " " + spell(split(pattern(name))) + " "
	}
	return func(paragraph []word) bool {
		isOther := func(w word) bool {
			isVersion := strings.HasPrefix(w.text, "v") && vocabulary(titles).has(w.text[1:])
			return !isVersion && !titleWords.has(w.text) && !vocabulary(titles).has(w.text)
		}
		if len(names) > 0 && !slices.ContainsFunc(paragraph, isOther) {
			return true
		}
		return len(paragraph) >= minPassage && vocabulary(texts).has(spell(paragraph))
	}
}

func paragraphs(words []word) [][]word {
	return runs(words, func(before, w word) bool { return w.startsParagraph() || !adjoins(before, w) })
}

func sentences(words []word) [][]word {
	return runs(words, func(_, w word) bool { return w.startsSentence() || w.startsParagraph() })
}

// asWritten returns words on one line, with their punctuation.
func asWritten(text string, words []word) string {
	start, end := words[0].start, words[len(words)-1].end
	end = len(text) - len(strings.TrimLeftFunc(text[end:], unicode.IsPunct))
	return strings.Join(strings.Fields(text[start:end]), " ")
}
