package modfind

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/moddiff/moddiff/internal/revfs"
	"github.com/moddiff/moddiff/internal/text"
)

// The limits of one search. A few git objects can describe a tree of any size.
const (
	maxModules   = 5_000
	maxEntries   = 2_000_000
	maxPath      = 4096
	maxTotalSize = 1 << 30
)

// Below returns the modules at and below dir. Like the go command's "./...", it
// does not enter vendor, testdata, names that start with a dot or an underscore,
// symbolic links, or what an ignore directive names. Nor does it enter a submodule
// or a nested repository, whose modules are another project's.
func Below(fsys fs.FS, dir string) ([]Module, error) {
	if fsys == nil {
		return nil, nil
	}
	if info, err := fs.Stat(fsys, dir); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, nil
	}
	w := &walker{fsys: fsys, empty: map[string]bool{}}
	if err := w.walk(dir, nil, nil, true); err != nil {
		return nil, err
	}
	var found []Module
	// Modules are taken in waves, each of those nested in the last, so that a
	// remote file system can fetch a wave's files at once.
	for done, size := 0, 0; done < len(w.dirs); {
		wave := w.dirs[done:]
		done = len(w.dirs)
		prefetch(fsys, wave)
		for _, dir := range wave {
			data, readErr := ReadGoMod(fsys, dir)
			size += len(data)
			if size > maxTotalSize {
				return nil, overLimit(dir, "1 GiB of go.mod files")
			}
			if readErr != nil || !isFence(data) {
				found = append(found, Module{dir, modfile.ModulePath(data)})
			}
			if err := w.walk(dir, nil, parseIgnores(dir, data), false); err != nil {
				return nil, err
			}
		}
	}
	return found, nil
}

func overLimit(dir, limit string) error {
	return text.Errorf("at %.100s, the search is over the limit of %s", dir, limit).
		Advise("Name the modules' directories, or a smaller part of the tree.")
}

type walker struct {
	fsys    fs.FS
	dirs    []string        // that have a go.mod
	empty   map[string]bool // the hashes of directories with no module below them
	entries int
	ignored int
}

// walk adds the outermost directories below dir that have a go.mod. If itself
// is set, dir can be one. entry is dir's entry in its parent, if that is known.
func (w *walker) walk(dir string, entry fs.DirEntry, ignored *ignores, itself bool) (err error) {
	if len(dir) > maxPath {
		return overLimit(dir, "4,096 bytes for a path")
	}
	var entries []fs.DirEntry
	_, revision := w.fsys.(revfs.FS)
	if d, ok := entry.(revfs.Dir); !ok || !revision {
		entries, err = fs.ReadDir(w.fsys, dir)
	} else if w.empty[d.ID()] {
		return nil
	} else {
		defer func(before int) { w.empty[d.ID()] = len(w.dirs)+w.ignored == before }(len(w.dirs) + w.ignored)
		if entries, err = d.ReadDir(); err != nil {
			err = &fs.PathError{Op: "readdir", Path: dir, Err: err}
		}
	}
	if err != nil {
		return err
	}
	if itself && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "go.mod" && !e.IsDir() }) {
		w.dirs = append(w.dirs, dir)
		if len(w.dirs) > maxModules {
			return overLimit(dir, "5,000 modules")
		}
		return nil
	}
	w.entries += len(entries)
	if w.entries > maxEntries {
		return overLimit(dir, "2,000,000 files and directories")
	}
	for _, e := range entries {
		if !mayHoldModules(e) {
			continue
		}
		sub := strings.TrimPrefix(dir+"/"+e.Name(), "./")
		if ignored.covers(sub) {
			w.ignored++
			continue
		}
		if err := w.walk(sub, e, ignored, true); err != nil && !errors.Is(err, revfs.ErrSubmodule) {
			return err
		}
	}
	return nil
}

// mayHoldModules reports whether a search enters e.
func mayHoldModules(e fs.DirEntry) bool {
	name := e.Name()
	if !e.IsDir() || name[0] == '.' || name[0] == '_' || name == "testdata" || name == "vendor" {
		return false
	}
	return !revfs.IsRepository(e)
}

func prefetch(fsys fs.FS, dirs []string) {
	var names []string
	for _, dir := range dirs {
		names = append(names, path.Join(dir, "go.mod"), path.Join(dir, "go.sum"))
	}
	revfs.Prefetch(fsys, names)
}

// isFence reports whether a go.mod is blank or all comments. Projects use such
// a file to keep a directory out of their module.
func isFence(gomod []byte) bool {
	for line := range bytes.Lines(gomod) {
		line = bytes.TrimSpace(line)
		if len(line) > 0 && !bytes.HasPrefix(line, []byte("//")) {
			return false
		}
	}
	return true
}

// ignores holds the ignore directives of the module in dir.
type ignores struct {
	dir      string
	anywhere map[string]bool // by path; false for one that starts with "./"
	longest  int
}

func parseIgnores(dir string, gomod []byte) *ignores {
	if !bytes.Contains(gomod, []byte("ignore")) {
		return nil
	}
	f, err := modfile.ParseLax("go.mod", gomod, nil)
	if err != nil {
		return nil // resolving the module reports it
	}
	ig := &ignores{dir: dir, anywhere: map[string]bool{}}
	for _, p := range f.Ignore {
		name := path.Clean(p.Path)
		ig.anywhere[name] = ig.anywhere[name] || !strings.HasPrefix(p.Path, "./")
		ig.longest = max(ig.longest, len(name))
	}
	return ig
}

// covers applies the directive's rule: "./x" is one directory, and "x" any of that name.
func (ig *ignores) covers(dir string) bool {
	if ig == nil {
		return false
	}
	rel := strings.TrimPrefix(dir, ig.dir+"/")
	for i := max(len(rel)-ig.longest, 1); i < len(rel); i++ {
		if rel[i-1] == '/' && ig.anywhere[rel[i:]] {
			return true
		}
	}
	_, ok := ig.anywhere[rel]
	return ok
}
