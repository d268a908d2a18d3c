package gitsrc

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/moddiff/moddiff/gitsrc/internal/sparse"
)

// WorkTreeFS returns the working tree, uncommitted edits included. The files that a sparse
// checkout or --no-checkout leaves out are read from HEAD, under ctx. Listings leave out .git.
// A submodule that is not checked out is a directory that cannot be read, as in [Repo.FS].
func (r *Repo) WorkTreeFS(ctx context.Context) (fs.FS, error) {
	if r.WorkTree() == "" {
		return nil, errors.New("a bare or remote repository has no working tree")
	}
	patterns, partial, err := r.checkedOut()
	if err != nil {
		return nil, err
	}
	w := &workTreeFS{disk: os.DirFS(r.WorkTree()), patterns: patterns}
	w.head = sync.OnceValues(func() (*commitFS, error) {
		head, err := r.refs.Lookup(ctx, "HEAD")
		if err != nil || head == "" {
			return nil, err
		}
		return &commitFS{ctx, r, head.String()}, nil
	})
	if partial {
		w.leftOut, err = w.head()
		if err != nil {
			return nil, err
		}
	}
	return w, nil
}

// checkedOut reports whether git left files out of the working tree, and if so which it put there.
func (r *Repo) checkedOut() (_ sparse.Patterns, partial bool, _ error) {
	if _, err := os.Stat(filepath.Join(r.layout.GitDir, "index")); errors.Is(err, fs.ErrNotExist) {
		return nil, true, nil // made with --no-checkout
	}
	patterns, err := os.ReadFile(filepath.Join(r.layout.GitDir, "info", "sparse-checkout"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, err
	}
	c, err := r.config()
	if err != nil {
		return nil, false, err
	}
	return sparse.Parse(string(patterns)), c.Bool("core.sparsecheckout", false), nil
}

type workTreeFS struct {
	disk     fs.FS
	head     func() (*commitFS, error) // nil before the first commit
	leftOut  *commitFS                 // HEAD, if git left files out
	patterns sparse.Patterns
}

// source returns where a path is read from, and what it is there.
func (w *workTreeFS) source(name string) (fs.FS, fs.FileInfo, error) {
	info, err := fs.Stat(w.disk, name)
	if errors.Is(err, syscall.ENOTDIR) {
		err = &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return w.disk, info, err
	}
	if err := w.checkSubmodule(path.Dir(name)); err != nil {
		return nil, nil, &fs.PathError{Op: "stat", Path: name, Err: err}
	}
	if !w.mayBeLeftOut(name) {
		return nil, nil, err
	}
	committed, headErr := w.leftOut.Stat(name)
	_, linkErr := fs.Lstat(w.disk, name) // a link that is there may lead to a file that is left out
	if headErr == nil && !committed.IsDir() && linkErr != nil && w.patterns.Includes(name) {
		return nil, nil, err
	}
	return w.leftOut, committed, headErr
}

func (w *workTreeFS) mayBeLeftOut(name string) bool {
	return w.leftOut != nil && w.repositoryOf(name) == "."
}

// repositoryOf returns the nearest directory at or above name that has a .git.
func (w *workTreeFS) repositoryOf(name string) string {
	for name != "." && !w.hasGit(name) {
		name = path.Dir(name)
	}
	return name
}

func (w *workTreeFS) hasGit(dir string) bool {
	_, err := fs.Lstat(w.disk, path.Join(dir, ".git"))
	return err == nil
}

// checkSubmodule fails if dir is in a submodule that is not checked out, for which git leaves an empty directory.
func (w *workTreeFS) checkSubmodule(dir string) error {
	for ; dir != "."; dir = path.Dir(dir) {
		info, err := fs.Stat(w.disk, dir)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil && info.IsDir() && w.isEmpty(dir) && w.isSubmodule(dir) {
			return errAbsent(dir)
		}
		break
	}
	return nil
}

// isEmpty reports whether a directory holds at most a .git, and does not list all of a large one.
func (w *workTreeFS) isEmpty(dir string) bool {
	f, err := w.disk.Open(dir)
	if err != nil {
		return false
	}
	defer f.Close()
	entries, _ := f.(fs.ReadDirFile).ReadDir(2)
	return len(slices.DeleteFunc(entries, isGit)) == 0
}

// isSubmodule asks .gitmodules, which has one that is not committed yet, and HEAD, which needs no .gitmodules.
func (w *workTreeFS) isSubmodule(dir string) bool {
	top := w.repositoryOf(path.Dir(dir))
	file := path.Join(top, ".gitmodules")
	if info, err := fs.Lstat(w.disk, file); err == nil && info.Mode().IsRegular() {
		gitmodules, _ := fs.ReadFile(w.disk, file)
		if submoduleName(gitmodules, strings.TrimPrefix(dir, top+"/")) != "" {
			return true
		}
	}
	head, _ := w.head()
	if head == nil {
		return false
	}
	n, err := withEntry(head, "stat", dir, func(n *node) (*node, error) { return n, nil })
	return err == nil && n.Mode == filemode.Submodule
}

func isGit(e fs.DirEntry) bool { return e.Name() == ".git" }

func (w *workTreeFS) Stat(name string) (fs.FileInfo, error) {
	_, info, err := w.source(name)
	return info, err
}

// ReadLink is for package revfs.
func (w *workTreeFS) ReadLink(name string) (string, error) {
	target, err := fs.ReadLink(w.disk, name)
	if errors.Is(err, fs.ErrNotExist) && w.mayBeLeftOut(name) {
		return w.leftOut.ReadLink(name)
	}
	return filepath.ToSlash(target), err
}

func (w *workTreeFS) Open(name string) (fs.File, error) {
	source, info, err := w.source(name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return &openDir{fsys: w, name: name, info: info}, nil
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.New("not a regular file")}
	}
	return source.Open(name)
}

func (w *workTreeFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(w.disk, name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, isGit)
	if len(entries) == 0 {
		if err := w.checkSubmodule(name); err != nil {
			return nil, &fs.PathError{Op: "readdir", Path: name, Err: err}
		}
	}
	for i, e := range entries {
		if e.IsDir() {
			entries[i] = diskDir{e, w, name}
		}
	}
	if !w.mayBeLeftOut(name) {
		return entries, err
	}
	committed, headErr := w.leftOut.ReadDir(name)
	if !errors.Is(headErr, fs.ErrNotExist) {
		err = headErr
	}
	for _, e := range committed {
		if e.IsDir() || !w.patterns.Includes(path.Join(name, e.Name())) {
			entries = append(entries, e)
		}
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }), err
}

// A diskDir is the entry of a directory on disk.
type diskDir struct {
	fs.DirEntry
	fsys   *workTreeFS
	parent string
}

// IsRepository is for package revfs.
func (d diskDir) IsRepository() bool { return d.fsys.hasGit(path.Join(d.parent, d.Name())) }
