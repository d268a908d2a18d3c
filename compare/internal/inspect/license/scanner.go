package license

import (
	"slices"
	"strings"

	"github.com/google/licensecheck"
)

// A scanner finds the texts and short notices of some licences. The zero value has none yet.
type scanner struct {
	licenses []licensecheck.License
	compiled *licensecheck.Scanner
	phrases  map[string]map[string]bool // by licence
}

func (s *scanner) load(licenses []licensecheck.License) error {
	if slices.Equal(licenses, s.licenses) {
		return nil
	}
	compiled, err := licensecheck.NewScanner(licenses)
	if err != nil {
		return err
	}
	*s = scanner{licenses: licenses, compiled: compiled, phrases: map[string]map[string]bool{}}
	for _, l := range licenses {
		s.phrases[l.ID] = phrasesOf(l.LRE)
	}
	return nil
}

var leadingSign = lazy(`(?i)^[^\pL\pN]*?(copyright|©|\(c\)|&copy;)`)

// matches returns the licences in a text. licensecheck extends each back to the word
// "copyright", which would hide a sentence after a notice, so that is undone.
func (s *scanner) matches(text string) []licensecheck.Match {
	all := s.compiled.Scan([]byte(text)).Match
	for i := range all {
		m := &all[i]
		for {
			sign := leadingSign().FindString(text[m.Start:m.End])
			if sign == "" {
				break
			}
			again := s.compiled.Scan([]byte(text[m.Start+len(sign) : m.End])).Match
			if len(again) != 1 || again[0].ID != m.ID { // the pattern itself starts with the word
				break
			}
			m.Start += len(sign) + again[0].Start
		}
	}
	return all
}

const phraseLength = 3 // words

var (
	operator    = lazy(`\(\(|\)\)|\|\||__\d+__`)
	patternWord = lazy(`[\pL\pN\pM]+`)
)

// aroundHolders has usual words, most of them around a holder's name, for which some patterns have only a blank.
const aroundHolders = `|| neither the name of || neither the names of || nor the name of || nor the names of
	|| contributors may be used || may be used to || may not be used to || the State of New York`

// phrasesOf returns the phrases of a pattern's literal parts. A short part is one phrase.
func phrasesOf(pattern string) map[string]bool {
	phrases := map[string]bool{}
	for _, part := range operator().Split(pattern+aroundHolders, -1) {
		all := words(part)
		n := min(len(all), phraseLength)
		for i := n; i <= len(all); i++ {
			phrases[phrase(all[i-n:i])] = true
		}
	}
	return phrases
}

// phrase joins words. Like licensecheck, it takes a plural for its singular, and so https for http.
func phrase(words []string) string {
	return strings.ReplaceAll(strings.Join(words, " ")+" ", "s ", " ")
}

// insertions returns the parts of a match that are in no phrase of its pattern. They are markup, which
// licensecheck skips, or fill a blank, which is meant for a holder but takes any words.
func (s *scanner) insertions(id, match string) (inserted []string) {
	places := patternWord().FindAllStringIndex(match, -1)
	all := words(match)
	from, known := 0, 0 // the first word of an insertion, and the first after the last phrase
	for i := range len(places) + 1 {
		for n := 1; n <= phraseLength && i+n <= len(all); n++ {
			if s.phrases[id][phrase(all[i:i+n])] {
				known = max(known, i+n)
			}
		}
		if i >= known && i < len(places) {
			continue
		}
		if from < i {
			inserted = append(inserted, match[places[from][0]:places[i-1][1]])
		}
		from = i + 1
	}
	return inserted
}
