package gitsrc

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/internal/text"
)

// The limits that Linux puts on symbolic links.
const (
	maxLinks    = 40
	maxLinkSize = 4096
)

// A node is a file or a directory at its place in a commit. Its methods fetch nothing.
type node struct {
	object.Entry
	parent *node // nil for the root
	repo   *Repo // of the tree that has the entry: below a submodule, the submodule's
}

func (r *Repo) root(tree object.ID) *node {
	return &node{Entry: object.Entry{Name: ".", Mode: filemode.Dir, ID: tree}, repo: r}
}

func isDir(e object.Entry) bool { return e.Mode == filemode.Dir || e.Mode == filemode.Submodule }

// find looks up a path as the system would in a checkout,
// following symbolic links, but never out of the commit.
func (n *node) find(name string) (*node, error) {
	links, lastLink := 0, ""
	for rest := name; rest != ""; {
		var element string
		element, rest, _ = strings.Cut(rest, "/")
		switch {
		case !isDir(n.Entry):
			return nil, fs.ErrNotExist
		case element == "" || element == ".":
			continue
		case element == ".." && n.parent == nil:
			return nil, errLeaves(lastLink)
		case element == "..":
			n = n.parent
			continue
		}
		child, err := n.child(element)
		if err != nil {
			return nil, err
		}
		if child.Mode != filemode.Symlink {
			n = child
			continue
		}
		lastLink = child.pathFrom(nil)
		links++
		if links > maxLinks {
			return nil, text.Errorf("the symbolic link %s is part of a loop", lastLink)
		}
		target, err := child.linkTarget()
		if err != nil {
			return nil, err
		}
		if path.IsAbs(target) || strings.HasPrefix(target, `\`) || strings.IndexByte(target, ':') == 1 {
			return nil, errLeaves(lastLink)
		}
		rest = target + "/" + rest
	}
	return n, nil
}

func errLeaves(link string) error {
	return text.Errorf("the symbolic link %s leads outside the repository, and is not followed out of a revision", link)
}

// pathFrom returns the path from a directory above n, or from the root for nil.
func (n *node) pathFrom(dir *node) string {
	var names []string
	for ; n != dir; n = n.parent {
		names = append(names, n.Name)
	}
	slices.Reverse(names)
	return path.Join(names...)
}

// entries returns what a directory holds, and the repository in which their objects are.
func (n *node) entries() (object.Tree, *Repo, error) {
	switch n.Mode {
	case filemode.Submodule:
		return n.submoduleEntries()
	case filemode.Dir:
		tree, err := n.repo.localTree(n.ID)
		return tree, n.repo, n.readError(err)
	}
	return nil, nil, errNotDir
}

func (n *node) child(name string) (*node, error) {
	tree, repo, err := n.entries()
	if err != nil {
		return nil, err
	}
	e, ok := tree.Find(name)
	if !ok {
		return nil, fs.ErrNotExist
	}
	return &node{e, n, repo}, nil
}

// objectID returns the object that is read for n.
func (n *node) objectID() object.ID { return n.repo.rewrite.of(n.ID) }

func (n *node) info() (fs.FileInfo, error) {
	if isDir(n.Entry) {
		return fileInfo{entry: n.Entry}, nil
	}
	size, err := n.repo.objects.Size(n.objectID())
	if err != nil {
		return nil, n.readError(err)
	}
	return fileInfo{n.Entry, size}, nil
}

// content returns a file's bytes, which the caller must not change.
func (n *node) content() ([]byte, error) {
	if isDir(n.Entry) {
		return nil, errIsDir
	}
	data, err := n.repo.localAs(object.TypeBlob, n.ID)
	return data, n.readError(err)
}

func (n *node) linkTarget() (string, error) {
	info, err := n.info()
	if err != nil {
		return "", err
	}
	if size := info.Size(); size == 0 || size > maxLinkSize {
		return "", fmt.Errorf("a symbolic link has a target of %d bytes, outside the limits of 1 and %d", size, maxLinkSize)
	}
	target, err := n.content()
	return string(target), err
}
