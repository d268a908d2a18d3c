package license

import "strings"

// An outline recognises a licence that licensecheck lacks, by its title and where it ends.
// It cannot tell whether the text between was edited, so all of that is compared,
// and with it the parameters that such a licence has.
type outline struct {
	name     string
	titles   []string // it has one of these
	openings []string // it starts at the first of these or of the titles
	endings  []string // it ends with the last of these
	maxWords int
}

func outlines() []outline {
	const future = "functional source license version 1 1 "
	return []outline{
		{
			name:     "BUSL-1.1",
			titles:   []string{"business source license 1 1"},
			openings: []string{"license text copyright", "parameters licensor"},
			endings:  []string{"infringement and title", "in any other way", "source license as stated in this license"},
			maxWords: 1200,
		},
		{
			name:     "Elastic-2.0",
			titles:   []string{"elastic license 2 0"},
			endings:  []string{"and similar rights"},
			maxWords: 700,
		},
		{
			name:     "FSL-1.1-ALv2",
			titles:   []string{future + "alv2", future + "apache 2 0"},
			endings:  []string{"limitations under the license"},
			maxWords: 700,
		},
		{
			name:     "FSL-1.1-MIT",
			titles:   []string{future + "mit"},
			endings:  []string{"dealings in the software"},
			maxWords: 800,
		},
	}
}

// find returns where the licence is among words. Both are 0 if it is not.
func (o outline) find(words []word) (start, end int) {
	for start < len(words) && lengthOfAny(words[start:], o.openings)+lengthOfAny(words[start:], o.titles) == 0 {
		start++
	}
	hasTitle := false
	for i := start; i < min(len(words), start+o.maxWords); i++ {
		hasTitle = hasTitle || lengthOfAny(words[i:], o.titles) > 0
		if n := lengthOfAny(words[i:], o.endings); n > 0 && hasTitle {
			end = i + n
		}
	}
	if end == 0 {
		return 0, 0
	}
	return start, end
}

// lengthOfAny returns the length of the phrase that words start with, or 0.
func lengthOfAny(words []word, phrases []string) int {
	for _, phrase := range phrases {
		if spells(words, phrase) {
			return strings.Count(phrase, " ") + 1
		}
	}
	return 0
}
