package moddiff

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	modzip "golang.org/x/mod/zip"

	"github.com/moddiff/moddiff/internal/revfs"
)

const maxGoSum = 64 << 20

// A Tree is the files of one revision. It reads each go.mod once, however many
// modules need it, so the files must not change while it is in use.
type Tree struct {
	// FS is rooted at the repository, so that "../sibling" can be followed.
	// Only an error that is [fs.ErrNotExist] counts as an absent file.
	// Pass one from package gitsrc unwrapped: it can fetch files together, and
	// tell their hashes without reading them.
	FS fs.FS

	// Name is printed before file names in errors and warnings.
	Name string

	// Outside opens the directory of a replacement that leaves FS. The name is
	// absolute, or starts with "..". If it is nil, none is followed.
	Outside func(dir string) fs.FS

	// Leaves reports whether symbolic links take a directory of FS out of it.
	// It may be nil.
	Leaves func(dir string) bool

	// Published says that FS holds a published version, which has no sibling
	// directories. Replacements by a directory are skipped, with a warning.
	Published bool

	files sync.Map // name → *treeFile
}

// A treeFile is a go.mod or go.work, cleaned.
type treeFile struct {
	once sync.Once
	data []byte
	hash [sha256.Size]byte
	err  error

	summary func() (*summary, error) // as a dependency
}

// modFile returns the go.mod or go.work of that name, which may be outside FS.
func (t *Tree) modFile(name string) *treeFile {
	entry, ok := t.files.Load(name)
	if !ok {
		entry, _ = t.files.LoadOrStore(name, new(treeFile))
	}
	f := entry.(*treeFile)
	f.once.Do(func() {
		f.data, f.err = t.read(name, modzip.MaxGoMod)
		f.hash = sha256.Sum256(f.data)
		f.summary = sync.OnceValues(func() (*summary, error) { return parseSummary(f.data) })
	})
	return f
}

// fileID returns a string that changes whenever the file of that name does.
func (t *Tree) fileID(name string) (string, error) {
	if isOutside(name) && t.Outside == nil {
		return "outside", nil
	}
	id := ""
	if t.Leaves != nil && !isOutside(name) && t.Leaves(path.Dir(name)) {
		id = "linked outside "
	}
	if ids, ok := t.FS.(revfs.FS); ok && !isOutside(name) {
		hash, err := ids.FileID(name)
		return id + hash, err
	}
	if path.Ext(name) == ".sum" {
		data, err := t.readSum(name)
		return fmt.Sprintf("%s%x", id, sha256.Sum256(data)), err
	}
	f := t.modFile(name)
	if errors.Is(f.err, fs.ErrNotExist) {
		return id, nil
	}
	return fmt.Sprintf("%s%x", id, f.hash), f.err
}

// readSum treats an absent go.sum as empty.
func (t *Tree) readSum(name string) ([]byte, error) {
	data, err := t.read(name, maxGoSum)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func (t *Tree) prefetch(names []string) {
	revfs.Prefetch(t.FS, slices.DeleteFunc(slices.Clone(names), isOutside))
}

var errOutside = errors.New("the directory is outside the repository, and a revision's files end there")

// read returns a file's cleaned text. The error is a *FileError if the file
// itself is at fault, and not if it is absent or could not be read.
func (t *Tree) read(name string, limit int64) ([]byte, error) {
	unreadable := func(err error) error {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return fmt.Errorf("%s: %w", t.position(name, 0), err)
	}
	fsys, inner := t.FS, name
	if isOutside(name) {
		if t.Outside == nil {
			return nil, unreadable(errOutside)
		}
		fsys, inner = t.Outside(path.Dir(name)), path.Base(name)
	}
	info, err := fs.Stat(fsys, inner)
	switch {
	case err != nil:
		return nil, unreadable(err)
	case !info.Mode().IsRegular():
		return nil, t.errorf(name, 0, "not a regular file")
	case info.Size() > limit:
		return nil, t.errorf(name, 0, "the file has %d bytes, which is over the limit of %d MiB", info.Size(), limit>>20)
	}
	data, err := fs.ReadFile(fsys, inner)
	if err != nil {
		return nil, unreadable(err)
	}
	return t.clean(name, data)
}

// clean removes a byte order mark and CR line ends. It rejects UTF-16, LFS pointers and conflict markers.
func (t *Tree) clean(name string, data []byte) ([]byte, error) {
	has := func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	switch {
	case has("\xff\xfe") || has("\xfe\xff") || len(data) > 3 && (data[0]|data[2] == 0 || data[1]|data[3] == 0) && data[0]|data[1] != 0:
		return nil, t.errorf(name, 0, "the file is UTF-16\nSave it as UTF-8.")
	case has("version https://git-lfs.") || has("version https://hawser."):
		return nil, t.errorf(name, 0, "the file is a Git LFS pointer, not its content\nTake it out of Git LFS in .gitattributes, and commit the file itself.")
	}
	if bytes.IndexByte(data, '\n') < 0 {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	n := 0
	for line := range bytes.Lines(data) {
		n++
		if len(line) >= 7 && strings.IndexByte("<=>|", line[0]) >= 0 && bytes.Count(line[:7], line[:1]) == 7 {
			return nil, t.errorf(name, n, "the file has conflict markers\nFinish the merge, then run go mod tidy.")
		}
	}
	return data, nil
}

func (t *Tree) position(name string, line int) Position {
	return Position{Revision: t.Name, File: name, Line: line}
}

func (t *Tree) errorf(name string, line int, format string, args ...any) error {
	return &FileError{Pos: t.position(name, line), Err: fmt.Errorf(format, args...)}
}

// join returns the name of a directory that a file in base refers to.
func join(base, dir string) string {
	dir = filepath.ToSlash(dir)
	if isAbsolute(dir) {
		return path.Clean(dir)
	}
	return path.Join(base, dir)
}

// isAbsolute accepts the paths of every system, since a revision may come from any.
func isAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || len(name) > 2 && name[1] == ':' && (name[2] == '/' || name[2] == '\\')
}

func isOutside(name string) bool {
	return isAbsolute(name) || name == ".." || strings.HasPrefix(name, "../")
}
