package license

import (
	"bytes"
	"slices"
	"strings"

	"github.com/google/licensecheck"
)

// A scanner finds licences by licensecheck's patterns.
type scanner struct {
	patterns *licensecheck.Scanner
	phrases  map[string]map[string]bool // by licence: each three words in a row of its pattern
}

func newScanner(keep func(licensecheck.License) bool) (*scanner, error) {
	kept := slices.DeleteFunc(licensecheck.BuiltinLicenses(), func(l licensecheck.License) bool {
		return l.LRE == "" || !keep(l)
	})
	for i := range kept { // most copies of the GPL have another directory in its last link
		kept[i].LRE = strings.Replace(kept[i].LRE, "licenses/why-not-lgpl", " __1__ why-not-lgpl", 1)
	}
	patterns, err := licensecheck.NewScanner(kept)
	return &scanner{patterns: patterns, phrases: map[string]map[string]bool{}}, err
}

// matches returns the licences in a text. One without an SPDX name, such as the Commons Clause, is not among them.
func (s *scanner) matches(text []byte) (all []licensecheck.Match) {
	for _, m := range s.patterns.Scan(text).Match {
		if _, ok := spdxName(m.ID); ok {
			all = append(all, s.trimmed(text, m))
		}
	}
	return all
}

// trimmed returns a match without what stands before the licence. licensecheck extends
// a match back to the word "copyright", which would hide a sentence after a notice.
func (s *scanner) trimmed(text []byte, m licensecheck.Match) licensecheck.Match {
	const reach = 1024 // bytes, for the first word
	piece := bytes.Clone(text[:m.End][m.Start:])
	for start := 0; ; {
		words := split(string(piece[start:min(len(piece), start+reach)]))
		if len(words) == 0 || !words[0].isSign() && words[0].text != "copy" { // as in "&copy;"
			m.Start += start
			return m
		}
		mask(piece[start:], words[0])
		again := s.patterns.Scan(piece).Match
		if len(again) == 0 || again[0].ID != m.ID { // the pattern itself starts with the word
			m.Start += start
			return m
		}
		start = again[0].Start
	}
}

func mask(text []byte, w word) {
	copy(text[w.start:w.end], strings.Repeat("x", w.end-w.start))
}

// blanks returns those words of a match that fill a blank of its pattern, and are no names.
// A blank is meant for a holder, but takes any words.
func (s *scanner) blanks(text []byte, m licensecheck.Match, words []word) (filled []word) {
	const maxProbes = 200 // beyond these, each foreign word counts
	probes := 0
	isInBlank := func(w word) bool {
		probes++
		if probes > maxProbes || w.isAddress() {
			return true
		}
		piece := bytes.Clone(text[m.Start:m.End])
		w.start, w.end = w.start-m.Start, w.end-m.Start
		mask(piece, w)
		again := s.patterns.Scan(piece).Match
		return len(again) == 1 && again[0].ID == m.ID && again[0].Start == 0 && again[0].End == len(piece)
	}
	isApart := func(before, w word) bool { return !adjoins(before, w) }
	for _, run := range runs(s.foreign(m.ID, words), isApart) {
		if isHarmless(run) {
			continue
		}
		run = slices.DeleteFunc(run, func(w word) bool { return !isInBlank(w) })
		if !isHarmless(run) {
			filled = append(filled, run...)
		}
	}
	return filled
}

// isHarmless reports whether words are only notices and names.
func isHarmless(words []word) bool {
	rest := withoutNotices(words)
	return !slices.ContainsFunc(rest, isLicenseURL) && areNames(rest)
}

// aroundHolders has the usual words around a holder's name, for which some patterns have a blank too.
const aroundHolders = `
	neither the name of the; neither the names of the;
	nor the name of its contributors; nor the names of the contributors; nor the names of its contributors may be used;
	of its contributors may not be used`

// foreign returns the words that are in no phrase of a licence's pattern.
func (s *scanner) foreign(id string, words []word) (rest []word) {
	const n = 3
	if s.phrases[id] == nil {
		s.phrases[id] = map[string]bool{}
		own := split(pattern(id) + aroundHolders)
		for i := n; i <= len(own); i++ {
			s.phrases[id][spell(own[i-n:i])] = true
		}
	}
	end := 0 // of the last phrase
	for i, w := range words {
		if i+n <= len(words) && s.phrases[id][spell(words[i:i+n])] {
			end = i + n
		}
		if i >= end && !isLinkOf(id, w) {
			rest = append(rest, w)
		}
	}
	return rest
}

// isLinkOf reports whether w is an address that a licence's own text has.
func isLinkOf(id string, w word) bool {
	if !w.isAddress() {
		return false
	}
	url := strings.Replace(bareURL(w.text), "philosophy/", "licenses/", 1)
	return strings.Contains(strings.ToLower(pattern(id)), url)
}

// pattern returns licensecheck's pattern for a licence, or "".
func pattern(id string) string {
	for _, l := range licensecheck.BuiltinLicenses() {
		if l.ID == id && l.LRE != "" {
			return l.LRE
		}
	}
	return ""
}

// fullName returns the name of a licence in words, with which the first comment of its pattern starts.
func fullName(pattern string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(pattern, "/* \n"), "\n")
	return name
}
