package gitsrc

import (
	"context"
	"errors"
	"io/fs"
	"path"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/gitsrc/internal/remote"
	"github.com/moddiff/moddiff/internal/revfs"
)

var (
	errIsDir  = errors.New("is a directory")
	errNotDir = errors.New("not a directory")
)

// FS returns the files of a commit, as they are stored: no attributes or filters apply.
// It implements [fs.ReadFileFS], [fs.ReadDirFS] and [fs.StatFS], and fetches under ctx.
//
// An error is [fs.ErrNotExist] only if the commit has no such path. Other errors include
// an unavailable git object, a symbolic link that leaves the repository, a path in a
// submodule, and a file over 64 MiB. Listings leave submodules out. Opening a file
// and asking its size reads none of its content.
func (r *Repo) FS(ctx context.Context, commit string) fs.FS {
	return &commitFS{ctx, r, commit}
}

// FileID returns the hash of the file that a path leads to in a commit, or "" if there is none.
// Two commits have the same content there exactly if the hashes are equal.
func (r *Repo) FileID(ctx context.Context, commit, path string) (string, error) {
	e, err := withEntry(&commitFS{ctx, r, commit}, "open", path, func(e object.Entry) (object.Entry, error) { return e, nil })
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return r.rewrite.of(e.ID).String(), err
}

var _ revfs.FS = (*commitFS)(nil)

type commitFS struct {
	ctx  context.Context
	repo *Repo
	hash string
}

// FileID is [Repo.FileID] for [revfs.FS]. Callers use it instead
// of a read, so it fails as a read would if the object is missing.
func (c *commitFS) FileID(name string) (string, error) {
	id, err := withEntry(c, "open", name, func(e object.Entry) (id object.ID, err error) {
		if id = c.repo.rewrite.of(e.ID); !c.repo.objects.Has(id) {
			_, err = c.repo.localInfo(e)
		}
		return id, err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return id.String(), err
}

// withEntry looks up a path and calls use on its entry. It fetches the objects that either step lacks.
func withEntry[T any](c *commitFS, op, name string, use func(object.Entry) (T, error)) (result T, err error) {
	defer func() {
		if err != nil {
			err = &fs.PathError{Op: op, Path: name, Err: err}
		}
	}()
	if !fs.ValidPath(name) {
		return result, fs.ErrInvalid
	}
	ids, err := parseHashes(c.hash)
	if err != nil {
		return result, err
	}
	commit, err := c.repo.commit(c.ctx, ids[0], remote.Need{Kind: remote.Snapshots})
	if err != nil {
		return result, err
	}
	read := func() (result T, err error) {
		e, err := c.repo.localEntry(commit.Tree, name)
		if err != nil {
			return result, err
		}
		return use(e)
	}
	need := remote.Need{Kind: remote.Objects, Commits: ids}
	if op == "readdir" {
		// A caller that lists one directory usually walks the whole tree.
		need.Kind, need.IDs = remote.Subtrees, []object.ID{commit.Tree}
	}
	return withFetch(c.ctx, c.repo, need, read)
}

func (c *commitFS) Open(name string) (fs.File, error) {
	info, err := c.stat("open", name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return &openDir{fsys: c, name: name, info: info}, nil
	}
	return &openFile{fsys: c, name: name, info: info}, nil
}

func (c *commitFS) Stat(name string) (fs.FileInfo, error) { return c.stat("stat", name) }

func (c *commitFS) stat(op, name string) (fs.FileInfo, error) {
	return withEntry(c, op, name, func(e object.Entry) (fs.FileInfo, error) {
		e.Name = path.Base(name)
		return c.repo.localInfo(e)
	})
}

func (r *Repo) localInfo(e object.Entry) (fs.FileInfo, error) {
	if e.Mode == filemode.Dir {
		return fileInfo{entry: e}, nil
	}
	size, err := r.localSize(e.ID)
	if err != nil {
		return nil, err
	}
	return fileInfo{e, size}, nil
}

func (c *commitFS) ReadFile(name string) ([]byte, error) {
	data, err := c.content(name)
	return append([]byte(nil), data...), err
}

// content is ReadFile without the copy: the caller must not change the result.
func (c *commitFS) content(name string) ([]byte, error) {
	return withEntry(c, "read", name, func(e object.Entry) ([]byte, error) {
		if e.Mode == filemode.Dir {
			return nil, errIsDir
		}
		return c.repo.localAs(object.TypeBlob, e.ID)
	})
}

func (c *commitFS) ReadDir(name string) ([]fs.DirEntry, error) {
	return withEntry(c, "readdir", name, c.list)
}

func (c *commitFS) list(dir object.Entry) ([]fs.DirEntry, error) {
	if dir.Mode != filemode.Dir {
		return nil, errNotDir
	}
	tree, err := c.repo.localTree(dir.ID)
	entries := make([]fs.DirEntry, 0, len(tree))
	for _, e := range tree {
		if e.Mode != filemode.Submodule {
			entries = append(entries, dirEntry{fileInfo{entry: e}, c})
		}
	}
	return entries, err
}

// A dirEntry is a [revfs.Dir]. It learns its size only when asked, since that may take a fetch.
type dirEntry struct {
	fileInfo
	fsys *commitFS
}

func (d dirEntry) Type() fs.FileMode { return d.Mode().Type() }

func (d dirEntry) Info() (fs.FileInfo, error) {
	return withEntry(d.fsys, "stat", ".", func(object.Entry) (fs.FileInfo, error) { return d.fsys.repo.localInfo(d.entry) })
}

func (d dirEntry) ID() string { return string(d.fsys.repo.rewrite.of(d.entry.ID)) }

func (d dirEntry) ReadDir() ([]fs.DirEntry, error) {
	entries, err := withEntry(d.fsys, "readdir", ".", func(object.Entry) ([]fs.DirEntry, error) { return d.fsys.list(d.entry) })
	return entries, errors.Unwrap(err) // only the caller knows the path
}
