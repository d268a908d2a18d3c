// Package pathname tells the path of a file from the name of a revision, and follows paths in a tree of files.
package pathname

import (
	"path/filepath"
	"strings"
)

// IsPath reports whether name is ".", starts with ./ or ../, or is absolute. git allows no such name for a reference.
func IsPath(name string) bool {
	slashed := filepath.ToSlash(name)
	isRelative := name == "." || strings.HasPrefix(slashed, "./") || strings.HasPrefix(slashed, "../")
	return isRelative || strings.HasPrefix(slashed, "/") || filepath.IsAbs(name)
}
