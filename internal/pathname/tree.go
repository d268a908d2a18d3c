package pathname

import (
	"path"
	"path/filepath"
	"strings"
)

// Join returns the name in a tree of the directory that a go.mod or go.work in base refers to.
func Join(base, dir string) string {
	dir = filepath.ToSlash(dir)
	if IsAbsolute(dir) {
		return path.Clean(dir)
	}
	return path.Join(base, dir)
}

// IsAbsolute accepts the paths of every system, since a revision may come from any.
// "C:x" is relative on all of them.
func IsAbsolute(name string) bool {
	hasDrive := len(name) > 2 && name[1] == ':' && (name[2] == '/' || name[2] == '\\')
	return strings.HasPrefix(name, "/") || hasDrive
}

// IsOutside reports whether a clean name, such as [Join] returns, leads out of its tree.
func IsOutside(name string) bool {
	return IsAbsolute(name) || name == ".." || strings.HasPrefix(name, "../")
}
