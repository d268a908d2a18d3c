package license

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/google/licensecheck"
)

// holdersLength returns how many of a line's first words are holders. They end with their sentence.
func holdersLength(line []word) int {
	const maxHolders = 60 // words
	n := 0
	for n < min(len(line), maxHolders) && (n == 0 || !endsHolders(line[n-1], line[n:])) {
		n++
	}
	if !areNames(line[:n]) {
		return 0
	}
	return n
}

// endsHolders reports whether the holders end between a word and the rest of its line.
func endsHolders(before word, rest []word) bool {
	w := rest[0]
	isInitial := len(before.text) <= 2 && !bodies.has(before.text)
	isSmallFiller := fillers.has(w.text) && !w.capital
	isListed := strings.ContainsAny(w.before, ",&")
	goesOn := isInitial || isSmallFiller || isListed || w.isAddress() || w.isYear() || bodies.has(w.text)
	return reservationLength(rest) > 0 || (w.startsSentence() && !goesOn)
}

// areNames reports whether words can only be a list of holders. Each has a few words, none of them restrictive.
// Words that licences use, such as "free" or "research", are allowed only in the first name, or that of a body.
func areNames(words []word) bool {
	isFirst := true
	for _, name := range runs(words, startsName) {
		if slices.ContainsFunc(name, word.isRestrictive) {
			return false
		}
		count := countName(name)
		if !count.fitsName(isFirst) {
			return false
		}
		isFirst = isFirst && count.words == 0
	}
	return true
}

// startsName reports whether w begins another name in a list of holders.
func startsName(before, w word) bool {
	if bodies.has(w.text) || w.isAddress() {
		return false
	}
	isSeparated := strings.ContainsAny(w.before, ",;:(&–—") || strings.Contains(w.before, " -")
	return isSeparated || w.text == "and" || bodies.has(before.text) || before.isAddress()
}

// A nameCount describes the words of what may be the name of one holder.
type nameCount struct {
	words     int  // other than fillers, numbers, addresses, initials and the likes of "Inc."
	ordinary  int  // of those, the ones that licences use
	lowerCase int  // and the ones without a capital
	isBody    bool // it is that of a company or a group
}

func countName(name []word) nameCount {
	var count nameCount
	for _, w := range name {
		if w.marksHolder() {
			count.isBody = true
			continue
		}
		if fillers.has(w.text) || w.isNumber() || w.isAddress() || len(w.text) == 1 {
			continue
		}
		count.words++
		if len(w.text) > 2 && !alsoNames.has(w.text) && isOrdinary(w.text) {
			count.ordinary++
		}
		if !w.capital && !w.isJoined() {
			count.lowerCase++
		}
	}
	return count
}

// fitsName reports whether there are few enough words for a name, and not for a sentence.
func (c nameCount) fitsName(isFirst bool) bool {
	const maxWords = 5
	maxOrdinary := 0
	switch {
	case c.isBody:
		maxOrdinary = 2
	case isFirst:
		maxOrdinary = 1
	}
	return c.words <= maxWords && c.ordinary <= maxOrdinary && c.lowerCase <= 1+maxOrdinary
}

// marksHolder reports whether a word shows that a name is that of a holder, as "Inc.", "B.V." and a mail address do.
func (w word) marksHolder() bool {
	isAbbreviation := len(w.text) == 1 && w.before == "." && w.capital
	return bodies.has(w.text) || w.isMail() || w.text == "dot" || isAbbreviation
}

// isJoined reports whether a word goes on with the one before, as in "example.com" and "go-widget".
func (w word) isJoined() bool { return w.before == "." || w.before == "-" || w.before == "_" }

// isRestrictive reports whether a word cannot be part of a name.
func (w word) isRestrictive() bool {
	if w.isAddress() {
		_, path, _ := strings.Cut(strings.TrimPrefix(w.text, "http://"), "/")
		return slices.ContainsFunc(strings.FieldsFunc(path, func(r rune) bool { return !inWord(r) }), restrictive.has)
	}
	// In a script without spaces, one word can be a sentence.
	const maxPersonalName = 3
	first, _ := utf8.DecodeRuneInString(w.text)
	if unicode.In(first, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
		isCompany := strings.HasSuffix(w.text, "公司") || strings.HasSuffix(w.text, "会社")
		return !isCompany && utf8.RuneCountInString(w.text) > maxPersonalName
	}
	return restrictive.has(w.text)
}

var ordinary struct {
	once  sync.Once
	words map[string]bool
}

// isOrdinary reports whether the text of some known licence has a word, in lower case.
func isOrdinary(text string) bool {
	ordinary.once.Do(func() {
		ordinary.words = map[string]bool{}
		for _, l := range licensecheck.BuiltinLicenses() {
			for field := range strings.FieldsSeq(l.LRE) {
				ordinary.words[strings.TrimRight(field, ".,;:")] = true
			}
		}
	})
	return ordinary.words[text]
}
