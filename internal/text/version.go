package text

import "golang.org/x/mod/module"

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
	// A pseudo-version has a 14-digit time. Ruling the rest out here spares
	// most runs the regular expression behind IsPseudoVersion.
	if len(v) < len("v0.0.0-20060102150405-0") {
		return ""
	}
	rev, _ := module.PseudoVersionRev(v) // "" with the error that v is not one
	return rev
}

// Hash shortens a commit's hash.
func Hash(commit string) string { return commit[:min(7, len(commit))] }
