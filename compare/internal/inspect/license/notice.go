package license

import (
	"slices"
	"strings"
)

const (
	// leadIns are the words before "Copyright" that say what a notice is for.
	leadIns vocabulary = " original modified work works portions parts modifications spdx "

	// bodies are the words that show a phrase to name a company or a group.
	bodies vocabulary = " inc ltd llc gmbh ag co corp corporation company limited foundation university institute" +
		" author authors contributors developers maintainers team project community affiliates others reserved "
)

// markNotices marks the copyright notices.
func markNotices(words []word) {
	for i := 0; i < len(words); i++ {
		if !startsNotice(words[i:]) {
			continue
		}
		start := i
		for start > 0 && leadIns.has(words[start-1]) && !words[start].startsSentence() {
			start--
		}
		if !words[start].startsLine() && !words[start].startsSentence() {
			start = i
		}
		end := i + noticeLength(words[i:])
		for j := start; j < end; j++ {
			words[j].role = notice
		}
		i = end - 1
	}
}

func startsNotice(words []word) bool {
	if len(words) < 2 {
		return false
	}
	w, next := words[0], words[1]
	switch w.text {
	case "©", "filecopyrighttext":
		return true
	case "c":
		return strings.HasSuffix(w.before, "(") && next.isYear()
	case "copyright", "copyrights":
		sign := next.text == "©" || next.text == "c" || next.isYear() || next.text == "yyyy" || next.text == "year"
		return sign || w.capital && (w.startsLine() || w.startsSentence() || next.text == "the") && !afterCopyright.has(next) && !legal.has(next)
	}
	return spells(words, "all rights reserved")
}

// noticeLength returns the length of the notice that words start with. It goes on over
// names, years and addresses, and ends at the first word that could be of a sentence.
func noticeLength(words []word) (n int) {
	const maxPlain = 4
	room := maxPlain // for words that only their place shows to be a name, as in "Copyright 2020 jane doe"
	named := false   // a holder came after the last year
	for n = 1; n < len(words); n++ {
		w, before := words[n], words[n-1]
		bracketed := strings.ContainsAny(w.before, "<[{")
		if before.text == "reserved" {
			named, room = true, 0
		}
		if named && !bracketed && breaksBefore(before, w) {
			if room = 0; isSentence(words[n:]) || leadIns.has(w) && slices.ContainsFunc(words[n:min(len(words), n+3)], word.isSign) {
				break
			}
		}
		if w.isLegal() && !isNamePart(before, w) {
			break
		}
		switch mailed := n+1 < len(words) && strings.Contains(words[n+1].text, "@") && strings.Contains(words[n+1].before, "<"); {
		case w.isYear() || w.isSign():
			named, room = false, maxPlain
		case bracketed:
			room = maxPlain
		case joiners.has(w) || w.isNumber() || isNamePart(before, w):
		case w.capital || w.isAddress() || mailed:
			named, room = true, min(room, 2)
		case room == 0 || w.startsSentence() && !before.isYear():
			return n
		default:
			named, room = true, room-1
		}
	}
	// In "Jane Doe  The MIT License", the title starts before the word that ended the notice.
	for n > 1 && n < len(words) && titles.has(words[n]) && titles.has(words[n-1]) {
		n--
	}
	return n
}

func (w word) isSign() bool { return w.text == "copyright" || w.text == "©" || w.text == "c" }

// breaksBefore reports whether w starts a line or a sentence, and does not go on with a list or follow an initial.
func breaksBefore(before, w word) bool {
	goesOn := before.text == "and" || before.text == "of" || before.text == "the" || joiners.has(w) && !w.capital || strings.ContainsAny(w.before, ",&")
	return !goesOn && (w.startsLine() || w.startsSentence() && len(before.text) > 1)
}

// isSentence reports whether words start with a sentence, by its form alone, which also tells
// one in capitals or in another language: it has a full stop, and no sign of naming a holder.
func isSentence(words []word) bool {
	const most = 60
	for n, w := range words[:min(len(words), most)] {
		switch {
		case w.role != term || bodies.has(w) || w.isYear() || w.isSign() || w.isAddress() || n > 0 && strings.Count(w.before, "\n") > 1:
			return false
		case w.stop != 0:
			return w.stop == '。' || n >= 2 && len(w.text) > 2 // Chinese and Japanese have no spaces; "Jr." ends none
		}
	}
	return false
}

// isNamePart reports whether w is joined to the word before it, as in "example.com".
func isNamePart(before, w word) bool {
	return w.before == "." || w.before == "_" || w.before == "/" || w.before == "'" || w.before == "-" && before.text != "non"
}
