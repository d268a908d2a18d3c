package gitsrc

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/gitsrc/internal/remote"
)

// FirstEdit returns a file in which the working tree differs from a commit, or "". It looks only at
// the files that counts accepts by their slash-separated names from the root.
//
// As for git status, a file that is ignored or that a sparse checkout leaves out is no edit.
// Nor are line ends, modes, and an untracked directory that is hidden or another repository.
// A submodule that is checked out is compared with the commit recorded for it.
func (r *Repo) FirstEdit(ctx context.Context, commit string, counts func(name string) bool) (string, error) {
	ids, err := parseHashes(commit)
	if err != nil {
		return "", err
	}
	c, err := r.commit(ctx, ids[0], remote.Need{Kind: remote.Snapshots})
	if err != nil {
		return "", err
	}
	fsys, err := r.WorkTreeFS(ctx)
	if err != nil {
		return "", err
	}
	finder := editFinder{repo: r, files: fsys.(*workTreeFS), committed: r.FS(ctx, commit), counts: counts}
	finder.ignore, err = r.ignoreRules(finder.files)
	if err != nil {
		return "", err
	}
	finder.index, _ = r.readIndex() // without it, each file is read
	return finder.inDirectory(ctx, ".", c.Tree)
}

// An editFinder walks a working tree and a commit side by side.
type editFinder struct {
	repo      *Repo
	files     *workTreeFS
	committed fs.FS
	counts    func(name string) bool
	ignore    *ignoreRules
	index     gitIndex
}

// inDirectory returns the first edit in dir, for which the commit has the tree id. That is "" if the commit lacks dir.
func (f *editFinder) inDirectory(ctx context.Context, dir string, id object.ID) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	onDisk, err := fs.ReadDir(f.files.disk, dir) // after any other error, a tracked file in it counts as changed
	if errors.Is(err, fs.ErrNotExist) && f.files.leftOut != nil && !f.files.patterns.Includes(path.Join(dir, "go.mod")) {
		return "", nil // and its trees, which a partial clone may lack, are not read
	}
	var tree object.Tree
	if id != "" {
		read := func() (object.Tree, error) { return f.repo.localTree(id) }
		tree, err = withFetch(ctx, f.repo, remote.Need{Kind: remote.Subtrees}, read)
		if err != nil {
			return "", err
		}
	}
	for _, e := range tree {
		if edit, err := f.inTracked(ctx, path.Join(dir, e.Name), e); edit != "" || err != nil {
			return edit, err
		}
	}
	for _, e := range onDisk {
		committed, isTracked := tree.Find(e.Name())
		hasDirectory := committed.Mode == filemode.Dir || committed.Mode == filemode.Submodule
		if isTracked && hasDirectory == e.IsDir() || e.Name() == ".git" {
			continue
		}
		if edit, err := f.inUntracked(ctx, path.Join(dir, e.Name()), e.IsDir()); edit != "" || err != nil {
			return edit, err
		}
	}
	return "", nil
}

func (f *editFinder) inTracked(ctx context.Context, name string, e object.Entry) (string, error) {
	switch e.Mode {
	case filemode.Dir:
		return f.inDirectory(ctx, name, e.ID)
	case filemode.Submodule:
		return f.inSubmodule(ctx, name, e.ID)
	}
	if f.counts(name) && !f.isUnchanged(name, e) {
		return name, nil
	}
	return "", nil
}

func (f *editFinder) inUntracked(ctx context.Context, name string, isDir bool) (string, error) {
	if !isDir && !f.counts(name) {
		return "", nil
	}
	// CI jobs check out other repositories inside this one, and keep the module cache in a directory such as .go.
	if isDir && (strings.HasPrefix(path.Base(name), ".") || f.files.hasGit(name)) {
		return "", nil
	}
	if f.index.entries[name] != nil {
		return name, nil // it is staged, whatever .gitignore says
	}
	scope, err := f.ignore.directory(path.Dir(name))
	switch {
	case err != nil:
		return "", err
	case scope.excludes(f.ignore.fold(name), isDir):
		return "", nil
	case isDir:
		return f.inDirectory(ctx, name, "")
	}
	return name, nil
}

func (f *editFinder) inSubmodule(ctx context.Context, dir string, commit object.ID) (string, error) {
	if !f.files.hasGit(dir) {
		return "", nil // it is not checked out
	}
	// Without the environment, in which GIT_DIR may name the outer repository.
	sub, err := Open(ctx, filepath.Join(f.repo.WorkTree(), filepath.FromSlash(dir)), Options{Offline: true})
	if err != nil {
		return dir, nil // it cannot be shown to be unchanged
	}
	defer sub.Close()
	if !sub.objects.Has(commit) {
		return dir, nil
	}
	edit, err := sub.FirstEdit(ctx, commit.String(), func(name string) bool { return f.counts(dir + "/" + name) })
	if edit == "" {
		return "", err
	}
	return path.Join(dir, edit), err
}

// isUnchanged reports whether the working tree has the commit's file e. One that cannot be read is changed.
func (f *editFinder) isUnchanged(name string, e object.Entry) bool {
	info, err := fs.Lstat(f.files.disk, name)
	if err != nil {
		return f.files.leftOut != nil && !f.files.patterns.Includes(name)
	}
	if info.Mode().IsRegular() && f.index.vouches(name, info, e.ID) {
		return true
	}
	now, nowErr := fs.ReadFile(f.files, name)
	if nowErr == nil && object.Format(len(e.ID)).Sum(object.Object{Type: object.TypeBlob, Data: now}) == e.ID {
		return true
	}
	then, thenErr := fs.ReadFile(f.committed, name) // both follow a symbolic link
	if nowErr != nil || thenErr != nil {
		return nowErr != nil && thenErr != nil && e.Mode == filemode.Symlink
	}
	return strings.ReplaceAll(string(now), "\r\n", "\n") == strings.ReplaceAll(string(then), "\r\n", "\n")
}
