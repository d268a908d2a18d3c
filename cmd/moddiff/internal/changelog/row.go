package changelog

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/mod/module"
)

// A row is an item of the lists Added, Changed and Removed, as somebody wrote it.
type row struct {
	list     string // "" if it stands under none
	line     int
	wraps    int // how many more lines it takes
	path     string
	versions []string // one, or several with arrows between them
	linked   bool
	informal bool   // it is "path@v1" or "path (v1)", as people also name a tool
	remark   string // what follows the versions, as in " (security fix)"
}

// parseRow reads "- path: v1 → v2", whatever its bullet, arrow, links and
// emphasis. Only [facts.row] can tell whether the words are a module and its versions.
func parseRow(s string) (row, bool) {
	r, colon, ok := scanRow(s)
	if !ok {
		return r, false
	}
	namesModule := func(word string) bool { return strings.Contains(word, "/") && strings.Contains(word, ".") }
	if slices.ContainsFunc(r.versions, namesModule) {
		return r, false
	}
	// Another tool may have garbled a version, or left one out. That must count as a wrong row, not as text.
	isText := func(word string) bool {
		return !hasDigit(word) || strings.Contains(word, "/") || word != strings.ToLower(word) // as is CVE-2024-1234
	}
	garbled := colon && r.remark == "" && !slices.ContainsFunc(r.versions, isText)
	hasVersion := garbled || slices.ContainsFunc(r.versions, looksLikeVersion)
	return r, hasVersion && module.CheckImportPath(r.path) == nil
}

// scanRow splits a line that has the form of a row into its words. colon is whether one follows the path.
func scanRow(s string) (r row, colon, ok bool) {
	s, bulleted := cutBullet(s)
	sc := scanner{rest: s}
	r.path = sc.word()
	r.informal = bulleted && sc.take("@")
	colon = sc.take(":")
	isItemOfPath := bulleted && strings.Contains(r.path, ".")
	if r.path == "" || (!colon && !isItemOfPath) {
		return row{}, false, false
	}
	if versions, after, ok := versionsInParentheses(sc); ok {
		sc = after
		r.versions = versions
		r.informal = true
	} else {
		r.versions = sc.versions()
	}
	r.linked = sc.linked
	r.remark = strings.TrimRightFunc(sc.rest, unicode.IsSpace)
	// Words that go straight on from a single version make a sentence about it, not a row.
	isMove := len(r.versions) > 1 && hasDigit(r.versions[len(r.versions)-1])
	isSentence := (r.remark != "" && !bulleted) || (goesOn(r.remark) && !isMove)
	return r, colon, !isSentence
}

// versionsInParentheses reads "(v1)" or "(v1 → v2)", and returns the scanner after it.
func versionsInParentheses(sc scanner) (versions []string, after scanner, ok bool) {
	if !sc.take("(") {
		return nil, sc, false
	}
	versions = sc.versions()
	ok = looksLikeVersion(versions[0]) && sc.take(")")
	return versions, sc, ok
}

// lostVersions reports whether a tool lost the item's versions, which should be those of due.
// It then left nothing, a piece of them, or a word such as "null".
func (r row) lostVersions(due row) bool {
	if len(r.versions) == 0 || r.remark != "" {
		return false
	}
	for _, word := range r.versions {
		isPiece := strings.Contains(strings.Join(due.versions, " "), word)
		isNoValue := among(" unknown null nil <nil> none undefined nan n/a ? ", strings.ToLower(word))
		if !isPiece && !isNoValue {
			return false
		}
	}
	return true
}

// lacksVersions reports whether the item is a path alone, as some tools leave a row whose version they cannot spell.
func (r row) lacksVersions() bool {
	return len(r.versions) == 1 && r.versions[0] == "" && r.remark == ""
}

// goesOn reports whether the text after a version continues a sentence.
func goesOn(rest string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimSpace(rest))
	return unicode.IsLetter(first)
}

// comments reports whether the item says more than a remark in parentheses does.
func (r row) comments() bool {
	words, _, _ := strings.Cut(r.remark, "(")
	return strings.ContainsFunc(words, unicode.IsLetter) && len(strings.Fields(undecorated(words))) > 1
}

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

// parseTableRow reads "| path | v1 | v2 |". Such a row can be checked, but not rewritten.
func parseTableRow(s string) (row, bool) {
	if !strings.HasPrefix(strings.TrimSpace(s), "|") {
		return row{}, false
	}
	var r row
	for word := range strings.FieldsFuncSeq(visible(s), func(c rune) bool { return strings.ContainsRune("| →", c) }) {
		switch {
		case r.path == "" && strings.Contains(word, "."):
			r.path = word
		case r.path != "" && looksLikeVersion(word):
			r.versions = append(r.versions, word)
		}
	}
	return r, len(r.versions) == 1 || len(r.versions) == 2
}

// parseOddRow reads a line whose only words are a path and its versions, in a form that is not moddiff's to rewrite.
func parseOddRow(s string) (r row, ok bool) {
	s, _ = cutBullet(s)
	separates := func(c rune) bool { return !isWordRune(c) && !strings.ContainsRune("-._~/+", c) }
	for word := range strings.FieldsFuncSeq(visible(s), separates) {
		word = strings.Trim(word, "-._~")
		switch {
		case len(word) < 2: // a sign, or the mark in a check box
		case r.path == "":
			r.path = word
		case looksLikeVersion(word):
			r.versions = append(r.versions, word)
		default:
			return row{}, false
		}
	}
	return r, len(r.versions) > 0
}

// cutBullet returns what follows the marker of a list item, or else all of s.
func cutBullet(s string) (rest string, found bool) {
	s = strings.TrimLeftFunc(s, unicode.IsSpace)
	markers := []string{"-", "*", "+", "•", "–", "—"}
	after := strings.TrimLeft(s, "0123456789")
	if after != s {
		markers = []string{".", ")"}
	}
	for _, marker := range markers {
		if rest, ok := strings.CutPrefix(after, marker); ok && rest != strings.TrimLeftFunc(rest, unicode.IsSpace) {
			return rest, true
		}
	}
	return s, false
}

// isPlaceholder reports whether a line says that its list is empty.
func isPlaceholder(s string) bool {
	return strings.EqualFold(undecorated(s), "Nothing has changed")
}
