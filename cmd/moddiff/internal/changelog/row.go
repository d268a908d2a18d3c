package changelog

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/text"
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

// scanRow splits a line that has the form of a row into its words.
func scanRow(s string) (r row, colon, ok bool) {
	s, bulleted := cutBullet(s)
	sc := scanner{rest: s}
	r.path = sc.word()
	r.informal = bulleted && sc.take("@")
	colon = sc.take(":")
	isItemOfPath := bulleted && strings.Contains(r.path, ".")
	if r.path == "" || !colon && !isItemOfPath {
		return row{}, false, false
	}
	if enclosed := sc; enclosed.take("(") {
		if versions := enclosed.versions(); looksLikeVersion(versions[0]) && enclosed.take(")") {
			sc, r.versions, r.informal = enclosed, versions, true
		}
	}
	if r.versions == nil {
		r.versions = sc.versions()
	}
	r.linked = sc.linked
	r.remark = strings.TrimRightFunc(sc.rest, unicode.IsSpace)
	// Words that go straight on from a single version make a sentence about it, not a row.
	isMove := len(r.versions) > 1 && hasDigit(r.versions[len(r.versions)-1])
	isSentence := r.remark != "" && !bulleted || goesOn(r.remark) && !isMove
	return r, colon, !isSentence
}

// lostVersions reports whether the item has, in place of the versions of the true row due,
// only what a tool leaves of them: nothing, a piece, or its word for a value that it lacks.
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

// isGoVersion reports whether s is a module's version, or a hash as notes give for one.
func isGoVersion(s string) bool {
	s = strings.TrimSuffix(s, incompatible)
	isDate := len(s) == len("20060102") && strings.Trim(s, "0123456789") == ""
	return text.IsHash(s) && !isDate || s != "" && semver.Canonical(s) == s
}

const incompatible = "+incompatible"

// looksLikeVersion is lenient: a mistyped version must count as a wrong row, not as text.
func looksLikeVersion(s string) bool {
	if text.IsHash(s) {
		return true
	}
	number, hasV := strings.CutPrefix(s, "v")
	if number == "" || !unicode.IsDigit(rune(number[0])) {
		return false
	}
	return hasV || strings.Contains(s, ".") || len(s) > 5
}

// spells reports whether written is the version v: whole, or by a pseudo-version's
// hash, and with or without its "+incompatible".
func spells(written, v string) bool {
	if short, ok := strings.CutSuffix(v, incompatible); ok {
		written = strings.TrimSuffix(written, incompatible)
		v = short
	}
	return written == v || text.IsHash(written) && text.NamesCommit(written, v)
}

// isPlaceholder reports whether a line says that its list is empty.
func isPlaceholder(s string) bool {
	return strings.EqualFold(undecorated(s), "Nothing has changed")
}
