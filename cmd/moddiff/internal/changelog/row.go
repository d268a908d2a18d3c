package changelog

import (
	"strings"
	"unicode"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/text"
)

// A row is an item of the lists Added, Changed and Removed, as somebody wrote it.
type row struct {
	list     string
	line     int
	path     string
	versions []string // one, or two around an arrow
	linked   bool
	remark   string // what follows the versions, as in " (security fix)"
}

// parseRow reads "- path: v1 → v2", whatever its bullet, arrow, links and emphasis.
func parseRow(s string) (row, bool) {
	s, bulleted := cutBullet(s)
	sc := scanner{rest: s}
	r := row{path: sc.word()}
	if !sc.take(":") || module.CheckImportPath(r.path) != nil {
		return row{}, false
	}
	r.versions = []string{sc.word()}
	if sc.take("→", "-->", "->", "=>", "⇒", "⟶", "➔", "➜", "➡\ufe0f", "➡", "–>", "—>", `-\>`, "-&gt;", "&rarr;", "&#8594;", "...", "..", "to ") {
		r.versions = append(r.versions, sc.word())
	}
	for _, v := range r.versions {
		if !looksLikeVersion(v) {
			return row{}, false
		}
	}
	r.linked, r.remark = sc.linked, strings.TrimRightFunc(sc.rest, unicode.IsSpace)
	// Words that go straight on from a single version make a sentence about it, not a row.
	if rest := strings.TrimSpace(r.remark); rest != "" && (!bulleted || len(r.versions) == 1 && unicode.IsLetter([]rune(rest)[0])) {
		return row{}, false
	}
	return r, true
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

// A scanner reads words, and passes over the markup around them.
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

// looksLikeVersion is lenient: a mistyped version must count as a wrong row, not as text.
func looksLikeVersion(s string) bool {
	number := strings.TrimPrefix(s, "v")
	return text.IsHash(s) || number != "" && unicode.IsDigit(rune(number[0])) && (number != s || strings.Contains(s, ".") || len(s) > 5)
}

// spells reports whether written is the version v: whole, or by a pseudo-version's hash.
func spells(written, v string) bool {
	return written == v || written == text.Version(v) || text.NamesCommit(written, v)
}

// isPlaceholder reports whether a line says that its list is empty.
func isPlaceholder(s string) bool {
	return strings.EqualFold(undecorated(s), "Nothing has changed")
}
