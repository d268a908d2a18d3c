// Package modfind finds the modules and workspaces of a revision, and tells
// which of two revisions' modules are the same.
package modfind

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	modzip "golang.org/x/mod/zip"

	"github.com/moddiff/moddiff/internal/revfs"
)

const bom = "\ufeff"

// A Module is a directory with a go.mod.
type Module struct {
	Dir  string
	Path string // "" if its go.mod is at fault, which resolving it will explain
}

// ReadGoMod returns the go.mod in dir, unless it is too large to be one.
func ReadGoMod(fsys fs.FS, dir string) ([]byte, error) {
	name := path.Join(dir, "go.mod")
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > modzip.MaxGoMod {
		return nil, fmt.Errorf("%s is not a regular file of at most %d MiB", name, modzip.MaxGoMod>>20)
	}
	return fs.ReadFile(fsys, name)
}

// PathOf returns the path that the go.mod in dir declares.
func PathOf(fsys fs.FS, dir string) (string, error) {
	data, err := ReadGoMod(fsys, dir)
	return declaredPath(data), err
}

func declaredPath(gomod []byte) string {
	return modfile.ModulePath(bytes.TrimPrefix(gomod, []byte(bom)))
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

// Below returns the modules at and below dir. Like the go command's "./...", it
// does not enter vendor, testdata, names that start with a dot or an underscore,
// symbolic links, or what an ignore directive names.
func Below(fsys fs.FS, dir string) ([]Module, error) {
	if fsys == nil {
		return nil, nil
	}
	if info, err := fs.Stat(fsys, dir); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, nil
	}
	// Modules are taken in waves, each of those nested in the last, so that a
	// remote file system can fetch a wave's files at once.
	wave, err := nested(fsys, dir, nil, true)
	var found []Module
	for len(wave) > 0 && err == nil {
		prefetch(fsys, wave)
		var next []string
		for _, dir := range wave {
			data, readErr := ReadGoMod(fsys, dir)
			if readErr != nil || !isFence(data) {
				found = append(found, Module{dir, declaredPath(data)})
			}
			inner, err := nested(fsys, dir, parseIgnores(dir, data), false)
			if err != nil {
				return nil, err
			}
			next = append(next, inner...)
		}
		wave = next
	}
	return found, err
}

// nested returns the outermost directories below dir that have a go.mod.
// If itself is set, dir can be one.
func nested(fsys fs.FS, dir string, ignored *ignores, itself bool) ([]string, error) {
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil {
		return nil, err
	}
	if itself && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "go.mod" && !e.IsDir() }) {
		return []string{dir}, nil
	}
	var dirs []string
	for _, e := range entries {
		name, sub := e.Name(), path.Join(dir, e.Name())
		if !e.IsDir() || name[0] == '.' || name[0] == '_' || name == "testdata" || name == "vendor" || ignored.covers(sub) {
			continue
		}
		inner, err := nested(fsys, sub, ignored, true)
		if err != nil {
			return nil, err
		}
		dirs = append(dirs, inner...)
	}
	return dirs, nil
}

func prefetch(fsys fs.FS, dirs []string) {
	var names []string
	for _, dir := range dirs {
		names = append(names, path.Join(dir, "go.mod"), path.Join(dir, "go.sum"))
	}
	revfs.Prefetch(fsys, names)
}

// ignores holds the ignore directives of the module in dir.
type ignores struct {
	dir      string
	patterns []*modfile.Ignore
}

func parseIgnores(dir string, gomod []byte) *ignores {
	if !bytes.Contains(gomod, []byte("ignore")) {
		return nil
	}
	f, err := modfile.ParseLax("go.mod", bytes.TrimPrefix(gomod, []byte(bom)), nil)
	if err != nil {
		return nil // resolving the module reports it
	}
	return &ignores{dir, f.Ignore}
}

// isFence reports whether a go.mod is blank or all comments. Projects use such
// a file to keep a directory out of their module.
func isFence(gomod []byte) bool {
	for line := range bytes.Lines(gomod) {
		if line = bytes.TrimSpace(line); len(line) > 0 && !bytes.HasPrefix(line, []byte("//")) {
			return false
		}
	}
	return true
}

// covers applies the directive's rule: "./x" is one directory, and "x" any of that name.
func (ig *ignores) covers(dir string) bool {
	if ig == nil {
		return false
	}
	rel := "/" + strings.TrimPrefix(dir, ig.dir+"/")
	return slices.ContainsFunc(ig.patterns, func(p *modfile.Ignore) bool {
		pattern := "/" + path.Clean(p.Path)
		return rel == pattern || !strings.HasPrefix(p.Path, "./") && strings.HasSuffix(rel, pattern)
	})
}
