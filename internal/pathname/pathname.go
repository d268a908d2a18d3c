// Package pathname decides whether a side of a range is a path or a revision.
package pathname

import (
	"path/filepath"
	"strings"
)

// IsPath reports whether name is ".", starts with ./ or ../, or is absolute. git allows no such name for a reference.
func IsPath(name string) bool {
	slashed := filepath.ToSlash(name)
	return name == "." || strings.HasPrefix(slashed, "./") || strings.HasPrefix(slashed, "../") || strings.HasPrefix(slashed, "/") || filepath.IsAbs(name)
}
