package changelog

import (
	"strings"
	"unicode"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/text"
)

// isGoVersion reports whether s is a module's version, or a hash as notes give for one.
func isGoVersion(s string) bool {
	s = strings.TrimSuffix(s, incompatible)
	isDate := len(s) == len("20060102") && strings.Trim(s, "0123456789") == ""
	isCanonical := s != "" && semver.Canonical(s) == s
	return isCanonical || (text.IsHash(s) && !isDate)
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
