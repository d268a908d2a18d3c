package moddiff

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	modzip "golang.org/x/mod/zip"

	"github.com/moddiff/moddiff/internal/largefile"
	"github.com/moddiff/moddiff/internal/pathname"
	"github.com/moddiff/moddiff/internal/revfs"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/internal/textfile"
)

const (
	maxGoSum     = 64 << 20
	maxTotalSize = 1 << 30  // of the files of one tree, and of the go.mod files of one graph
	maxInMemory  = 16 << 20 // of a tree's go.mod files; further ones are read again when needed
)

// A Tree is the files of one revision. It remembers each go.mod, however many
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

	edits map[string][]byte // by name, the texts that stand for files of FS

	files    sync.Map     // name → *treeFile
	blobs    sync.Map     // git's hash of a large file → *treeFile
	counted  sync.Map     // the names that are in total
	total    atomic.Int64 // bytes of the files that were read
	inMemory atomic.Int64 // bytes of the treeFiles' data, kept or not
	large    sync.Mutex   // held while a large file is read and parsed
}

// A treeFile is a go.mod or go.work, cleaned.
type treeFile struct {
	once sync.Once
	same *treeFile // another with this content, which is used instead
	size int64
	data []byte // nil if it would exceed maxInMemory
	hash [sha256.Size]byte
	err  error

	parse      sync.Once // as a dependency
	summary    *summary
	summaryErr error
}

// modFile returns the go.mod or go.work of that name, which may be outside FS.
func (t *Tree) modFile(name string) *treeFile {
	entry, ok := t.files.Load(name)
	if !ok {
		entry, _ = t.files.LoadOrStore(name, new(treeFile))
	}
	f := entry.(*treeFile)
	f.once.Do(func() { f.err = t.load(f, name) })
	return cmp.Or(f.same, f)
}

// load fills in f, or points it to a large file with the same content that is loaded already.
func (t *Tree) load(f *treeFile, name string) error {
	size, err := t.stat(name, modzip.MaxGoMod)
	if err != nil {
		return err
	}
	f.size = size
	release := t.admit(f)
	defer release()

	blob := t.largeBlob(name, size)
	if same, ok := t.blobs.Load(blob); ok {
		f.same = same.(*treeFile)
		return nil
	}
	data, err := t.read(name, size)
	f.hash = sha256.Sum256(data)
	if t.inMemory.Add(size) <= maxInMemory {
		f.data = data
	}
	if err != nil {
		return err
	}
	if blob != "" {
		t.blobs.Store(blob, f)
	}
	return nil
}

// largeBlob returns git's hash of a file if that is large and the hash is known, and else "".
func (t *Tree) largeBlob(name string, size int64) string {
	revision, ok := t.FS.(revfs.FS)
	if !ok || size <= largefile.Size || pathname.IsOutside(name) || t.IsEdited(name) {
		return ""
	}
	id, _ := revision.FileID(name) // the read reports any error
	return id
}

// admit waits until no other large file is in use, if f is large.
func (t *Tree) admit(f *treeFile) (release func()) {
	if f.size <= largefile.Size {
		return func() {}
	}
	t.large.Lock()
	return t.large.Unlock
}

// withContent calls use with the text of a go.mod or go.work.
func (t *Tree) withContent(name string, use func(data []byte) error) error {
	f := t.modFile(name)
	if f.err != nil {
		return f.err
	}
	release := t.admit(f)
	defer release()
	if f.data != nil {
		return use(f.data)
	}
	data, err := t.read(name, f.size)
	if err != nil {
		return err
	}
	if sha256.Sum256(data) != f.hash {
		return fmt.Errorf("%s: the file changed while it was read", t.position(name, 0))
	}
	return use(data)
}

// summary parses the go.mod in a replacement's directory, once.
func (t *Tree) summary(name string) (*summary, error) {
	f := t.modFile(name)
	f.parse.Do(func() {
		f.summaryErr = t.withContent(name, func(data []byte) (err error) {
			if f.summary, err = parseSummary(data); err != nil {
				return t.syntaxError(name, err)
			}
			return nil
		})
	})
	return f.summary, f.summaryErr
}

// fileID returns a string that changes whenever the file of that name does.
func (t *Tree) fileID(name string) (string, error) {
	if pathname.IsOutside(name) && t.Outside == nil {
		return "outside", nil
	}
	prefix := ""
	if t.Leaves != nil && !pathname.IsOutside(name) && t.Leaves(path.Dir(name)) {
		prefix = "linked outside "
	}
	if ids, ok := t.FS.(revfs.FS); ok && !pathname.IsOutside(name) && !t.IsEdited(name) {
		hash, err := ids.FileID(name)
		return prefix + hash, err
	}
	if path.Ext(name) == ".sum" {
		data, err := t.readSum(name)
		return fmt.Sprintf("%s%x", prefix, sha256.Sum256(data)), err
	}
	f := t.modFile(name)
	if errors.Is(f.err, fs.ErrNotExist) {
		return prefix, nil
	}
	return fmt.Sprintf("%s%x", prefix, f.hash), f.err
}

// readSum treats an absent go.sum as empty.
func (t *Tree) readSum(name string) ([]byte, error) {
	size, err := t.stat(name, maxGoSum)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return t.read(name, size)
}

func (t *Tree) prefetch(names []string) {
	revfs.Prefetch(t.FS, slices.DeleteFunc(slices.Clone(names), pathname.IsOutside))
}

var errOutside = errors.New("the directory is outside the repository, and a revision's files end there")

// locate returns the file system that has a file, and its name there. It is nil if there is none.
func (t *Tree) locate(name string) (fs.FS, string) {
	switch {
	case !pathname.IsOutside(name):
		return t.FS, name
	case t.Outside == nil:
		return nil, ""
	}
	return t.Outside(path.Dir(name)), path.Base(name)
}

func (t *Tree) unreadable(name string, err error) error {
	return fmt.Errorf("%s: %w", t.position(name, 0), text.WithoutPath(err))
}

// stat returns a file's size. Here and in read, the error is a *FileError if the
// file itself is at fault, and not if it is absent or could not be read.
func (t *Tree) stat(name string, limit int64) (int64, error) {
	if t.IsEdited(name) {
		return int64(len(t.edits[name])), nil
	}
	fsys, inner := t.locate(name)
	if fsys == nil {
		return 0, t.unreadable(name, errOutside)
	}
	info, err := fs.Stat(fsys, inner)
	switch {
	case err != nil:
		return 0, t.unreadable(name, err)
	case !info.Mode().IsRegular():
		return 0, t.errorf(name, 0, "not a regular file")
	case info.Size() > limit:
		return 0, t.errorf(name, 0, "the file has %d bytes, which is over the limit of %d MiB", info.Size(), limit>>20)
	}
	return info.Size(), nil
}

// read returns the cleaned text of a file, given its size from stat.
func (t *Tree) read(name string, size int64) ([]byte, error) {
	if t.IsEdited(name) {
		return t.edits[name], nil
	}
	if !t.count(name, size) {
		return nil, t.errorf(name, 0, "with this file, the revision's go.mod and go.sum files "+
			"are over the limit of %d GiB together", maxTotalSize>>30)
	}
	data, err := fs.ReadFile(t.locate(name))
	if err != nil {
		return nil, t.unreadable(name, err)
	}
	return t.clean(name, data)
}

// count adds a file to the total, once, and reports whether it is within the limit.
func (t *Tree) count(name string, size int64) bool {
	if _, counted := t.counted.LoadOrStore(name, true); counted {
		return true
	}
	if t.total.Add(size) > maxTotalSize {
		t.counted.Delete(name) // so that it is refused again
		return false
	}
	return true
}

// clean removes a byte order mark and CR line ends. It rejects UTF-16, LFS pointers and conflict markers.
func (t *Tree) clean(name string, data []byte) ([]byte, error) {
	if bytes.IndexByte(data[:min(len(data), 4)], 0) >= 0 { // which the go command refuses too
		return nil, t.errorf(name, 0, "the file is UTF-16, or is no text").
			advise("Save it as UTF-8.")
	}
	data = textfile.SkipBOM(data)
	if isLFSPointer(data) {
		return nil, t.errorf(name, 0, "the file is a Git LFS pointer, not its content").
			advise("Take it out of Git LFS in .gitattributes, and commit the file itself.")
	}
	if bytes.IndexByte(data, '\n') < 0 {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	n := 0
	for line := range bytes.Lines(data) {
		n++
		if isConflictMarker(line) {
			return nil, t.errorf(name, n, "the file has conflict markers").
				advise("Finish the merge, then run go mod tidy.")
		}
	}
	return data, nil
}

func isLFSPointer(data []byte) bool {
	return bytes.HasPrefix(data, []byte("version https://git-lfs.")) || bytes.HasPrefix(data, []byte("version https://hawser."))
}

func isConflictMarker(line []byte) bool {
	const length = 7
	if len(line) < length || strings.IndexByte("<=>|", line[0]) < 0 {
		return false
	}
	return bytes.Count(line[:length], line[:1]) == length
}

func (t *Tree) position(name string, line int) Position {
	return Position{Revision: t.Name, File: name, Line: line}
}

func (t *Tree) errorf(name string, line int, format string, args ...any) *FileError {
	return &FileError{Pos: t.position(name, line), Err: text.Errorf(format, args...)}
}
