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
// an unavailable git object, a symbolic link that leaves the repository, and a file over 64 MiB.
// Opening a file and asking its size reads none of its content.
//
// A submodule is a directory, with the files of the commit that it is at. They are never
// fetched: if this machine lacks them, listing the directory or reading below it is an error.
func (r *Repo) FS(ctx context.Context, commit string) fs.FS {
	return &commitFS{ctx, r, commit}
}

// FileID returns the hash of the file that a path leads to in a commit, or "" if there is none.
// Two commits have the same content there exactly if the hashes are equal.
func (r *Repo) FileID(ctx context.Context, commit, path string) (string, error) {
	id, err := withEntry(&commitFS{ctx, r, commit}, "open", path, func(n *node) (object.ID, error) { return n.objectID(), nil })
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return id.String(), err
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
	id, err := withEntry(c, "open", name, func(n *node) (_ object.ID, err error) {
		if !isDir(n.Entry) && !n.repo.objects.Has(n.objectID()) {
			_, err = n.info()
		}
		return n.objectID(), err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return id.String(), err
}

// withEntry looks up a path and calls use on its entry. It fetches the objects that either step lacks.
func withEntry[T any](c *commitFS, op, name string, use func(*node) (T, error)) (result T, err error) {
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
		n, err := c.repo.root(commit.Tree).find(name)
		if err != nil {
			return result, err
		}
		return use(n)
	}
	need := remote.Need{Kind: remote.Objects, Commits: ids}
	if op == "readdir" {
		// A caller that lists one directory usually walks the whole tree.
		need.Kind = remote.Subtrees
		need.IDs = []object.ID{commit.Tree}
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
	return withEntry(c, op, name, func(n *node) (fs.FileInfo, error) {
		named := *n
		named.Name = path.Base(name) // of the symbolic link, if it is one
		return named.info()
	})
}

// ReadLink is for [revfs.LinkReader].
func (c *commitFS) ReadLink(name string) (string, error) {
	return withEntry(c, "readlink", path.Dir(name), func(dir *node) (string, error) {
		n, err := dir.child(path.Base(name))
		if err != nil {
			return "", err
		}
		if n.Mode != filemode.Symlink {
			return "", fs.ErrInvalid
		}
		return n.linkTarget()
	})
}

func (c *commitFS) ReadFile(name string) ([]byte, error) {
	data, err := c.content(name)
	return append([]byte(nil), data...), err
}

// content is ReadFile without the copy: the caller must not change the result.
func (c *commitFS) content(name string) ([]byte, error) {
	return withEntry(c, "read", name, (*node).content)
}

func (c *commitFS) ReadDir(name string) ([]fs.DirEntry, error) {
	return withEntry(c, "readdir", name, c.list)
}

func (c *commitFS) list(dir *node) ([]fs.DirEntry, error) {
	tree, repo, err := dir.entries()
	if err != nil {
		return nil, err
	}
	entries := make([]fs.DirEntry, len(tree))
	for i, e := range tree {
		entries[i] = dirEntry{fileInfo{entry: e}, dir, repo, c}
	}
	return entries, nil
}

// A dirEntry is a [revfs.Dir]. It learns its size only when asked, since that may take a fetch.
type dirEntry struct {
	fileInfo
	parent *node
	repo   *Repo
	fsys   *commitFS
}

func (d dirEntry) node() *node        { return &node{d.entry, d.parent, d.repo} }
func (d dirEntry) Type() fs.FileMode  { return d.Mode().Type() }
func (d dirEntry) ID() string         { return string(d.node().objectID()) }
func (d dirEntry) IsRepository() bool { return d.entry.Mode == filemode.Submodule }

func (d dirEntry) Info() (fs.FileInfo, error) {
	return withEntry(d.fsys, "stat", ".", func(*node) (fs.FileInfo, error) { return d.node().info() })
}

func (d dirEntry) ReadDir() ([]fs.DirEntry, error) {
	entries, err := withEntry(d.fsys, "readdir", ".", func(*node) ([]fs.DirEntry, error) { return d.fsys.list(d.node()) })
	return entries, errors.Unwrap(err) // only the caller knows the path
}
