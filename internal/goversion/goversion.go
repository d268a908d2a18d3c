// Package goversion compares versions of Go as a go line spells them, without the prefix "go".
package goversion

import "go/version"

// Compare is [version.Compare]. A line that is missing or malformed is below all others.
func Compare(a, b string) int { return version.Compare("go"+a, "go"+b) }

// IsNewer reports whether line is above than.
func IsNewer(line, than string) bool { return Compare(line, than) > 0 }

// RaisesLanguage reports whether to has a newer language version than from.
func RaisesLanguage(from, to string) bool {
	return version.Compare(version.Lang("go"+to), version.Lang("go"+from)) > 0
}

// IsRequirement reports whether the go command takes a dependency's go line as the least that its users may have.
func IsRequirement(line string) bool { return Compare(line, "1.21") >= 0 }

// PrunesGraph reports whether a go.mod with that go line has a pruned module graph.
// As for the go command, one with a pre-release of 1.17 has none.
func PrunesGraph(line string) bool { return Compare(line, "1.17") >= 0 }
