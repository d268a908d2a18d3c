package imports

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/moddiff/moddiff/internal/revfs"
)

// A treeIndex indexes the directories of a file system. Those of a git
// revision are cached under their trees' hashes.
type treeIndex struct {
	loader   *Loader
	fsys     fs.FS
	listings sync.Map // directory → func() (listing, error)
}

// A listing is the names in a directory that matter to the go command.
type listing struct {
	goFiles, subdirs []string
	hasGoMod         bool
	hasLinks         bool // so the tree's hash does not cover the files' text
	hasOtherSources  bool // such as C or assembly, which may include files from anywhere
}

// list returns an empty listing if there is no such directory.
func (t *treeIndex) list(dir string) (listing, error) {
	read, ok := t.listings.Load(dir)
	if !ok {
		read, _ = t.listings.LoadOrStore(dir, sync.OnceValues(func() (listing, error) { return readListing(t.fsys, dir) }))
	}
	return read.(func() (listing, error))()
}

func readListing(fsys fs.FS, dir string) (l listing, _ error) {
	entries, err := fs.ReadDir(fsys, dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return l, nil
	} else if err != nil {
		if info, statErr := fs.Stat(fsys, dir); statErr == nil && !info.IsDir() {
			return l, nil
		}
		return l, err
	}
	for _, e := range entries {
		switch name := e.Name(); {
		case e.IsDir():
			l.subdirs = append(l.subdirs, name)
		case name == "go.mod":
			l.hasGoMod = true
		case !strings.HasSuffix(name, ".go"):
			l.hasOtherSources = l.hasOtherSources || IsSource(name)
		case e.Type().IsRegular():
			l.goFiles = append(l.goFiles, name)
		case e.Type()&fs.ModeSymlink != 0 && !IsHidden(name):
			l.hasLinks = true
			// A link that cannot be followed is listed, so that reading it names the cause.
			if info, err := fs.Stat(fsys, path.Join(dir, name)); err != nil || info.Mode().IsRegular() {
				l.goFiles = append(l.goFiles, name)
			}
		}
	}
	return l, nil
}

// inSubmodule reports whether dir is in a git submodule that cannot be read.
func (t *treeIndex) inSubmodule(dir string) bool {
	_, err := t.list(dir)
	return errors.Is(err, revfs.ErrSubmodule)
}

// holds reports whether dir has Go files that belong to the module in root, and not to a nested one.
func (t *treeIndex) holds(root, dir string) (bool, error) {
	l, err := t.list(dir)
	if err != nil || len(l.goFiles) == 0 {
		return false, err
	}
	for ; dir != root; dir = path.Dir(dir) {
		if l, err := t.list(dir); err != nil || l.hasGoMod {
			return false, err
		}
	}
	return true, nil
}

// key returns the name of a directory's index in the caches, or "" if it can have none.
func (t *treeIndex) key(dir string, l listing, tests bool) string {
	rev, ok := t.fsys.(revfs.FS)
	if !ok || l.hasLinks {
		return ""
	}
	hash, err := rev.FileID(dir)
	if err != nil || hash == "" {
		return ""
	}
	return fmt.Sprint("tree ", hash, " ", tests)
}

// cached returns the index that this or an earlier run made under key.
func (t *treeIndex) cached(key string) (d directory, ok bool) {
	if key == "" {
		return d, false
	}
	if known, ok := t.loader.treeDirs.Load(key); ok {
		return known.(directory), true
	}
	data, ok := t.loader.get(key)
	if !ok || json.Unmarshal(data, &d) != nil {
		return directory{}, false
	}
	t.loader.treeDirs.Store(key, d)
	return d, true
}

// prefetch fetches together what a remote has of the directories that are not cached.
func (t *treeIndex) prefetch(dirs []string, tests bool) {
	if _, ok := t.fsys.(revfs.FS); !ok {
		return
	}
	var names []string
	for _, dir := range dirs {
		l, _ := t.list(dir) // a failure is reported if the directory is needed
		if _, ok := t.cached(t.key(dir, l, tests)); !ok {
			names = append(names, l.heads(dir, tests)...)
		}
	}
	revfs.Prefetch(t.fsys, names)
}

// heads returns the paths of the files whose heads an index needs.
func (l listing) heads(dir string, tests bool) []string {
	names := slices.DeleteFunc(slices.Clone(l.goFiles), func(name string) bool { return !needsHead(name, tests) })
	for i, name := range names {
		names[i] = path.Join(dir, name)
	}
	return names
}

// directory returns the index of a directory.
func (t *treeIndex) directory(dir string, tests bool) (directory, error) {
	l, err := t.list(dir)
	if err != nil || len(l.goFiles) == 0 {
		return directory{}, err
	}
	key := t.key(dir, l, tests)
	d, ok := t.cached(key)
	if ok {
		return d, nil
	}
	names := l.heads(dir, tests)
	revfs.Prefetch(t.fsys, names)
	defer t.loader.parsing()()
	if key != "" { // the other side may have been waiting with the same directory
		if known, ok := t.loader.treeDirs.Load(key); ok {
			return known.(directory), nil
		}
	}
	d.HasGo = true
	for _, name := range names {
		g, err := readHead(path.Base(name), opener(t.fsys, name))
		if err != nil {
			return d, err
		}
		d.add(g)
	}
	if key != "" {
		t.loader.treeDirs.Store(key, d)
		t.loader.put(key, d)
	}
	return d, nil
}

func opener(fsys fs.FS, name string) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return fsys.Open(name) }
}
