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
	path     string
	versions []string // one, or two around an arrow
	linked   bool
	remark   string // what follows the versions, as in " (security fix)"
}

// parseRow reads "- path: v1 → v2", whatever its bullet, arrow, links and
// emphasis. Only [facts.row] can tell whether the words are a module and its versions.
func parseRow(s string) (row, bool) {
	r, colon, ok := scanRow(s)
	// Another tool may have garbled a version, or left one out. That must count as a wrong row, not as text.
	garbled := r.remark == "" && colon && !slices.ContainsFunc(r.versions, func(v string) bool { return !hasDigit(v) || strings.Contains(v, "/") })
	return r, ok && (garbled || slices.ContainsFunc(r.versions, looksLikeVersion)) && module.CheckImportPath(r.path) == nil
}

// scanRow splits a line that has the form of a row into its words.
func scanRow(s string) (r row, colon, ok bool) {
	s, bulleted := cutBullet(s)
	sc := scanner{rest: s}
	r.path = sc.word()
	if colon = sc.take(":"); r.path == "" || !colon && (!bulleted || !strings.Contains(r.path, ".")) {
		return row{}, false, false
	}
	sc.take("from ")
	r.versions = []string{sc.version()}
	if sc.take("→", "-->", "->", "=>", "⇒", "⟶", "➔", "➜", "➡\ufe0f", "➡", "–>", "—>", `-\>`, "-&gt;", "&rarr;", "&#8594;", "...", "..") ||
		hasDigit(r.versions[0]) && sc.take("to ") {
		r.versions = append(r.versions, sc.version())
	}
	r.linked, r.remark = sc.linked, strings.TrimRightFunc(sc.rest, unicode.IsSpace)
	// Words that go straight on from a single version make a sentence about it, not a row.
	isSentence := r.remark != "" && !bulleted || r.goesOn() && (len(r.versions) == 1 || !hasDigit(r.versions[1]))
	return r, colon, !isSentence
}

// lacksVersions reports whether the item is a path alone, as some tools leave a row whose version they cannot spell.
func (r row) lacksVersions() bool {
	return len(r.versions) == 1 && r.versions[0] == "" && r.remark == ""
}

func (r row) goesOn() bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimSpace(r.remark))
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

// cutBullet returns what follows the marker of a list item, or else all of s.
func cutBullet(s string) (rest string, found bool) {
	s = strings.TrimLeftFunc(s, unicode.IsSpace)
	markers, after := []string{"-", "*", "+", "•", "–", "—"}, strings.TrimLeft(s, "0123456789")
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

// A scanner reads words, and skips the markup around them.
type scanner struct {
	rest   string
	linked bool // it has passed a link's target
}

// take consumes the first of tokens that comes next, after any space.
func (sc *scanner) take(tokens ...string) bool {
	for _, token := range tokens {
		if rest, ok := strings.CutPrefix(strings.TrimLeftFunc(sc.rest, unicode.IsSpace), token); ok {
			sc.rest = rest
			return true
		}
	}
	return false
}

// version is word, or else what a program prints for a value that it lacks, such as "<nil>" or "(devel)".
func (sc *scanner) version() string {
	word := sc.word()
	if token, rest, _ := strings.Cut(sc.rest, " "); word == "" && token != "" && strings.ContainsAny(token[:1], "<(?%") {
		word, sc.rest = token, strings.TrimRight(" "+rest, " ")
	}
	return word
}

// word consumes a module's path or a version.
func (sc *scanner) word() string {
	s := strings.TrimLeftFunc(sc.rest, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("[*_`", r) })
	end := strings.IndexFunc(s, func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune(`-._~/+\`, r) })
	if end < 0 {
		end = len(s)
	}
	word, _, _ := strings.Cut(s[:end], "..")
	word = strings.TrimRight(word, `-._\`) // the start of an arrow, a full stop, or emphasis
	for sc.rest = s[len(word):]; ; {
		sc.rest = strings.TrimLeft(sc.rest, "*_`")
		if !strings.HasPrefix(sc.rest, "]") {
			return strings.ReplaceAll(word, `\`, "")
		}
		sc.rest = sc.rest[1:]
		sc.linked = true
		for _, pair := range []string{"()", "[]"} {
			if strings.HasPrefix(sc.rest, pair[:1]) {
				_, sc.rest, _ = strings.Cut(sc.rest, pair[1:])
				break
			}
		}
	}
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
	number := strings.TrimPrefix(s, "v")
	return text.IsHash(s) || number != "" && unicode.IsDigit(rune(number[0])) && (number != s || strings.Contains(s, ".") || len(s) > 5)
}

// spells reports whether written is the version v: whole, or by a pseudo-version's
// hash, and with or without its "+incompatible".
func spells(written, v string) bool {
	if short, ok := strings.CutSuffix(v, incompatible); ok {
		written, v = strings.TrimSuffix(written, incompatible), short
	}
	return written == v || text.IsHash(written) && text.NamesCommit(written, v)
}

// isPlaceholder reports whether a line says that its list is empty.
func isPlaceholder(s string) bool {
	return strings.EqualFold(undecorated(s), "Nothing has changed")
}
