package license

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/google/licensecheck"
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
	goesOn := false // the line before was all notice
	for _, line := range runs(words, breaksLine) {
		if goesOn && !line[0].startsParagraph() && continuesNotice(line) {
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
		goesOn = len(rest) == kept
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
	sign := 0
	for startsSentence && sign < min(len(line), maxLeadIns) && leadIns.has(line[sign].text) {
		sign++
	}
	n := sign
	for n < min(len(line), sign+maxSigns) && line[n].isSign() {
		n++
	}
	if n == sign {
		return 0
	}
	signs := n
	for n < len(line) && line[n].isYear() {
		n++
	}
	isDated := n > signs
	if isDated {
		return n + holdersLength(line[n:])
	}
	isSpelledOut := line[sign].capital && line[sign].text != "c" || line[sign].text == "©"
	if !startsSentence || !isSpelledOut {
		return 0
	}
	if holders := holdersLength(line[n:]); holders > 0 {
		return n + holders
	}
	return 0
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

func endsHolders(before word, rest []word) bool {
	w := rest[0]
	isInitial := len(before.text) <= 2 && !bodies.has(before.text)
	goesOn := isInitial || w.isAddress() || w.isYear() || bodies.has(w.text) ||
		fillers.has(w.text) && !w.capital || strings.ContainsAny(w.before, ",&")
	return reservationLength(rest) > 0 || w.startsSentence() && !goesOn
}

// areNames reports whether words can only be a list of holders. Each has a few words, none of them restrictive.
// Words that licences use, such as "free" or "research", are allowed only in the first name, or that of a body.
func areNames(words []word) bool {
	const maxName = 5
	startsName := func(before, w word) bool {
		if bodies.has(w.text) || w.isAddress() {
			return false
		}
		isSeparated := strings.ContainsAny(w.before, ",;:(&–—") || strings.Contains(w.before, " -")
		return isSeparated || w.text == "and" || bodies.has(before.text) || before.isAddress()
	}
	isFirst := true
	for _, name := range runs(words, startsName) {
		var own, common, lowerCase int
		isBody := false
		for _, w := range name {
			switch {
			case w.isRestrictive():
				return false
			case w.marksHolder():
				isBody = true
			case fillers.has(w.text) || w.isNumber() || w.isAddress() || len(w.text) == 1:
			default:
				own++
				if len(w.text) > 2 && !alsoNames.has(w.text) && isOrdinary(w.text) {
					common++
				}
				if !w.capital && !w.isJoined() {
					lowerCase++
				}
			}
		}
		allowed := 0
		if isFirst {
			allowed = 1
		}
		if isBody {
			allowed = 2
		}
		if own > maxName || common > allowed || lowerCase > 1+allowed {
			return false
		}
		isFirst = isFirst && own == 0
	}
	return true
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
