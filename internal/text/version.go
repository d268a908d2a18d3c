package text

import (
	"strings"

	"golang.org/x/mod/module"
)

// Version returns v as release notes show it: a pseudo-version by the first
// seven characters of its hash, and any other whole.
func Version(v string) string {
	if rev := Revision(v); rev != "" {
		return Hash(rev)
	}
	return v
}

// Revision returns the commit that a pseudo-version names, and "" for any other version.
func Revision(v string) string {
	// A pseudo-version has a 14-digit time. Ruling the rest out here saves
	// most runs the regular expression behind IsPseudoVersion.
	if len(v) < len("v0.0.0-20060102150405-0") {
		return ""
	}
	rev, _ := module.PseudoVersionRev(v) // "" with the error that v is not one
	return rev
}

// Hash shortens a commit's hash.
func Hash(commit string) string { return commit[:min(7, len(commit))] }

// IsHash reports whether s can be a commit's hash, whole or shortened.
func IsHash(s string) bool { return len(s) >= 7 && strings.Trim(s, "0123456789abcdef") == "" }

// NamesCommit reports whether written is the hash, of any length, of the pseudo-version v.
func NamesCommit(written, v string) bool {
	rev := Revision(v)
	return rev != "" && IsHash(written) && (strings.HasPrefix(rev, written) || strings.HasPrefix(written, rev))
}

// Range returns "FROM..TO", with hashes shortened to what a pseudo-version has of them.
func Range(from, to string) string {
	ends := []string{from, to}
	for i, end := range ends {
		if IsHash(end) {
			ends[i] = end[:min(len(end), 12)]
		}
	}
	return strings.Join(ends, "..")
}
