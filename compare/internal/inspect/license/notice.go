package license

import (
	"slices"
	"strings"
)

const (
	// leadIns are the words before "Copyright" that say what a notice is for.
	leadIns vocabulary = " original modified work works portions parts modifications extensions additions spdx "

	// bodies end the name of a company or a group.
	bodies vocabulary = " inc ltd llc llp gmbh ag ab co corp corporation company limited foundation university institute" +
		" author authors contributor contributors developers maintainers team project community affiliates others" +
		" licensors group labs systems technologies organization organisation "

	// fillers say nothing among holders. Some are the blanks of a template.
	fillers vocabulary = " a and or the of by at c de der van von its their other present et al individual respective" +
		" copyright copyrights © holder holders owner owners name names yyyy year software dba nor my dot com org net "

	// alsoNames are words of licences that people are often called.
	alsoNames vocabulary = " will may mark grant bill page long young "

	// restrictive words are never part of a name.
	restrictive vocabulary = " no non not only except unless without if for is are must shall cannot you your use uses usage" +
		" license licence licensed licenses terms eula commercial commercially noncommercial nonprofit proprietary confidential" +
		" prohibited forbidden banned restricted excluded revoked reserved resale evaluation trial demo military personal" +
		" private internal academic educational unpublished unlicensed expires until fee fees paid "
)

// withoutNotices returns the words that are not part of a copyright notice.
//
// A notice is a sign, years and holders, on one line. Where the holders could be anything
// but names they stay, so that a restriction cannot hide among them.
func withoutNotices(words []word) (rest []word) {
	afterNotice := false // the line before was all notice
	for _, line := range runs(words, breaksLine) {
		if afterNotice && !line[0].startsParagraph() && continuesNotice(line) {
			continue
		}
		kept := len(rest)
		for i := 0; i < len(line); {
			n := noticeLength(line[i:], i == 0 || line[i].startsSentence())
			if n == 0 {
				rest = append(rest, line[i])
			}
			i += max(n, 1)
		}
		afterNotice = len(rest) == kept
	}
	return rest
}

// breaksLine reports whether w starts a line, other than one of a notice that is plainly wrapped.
func breaksLine(before, w word) bool {
	const unfinished vocabulary = " copyright the and all rights "
	isWrapped := (unfinished.has(before.text) || before.isYear()) && !w.startsParagraph() && !w.isSign()
	return !adjoins(before, w) || w.startsLine() && !isWrapped
}

// continuesNotice reports whether a line below a notice has further holders. A name alone does not show that.
func continuesNotice(line []word) bool {
	afterComma := strings.HasPrefix(line[0].before, ",")
	showsHolder := func(w word) bool { return w.isYear() || w.marksHolder() }
	isMarked := afterComma || line[0].isAddress() || slices.ContainsFunc(line, showsHolder)
	return isMarked && holdersLength(line) == len(line)
}

// noticeLength returns the length of the notice that the rest of a line starts with, or 0.
func noticeLength(line []word, startsSentence bool) int {
	if n := reservationLength(line); n > 0 {
		return n
	}
	const maxLeadIns, maxSigns = 3, 3
	start := 0
	if startsSentence {
		start = countLeading(line, maxLeadIns, func(w word) bool { return leadIns.has(w.text) })
	}
	signs := countLeading(line[start:], maxSigns, word.isSign)
	if signs == 0 {
		return 0
	}
	years := countLeading(line[start+signs:], len(line), word.isYear)
	beforeHolders := start + signs + years
	if years > 0 {
		return beforeHolders + holdersLength(line[beforeHolders:])
	}

	// Without a year, only "Copyright" or "©" at the start of a sentence, with holders, is a notice.
	sign := line[start]
	isSpelledOut := sign.text == "©" || (sign.capital && sign.text != "c")
	if !startsSentence || !isSpelledOut {
		return 0
	}
	if holders := holdersLength(line[beforeHolders:]); holders > 0 {
		return beforeHolders + holders
	}
	return 0
}

// countLeading returns how many of the first words satisfy is, up to most.
func countLeading(words []word, most int, is func(word) bool) int {
	n := 0
	for n < min(len(words), most) && is(words[n]) {
		n++
	}
	return n
}

func (w word) isSign() bool {
	const signs vocabulary = " copyright copyrights © filecopyrighttext "
	return signs.has(w.text) || w.text == "c" && strings.HasSuffix(w.before, "(")
}

// reservationLength returns the length of "All rights reserved" if words start with that and no more.
func reservationLength(words []word) int {
	const n = 3
	if !spells(words, "all rights reserved") && !spells(words, "all right reserved") {
		return 0
	}
	if len(words) > n && !words[n].startsSentence() && !words[n].isSign() {
		return 0
	}
	return n
}
