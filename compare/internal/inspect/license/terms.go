package license

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A word is a run of letters and digits, or a web or mail address.
type word struct {
	text       string // in lower case
	start, end int    // in the file
	before     string // what stands between it and the word before
	stop       rune   // the full stop after it, if any
	capital    bool
	shouted    bool // it has no lower case
	role       role
}

// A role is what a word does in a licence file.
type role int

const (
	term    role = iota
	notice       // it is part of a copyright notice
	holder       // it names the holder within the terms
	heading      // it is part of the title, or numbers a clause
)

// A vocabulary is words with a space on both sides of each.
type vocabulary string

func (v vocabulary) has(w word) bool { return strings.Contains(string(v), " "+w.text+" ") }

const (
	// legal words are in sentences that grant or restrict, and hardly in a name.
	legal vocabulary = " this these is are was be may must shall should will can cannot not no only except unless provided subject" +
		" you your everyone anyone use used using usage permission permitted granted grants redistribution redistributions" +
		" license licence licensed licenced licenses licences released distributed under terms prohibited forbidden restricted" +
		" commercial noncommercial proprietary confidential resale evaluation military personal pay fee fees excluded required" +
		" require requires consent purpose purposes allowed without if absent revoked reserves "

	// alsoNames are the legal words that, with a capital and within a sentence, are of a name: "Brian May".
	alsoNames vocabulary = " will may can you pay distributed "

	// joiners are the words without a capital in a list of holders.
	joiners vocabulary = " a and or the of for by at c de der van von its other others all rights right reserved present et al" +
		" author authors contributor contributors affiliates developers team project individual inc ltd llc maintainers community "

	// titles are the words of a title such as "The MIT License (MIT)".
	titles vocabulary = " the a license licence licenses mit expat isc bsd apache mozilla mpl gnu gpl lgpl agpl new simplified modified revised" +
		" clause style software agreement version 0 1 2 3 4 "

	// afterCopyright are the words that make "copyright" a part of the terms.
	afterCopyright vocabulary = " notice notices holder holders owner owners law laws and or statement interest protection on in to of for "
)

// maxName is the most words that a holder's name may have within the terms.
const maxName = 12

// split returns the words of a licence file, each with its role.
func split(text string) []word {
	words := scanWords(text)
	markNotices(words)
	markHolders(words)
	markHeadings(words)
	return words
}

func scanWords(text string) (words []word) {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
	for at := 0; ; {
		skip := strings.IndexFunc(text[at:], func(r rune) bool { return inWord(r) || r == '©' })
		if skip < 0 {
			return words
		}
		w := word{start: at + skip, before: text[at : at+skip]}
		rest := text[w.start:]
		first, n := utf8.DecodeRuneInString(rest)
		if address := addressAt(rest); address != "" {
			n = len(address)
		} else if first != '©' {
			n = len(rest) - len(strings.TrimLeftFunc(rest, inWord))
		}
		w.text, w.end, w.capital = strings.ToLower(rest[:n]), w.start+n, unicode.IsUpper(first)
		w.text = strings.Replace(w.text, "https://", "http://", 1)
		w.shouted = rest[:n] == strings.ToUpper(rest[:n])
		if stop, size := utf8.DecodeRuneInString(rest[n:]); stop == '。' || (stop == '.' || stop == '!') && strings.IndexFunc(rest[n+size:min(len(rest), n+size+1)], inWord) < 0 {
			w.stop = stop
		}
		words, at = append(words, w), w.end
	}
}

// addressAt returns the web or mail address that s starts with, if any.
func addressAt(s string) string {
	s = s[:min(len(s), 200)]
	if end := strings.IndexFunc(s, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`<>()[]",;`, r) }); end >= 0 {
		s = s[:end]
	}
	if strings.HasPrefix(s, "http://") || strings.HasPrefix(s, "https://") || strings.Contains(s, "@") {
		return strings.TrimRight(s, "./*_`")
	}
	return ""
}

func (w word) isNumber() bool  { return strings.Trim(w.text, "0123456789") == "" }
func (w word) isYear() bool    { return len(w.text) == 4 && w.isNumber() }
func (w word) isAddress() bool { return strings.ContainsAny(w.text, "@/") }
func (w word) startsLine() bool {
	return w.start == len(w.before) || strings.ContainsAny(w.before, "\r\n")
}

func (w word) isLegal() bool {
	isName := alsoNames.has(w) && w.capital && !w.shouted && !w.startsLine() && !w.startsSentence()
	return legal.has(w) && !isName
}

func (w word) startsSentence() bool {
	return strings.ContainsAny(w.before, ".;:!。") && w.before != "."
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

// markHolders marks the places where the common licences have the holder's name filled in.
func markHolders(words []word) {
	for _, slot := range [...]struct{ open, close string }{
		{"neither the", "may be used"},
		{"the name of", "may not be used"},
		{"the names of", "may not be used"},
		{"the name of", "shall not be used"},
		{"the name of", "not be used"},
		{"is provided by", "as is"},
		{"as is and", "disclaims"},
		{"in no event shall", "be liable"},
	} {
		for i := range words {
			if !spells(words[i:], slot.open) {
				continue
			}
			rest := words[i+strings.Count(slot.open, " ")+1:]
			for n := 0; n < min(len(rest), 2*maxName); n++ {
				if spells(rest[n:], slot.close) {
					for j := range n {
						rest[j].role = holder
					}
				}
				if rest[n].isLegal() || spells(rest[n:], slot.close) {
					break
				}
			}
		}
	}
}

// markHeadings marks a title that only names the licence, and the numbers of clauses,
// which other copies of the same licence have as bullets.
func markHeadings(words []word) {
	// A title counts for nothing only above the opening of a licence that says all by itself.
	var title []*word
	for i := range words {
		w := &words[i]
		if spells(words[i:], "permission") || spells(words[i:], "redistribution and use") {
			for _, w := range title {
				w.role = heading
			}
		}
		if w.role == term && titles.has(*w) {
			title = append(title, w)
		} else if w.role == term && legal.has(*w) {
			break
		}
	}
	for i := 1; i+1 < len(words); i++ {
		if w, next := &words[i], words[i+1]; w.role == term && len(w.text) == 1 && w.isNumber() && w.startsSentence() && next.capital {
			w.role = heading
		}
	}
}

// undated returns all words but the years of the notices. Unlike the end of a
// notice, it does not depend on where lines break.
func undated(words []word) string {
	var b strings.Builder
	for _, w := range words {
		if w.role != notice || !w.isYear() {
			b.WriteString(w.text + " ")
		}
	}
	return b.String()
}

// terms returns the words that make up the terms, with a sign in place of each of names.
func terms(words []word, names []string) string {
	var b strings.Builder
	for i := 0; i < len(words); i++ {
		if words[i].role != term {
			continue
		}
		if n := slices.IndexFunc(names, func(name string) bool { return spells(words[i:], name) }); n >= 0 {
			i += strings.Count(names[n], " ")
			b.WriteString("© ")
		} else {
			b.WriteString(words[i].text + " ")
		}
	}
	return b.String()
}

// holderNames returns the first name in each of the first few notices.
func holderNames(words []word) (names []string) {
	for i := 1; i < len(words) && len(names) < 10; i++ {
		if words[i].role != notice || !words[i-1].isYear() || words[i].isNumber() {
			continue
		}
		name := []string{words[i].text}
		for _, w := range words[i+1 : min(len(words), i+maxName)] {
			if w.role != notice || w.startsLine() || w.startsSentence() || w.isAddress() || w.text == "all" {
				break
			}
			name = append(name, w.text)
		}
		names = append(names, strings.Join(name, " "))
	}
	return names
}
