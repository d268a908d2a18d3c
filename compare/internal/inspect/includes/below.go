package includes

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/revfs"
)

// Below returns the files in and below a directory, without those of nested modules.
// It follows each symbolic link to a directory that it does not list anyway.
func Below(fsys fs.FS, root string) ([]string, error) { return list(fsys, root, false) }

// Includable is [Below] with the files of nested modules, since an include does not stop at a go.mod.
func Includable(fsys fs.FS, root string) ([]string, error) { return list(fsys, root, true) }

func list(fsys fs.FS, root string, nested bool) ([]string, error) {
	l := &lister{fsys: fsys, bounded: &revfs.BoundedFS{FS: fsys}, root: root, nested: nested}
	err := fs.WalkDir(l.bounded, root, l.visit)
	return l.names, err
}

type lister struct {
	fsys    fs.FS
	bounded *revfs.BoundedFS
	root    string
	nested  bool // list nested modules too

	names   []string
	entered []string // the real paths of the root and of the links that were followed
}

func (l *lister) visit(name string, e fs.DirEntry, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case e.IsDir():
		if name != l.root && l.skips(name) {
			return fs.SkipDir
		}
	case e.Type().IsRegular():
		l.names = append(l.names, name)
	default:
		return l.visitLink(name)
	}
	return nil
}

func (l *lister) skips(dir string) bool {
	if path.Base(dir) == ".git" {
		return true
	}
	if l.nested {
		return false
	}
	_, err := fs.Stat(l.fsys, path.Join(dir, "go.mod"))
	return err == nil
}

func (l *lister) visitLink(name string) error {
	info, err := fs.Stat(l.fsys, name)
	switch {
	case err != nil: // it leads nowhere
	case info.Mode().IsRegular():
		l.names = append(l.names, name)
	case info.IsDir() && l.enter(name):
		return fs.WalkDir(l.bounded, name, l.visit)
	}
	return nil //nolint:nilerr // see above
}

// enter reports whether a link to a directory is the first way to it.
func (l *lister) enter(link string) bool {
	target, ok := revfs.RealPath(l.fsys, link)
	if !ok {
		return false
	}
	if len(l.entered) == 0 {
		root, _ := revfs.RealPath(l.fsys, l.root) // the link is below it
		l.entered = []string{root}
	}
	holdsTarget := func(dir string) bool { return dir == "." || strings.HasPrefix(target+"/", dir+"/") }
	if slices.ContainsFunc(l.entered, holdsTarget) {
		return false
	}
	l.entered = append(l.entered, target)
	return true
}
