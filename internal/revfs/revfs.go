// Package revfs declares what the file system of a git revision offers beyond
// [fs.FS], for packages that know nothing of git.
package revfs

import (
	"errors"
	"io/fs"
)

// ErrSubmodule is why a git submodule whose files are not on this machine cannot be read or listed, nor anything
// below it. The submodule is still a directory in its parent's listing. The error is never an [fs.ErrNotExist]:
// nothing is known of what the submodule holds.
var ErrSubmodule = errors.New("the git submodule's files are not on this machine")

// An FS is the files of one revision.
type FS interface {
	fs.FS

	// Prefetch says that these files are about to be read, which saves a
	// remote repository a request for each.
	Prefetch(names []string)

	// FileID returns a hash of a file's content without reading it,
	// or "" if there is no such file. For a submodule, present or not, it is the hash of the commit.
	FileID(name string) (string, error)
}

// A Dir is a directory's entry in a listing of an [FS]. Walking through these takes no lookup from the root.
type Dir interface {
	// ID returns a hash of everything below the directory.
	ID() string
	ReadDir() ([]fs.DirEntry, error)
}

// IsRepository reports whether a directory in a listing belongs to another repository: it is a submodule of a
// revision, or has a .git in the working tree. There, only [ErrSubmodule] tells of one that is not checked out.
func IsRepository(e fs.DirEntry) bool {
	dir, ok := e.(interface{ IsRepository() bool })
	return ok && dir.IsRepository()
}

// Prefetch passes names on to fsys, if it is an [FS].
func Prefetch(fsys fs.FS, names []string) {
	if rev, ok := fsys.(FS); ok && len(names) > 0 {
		rev.Prefetch(names)
	}
}
