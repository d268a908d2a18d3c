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
	"syscall"

	"github.com/moddiff/moddiff/gitsrc/internal/sparse"
)

// WorkTreeFS returns the working tree, uncommitted edits included. The files that a sparse
// checkout or --no-checkout leaves out are read from HEAD, under ctx. As in [Repo.FS], listings
// leave out submodules; they also leave out .git, and any other nested repository.
func (r *Repo) WorkTreeFS(ctx context.Context) (fs.FS, error) {
	if r.WorkTree() == "" {
		return nil, errors.New("a bare or remote repository has no working tree")
	}
	w := &workTreeFS{disk: os.DirFS(r.WorkTree())}
	patterns, partial, err := r.checkedOut()
	if err != nil {
		return nil, err
	}
	if !partial {
		return w, nil
	}
	head, err := r.refs.Lookup(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	if head != "" {
		w.head, w.patterns = &commitFS{ctx, r, head.String()}, patterns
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
	head     *commitFS // nil unless git left files out
	patterns sparse.Patterns
}

// source returns where a path is read from, and what it is there.
func (w *workTreeFS) source(name string) (fs.FS, fs.FileInfo, error) {
	info, err := fs.Stat(w.disk, name)
	if errors.Is(err, syscall.ENOTDIR) {
		err = &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
	}
	if w.head == nil || !errors.Is(err, fs.ErrNotExist) {
		return w.disk, info, err
	}
	committed, headErr := w.head.Stat(name)
	_, linkErr := fs.Lstat(w.disk, name) // a link that is there may lead to a file that is left out
	if headErr == nil && !committed.IsDir() && linkErr != nil && w.patterns.Includes(name) {
		return nil, nil, err
	}
	return w.head, committed, headErr
}

func (w *workTreeFS) Stat(name string) (fs.FileInfo, error) {
	_, info, err := w.source(name)
	return info, err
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
	if w.head != nil && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		committed, headErr := w.head.ReadDir(name)
		if headErr == nil || !errors.Is(headErr, fs.ErrNotExist) {
			err = headErr
		}
		for _, e := range committed {
			if e.IsDir() || !w.patterns.Includes(path.Join(name, e.Name())) {
				entries = append(entries, e)
			}
		}
		slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
		entries = slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() })
	}
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		if !e.IsDir() || e.Name() == ".git" {
			return e.Name() == ".git"
		}
		_, err := fs.Lstat(w.disk, path.Join(name, e.Name(), ".git"))
		return err == nil
	}), err
}
