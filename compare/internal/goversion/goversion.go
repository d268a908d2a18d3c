// Package goversion compares versions of Go as a go line spells them, without the prefix "go".
package goversion

import "go/version"

// RaisesLanguage reports whether to has a newer language version than from.
func RaisesLanguage(from, to string) bool {
	return version.Compare(version.Lang("go"+to), version.Lang("go"+from)) > 0
}
