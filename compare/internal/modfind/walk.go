// Package modfind finds the modules and workspaces of a revision, and tells
// which of two revisions' modules are the same.
package modfind

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"golang.org/x/mod/modfile"
	modzip "golang.org/x/mod/zip"

	"github.com/moddiff/moddiff/internal/revfs"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/internal/textfile"
)

// A Module is a directory with a go.mod.
type Module struct {
	Dir  string
	Path string // "" if its go.mod is at fault, which resolving it will explain
}

// ReadGoMod returns the text of the go.mod in dir, unless it is too large to be one.
func ReadGoMod(fsys fs.FS, dir string) ([]byte, error) {
	return readModFile(fsys, path.Join(dir, "go.mod"))
}

func readModFile(fsys fs.FS, name string) ([]byte, error) {
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > modzip.MaxGoMod {
		return nil, text.Errorf("%s is not a regular file of at most %d MiB", name, modzip.MaxGoMod>>20)
	}
	data, err := fs.ReadFile(fsys, name)
	return textfile.Decode(data), err
}

// PathOf returns the path that the go.mod in dir declares.
func PathOf(fsys fs.FS, dir string) (string, error) {
	data, err := ReadGoMod(fsys, dir)
	return modfile.ModulePath(data), err
}

// has counts a file that cannot be read as present: resolving it names the cause.
func has(fsys fs.FS, dir, file string) bool {
	if fsys == nil {
		return false
	}
	name := path.Join(dir, file)
	if ids, ok := fsys.(revfs.FS); ok { // a revision's size takes longer to learn
		id, err := ids.FileID(name)
		return id != "" || err != nil
	}
	_, err := fs.Stat(fsys, name)
	return !errors.Is(err, fs.ErrNotExist)
}

// Nearest returns the directory, at or above dir, in which one of the trees has
// the file; or "".
func Nearest(dir, file string, trees ...fs.FS) string {
	for ; ; dir = path.Dir(dir) {
		if slices.ContainsFunc(trees, func(fsys fs.FS) bool { return has(fsys, dir, file) }) {
			return dir
		}
		if dir == "." {
			return ""
		}
	}
}
