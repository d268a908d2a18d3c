package license

import (
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/sets"
)

// A reading is the terms of one file. It is stored as JSON.
type reading struct {
	Names       []string   `json:",omitempty"` // of the licences that are recognised
	Expressions []string   `json:",omitempty"` // of its SPDX lines
	Sentences   []sentence `json:",omitempty"`

	file File
}

// A sentence is part of the text that no pattern accounts for.
type sentence struct {
	Words       string // what is compared
	Text        string // as written, on one line
	IsParameter bool   `json:",omitempty"` // it is no leftover text: a licence has a place for it
}

var (
	spdxLine      = lazy(`(?i)SPDX-License-Identifier:?([^\n]*)`)
	url           = lazy(`(?i)(https?://|www\.)[\w./~#?=%+-]*\w`)
	blankLine     = lazy(`\n[^\pL\pN\n]*\n`)
	yearsOfNotice = lazy(`(?i)(copyright|\(c\)|©)([\s,–-]*(\d{4}|\(c\)|©))+`)
	oneSentence   = lazy(`(?s)[\pL\pN].*?([.!?]["”)]*(\s|$)|。|$)`)
)

// readText returns the terms of a file. Each step takes out what it recognises, and the rest is left over.
func readText(s *scanner, text string) reading {
	var r reading
	text = spdxLine().ReplaceAllStringFunc(text, r.takeSPDXLine)
	var rest []string
	end := 0
	for _, m := range s.matches(text) {
		r.Names = append(r.Names, m.ID)
		before := text[end:m.Start]
		if m.ID == businessSource {
			r.addSentences(before, true)
		} else {
			rest = append(rest, before)
		}
		for _, inserted := range s.insertions(m.ID, text[m.Start:m.End]) {
			hasLink := url().MatchString(inserted) // which may lead to more terms
			if hasLink || !areNames(withoutReservation(inserted)) {
				rest = append(rest, inserted)
			}
		}
		end = m.End
	}
	text = strings.Join(append(rest, text[end:]), "\n\n")
	text = url().ReplaceAllStringFunc(text, r.takeURL)
	r.Names = sets.Sorted(r.Names)
	r.addSentences(text, false)
	return r
}

// takeSPDXLine returns what is left of the line.
func (r *reading) takeSPDXLine(line string) string {
	written := spdxLine().FindStringSubmatch(line)[1]
	expression, names := parseExpression(strings.Trim(written, " \t*/->`"))
	if expression == "" {
		return line
	}
	r.Names = append(r.Names, names...)
	r.Expressions = append(r.Expressions, expression)
	return ""
}

// takeURL returns what is left of the URL.
func (r *reading) takeURL(url string) string {
	name := nameOfURL(url)
	if name == "" {
		return url
	}
	r.Names = append(r.Names, name)
	return ""
}

// addSentences adds those of a text that are neither a copyright notice nor the title of a recognised licence.
func (r *reading) addSentences(text string, areParameters bool) {
	isTitle := titleTest(r.Names)
	for _, paragraph := range blankLine().Split(text, -1) {
		for _, written := range oneSentence().FindAllString(withoutNotices(paragraph), -1) {
			if at := sign().FindStringIndex(written); at != nil && isTitle(words(written[:at[0]])) {
				written = written[at[0]:] // a title and a notice share a line
			}
			if isNotice(written) || isTitle(words(written)) {
				continue
			}
			r.Sentences = append(r.Sentences, sentence{
				Words:       comparedWords(written),
				Text:        strings.Join(strings.Fields(written), " "),
				IsParameter: areParameters,
			})
		}
	}
}

// comparedWords returns the words of a sentence, without the years of a notice, and with https for http.
func comparedWords(written string) string {
	written = yearsOfNotice().ReplaceAllString(written, "copyright ")
	written = strings.ReplaceAll(written, "http://", "https://")
	return strings.Join(words(written), " ")
}

// titleTest returns a test of whether a sentence only names one of some licences, or is a heading such as "License".
func titleTest(names []string) func(sentence []string) bool {
	around := vocabulary(" the a an this is are license licence licenses licensed licenced released distributed" +
		" terms of software code project version v new simplified modified revised clause style" +
		" agreement expat text full see copyright copying ")
	if len(bareSet(names)) == 1 { // beside several, "licensed under" says which of them applies
		around += "under "
	}
	own := words(strings.Join(names, " "))
	for _, l := range patternsOf(names...) {
		own = append(own, words(fullName(l.LRE))...)
	}
	isOwn := func(word string) bool {
		return slices.Contains(own, word) || slices.Contains(own, strings.TrimPrefix(word, "v"))
	}
	return func(sentence []string) bool {
		const maxHeading = 3 // words
		specific := slices.DeleteFunc(slices.Clone(sentence), around.has)
		if len(specific) == 0 {
			return len(names) > 0 && len(sentence) <= maxHeading
		}
		return len(slices.DeleteFunc(specific, isOwn)) == 0
	}
}
