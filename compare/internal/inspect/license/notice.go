package license

import (
	"slices"
	"strings"
)

const (
	// bodies end the name of a company or a group.
	bodies vocabulary = " inc ltd llc llp gmbh ag ab co corp corporation company limited foundation university institute" +
		" author authors contributor contributors developers maintainers team project community affiliates" +
		" group lab labs systems technologies organization organisation "

	// fillers say nothing in a notice. Some are the blanks of a template.
	fillers vocabulary = " copyright copyrights spdx filecopyrighttext original modified work portions" +
		" parts modifications extensions additions nor the of by at or its their other others present et al" +
		" individual respective software library holder holders owner owners name yyyy year dot com org net von van der "

	// alsoNames are words of licences that people are often called.
	alsoNames vocabulary = " will may mark grant bill page long young "

	// restrictive words are never part of a name.
	restrictive vocabulary = " no non not only except unless for file files use license licence licensed terms eula" +
		" commercial noncommercial nonprofit nonfree proprietary confidential unpublished unlicensed evaluation trial" +
		" prohibited forbidden disallowed banned restricted reserved resale military personal internal academic" +
		" educational gpl gplv2 gplv3 agpl agplv3 lgpl busl sspl "
)

var (
	sign         = lazy(`©|Copyright|(?i)(copyright|\(c\))\W*(\d{4}|\(c\))`)
	signAndYears = lazy(`(?i)(copyright|\(c\)|©)([\s\d,:–-]|\(c\)|©|present\b)*`)
	reservation  = lazy(`(?im)\ball\s+rights?\s+reserved *([.,;]|$)`)

	// address matches a mail address, a host with its path, or the name of a company in a script without spaces.
	address = lazy(`(?i)[\w.+-]*@[\w.-]+` +
		`|(?:https?://[\w.-]+|[\w.-]+\.(?:com|org|net|io|dev)\b)([\w./~#?=%-]*)` +
		`|\p{Han}+(?:公司|会社)`)

	// unspaced matches what is too long for a person's name in such a script.
	unspaced = lazy(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{4}`)

	legalForm = lazy(`(?i)[,\s]+(inc|llc|ltd|[bn]\.v|s\.a)\b`)
	separator = lazy(`(?i)[,;:()<>\[\]&–—]|\.\s|\s-+\s|\band\b`)
)

// isNotice reports whether a text is a copyright sign with years and holders, and no more.
func isNotice(text string) bool { return sign().MatchString(text) && areNames(text) }

// withoutReservation returns a text without "All rights reserved", which is part of a notice.
func withoutReservation(text string) string { return reservation().ReplaceAllString(text, ".") }

// withoutNotices returns a paragraph without the lines of its copyright notices.
// Lines of names belong to the notice above them, or head the paragraph's first.
func withoutNotices(paragraph string) string {
	lines := strings.Split(withoutReservation(paragraph), "\n")
	first := slices.IndexFunc(lines, isNotice)
	inNotice := first > 0 && areNames(strings.Join(lines[:first], ","))
	var rest []string
	for _, line := range lines {
		inNotice = isNotice(line) || inNotice && areNames(line)
		if !inNotice {
			rest = append(rest, line)
		}
	}
	return strings.Join(rest, "\n")
}

// areNames reports whether a text can only be a list of names, so that no restriction hides in it.
func areNames(text string) bool {
	text = signAndYears().ReplaceAllString(text, "Copyright ")
	text = legalForm().ReplaceAllString(text, " Inc")
	for _, found := range address().FindAllStringSubmatch(text, -1) {
		if urlPath := found[1]; slices.ContainsFunc(words(urlPath), restrictive.has) {
			return false
		}
	}
	text = address().ReplaceAllString(text, ",")
	if unspaced().MatchString(text) || slices.ContainsFunc(words(text), restrictive.has) {
		return false
	}
	return !slices.ContainsFunc(separator().Split(text, -1), func(name string) bool { return !isName(name) })
}

// isName reports whether a text is a few words that end in a body, such as "Inc.", or that do not read
// like terms: those have words of licences, or are in lower case.
func isName(text string) bool {
	const maxWords = 5
	var own, legal, lower int
	word := ""
	for written := range strings.FieldsFuncSeq(text, isNoWord) {
		word = strings.ToLower(written)
		if len(word) < 3 || fillers.has(word) || bodies.has(word) || strings.Trim(word, "0123456789ivx") == "" {
			continue
		}
		own++
		if legalWords()[word] && !alsoNames.has(word) {
			legal++
		}
		if written == word {
			lower++
		}
	}
	switch {
	case own > maxWords:
		return false
	case bodies.has(word):
		return true
	case lower > 0 && own > 2:
		return false
	}
	isFirstHolder := sign().MatchString(text)
	return legal == 0 || legal == 1 && isFirstHolder
}
