package gitsrc

import (
	"fmt"
	"io/fs"
	"path"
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

// localEntry finds a path below a tree as the system would in a checkout,
// following symbolic links, but never out of the tree. It uses only the store.
func (r *Repo) localEntry(root object.ID, name string) (object.Entry, error) {
	trail := []object.Entry{{Name: ".", Mode: filemode.Dir, ID: root}}
	links, lastLink := 0, ""
	for rest := name; rest != ""; {
		var element string
		element, rest, _ = strings.Cut(rest, "/")
		dir := trail[len(trail)-1]
		switch {
		case dir.Mode != filemode.Dir:
			return object.Entry{}, fs.ErrNotExist
		case element == "" || element == ".":
			continue
		case element == "..":
			if trail = trail[:len(trail)-1]; len(trail) == 0 {
				return object.Entry{}, errLeaves(lastLink)
			}
			continue
		}
		tree, err := r.localTree(dir.ID)
		if err != nil {
			return object.Entry{}, err
		}
		e, ok := tree.Find(element)
		switch {
		case !ok:
			return e, fs.ErrNotExist
		case e.Mode == filemode.Submodule:
			return e, text.Errorf("%s is a git submodule, whose files are not part of this revision", pathOf(trail, e))
		case e.Mode != filemode.Symlink:
			trail = append(trail, e)
			continue
		}
		lastLink = pathOf(trail, e)
		if links++; links > maxLinks {
			return e, text.Errorf("the symbolic link %s is part of a loop", lastLink)
		}
		target, err := r.localLink(e.ID)
		if err != nil {
			return e, err
		}
		if path.IsAbs(target) || strings.HasPrefix(target, `\`) || strings.IndexByte(target, ':') == 1 {
			return e, errLeaves(lastLink)
		}
		rest = target + "/" + rest
	}
	return trail[len(trail)-1], nil
}

func errLeaves(link string) error {
	return text.Errorf("the symbolic link %s leads outside the repository, and is not followed out of a revision", link)
}

func pathOf(trail []object.Entry, last object.Entry) string {
	name := ""
	for _, e := range trail {
		name = path.Join(name, e.Name)
	}
	return path.Join(name, last.Name)
}

func (r *Repo) localLink(id object.ID) (string, error) {
	size, err := r.localSize(id)
	if err != nil {
		return "", err
	}
	if size == 0 || size > maxLinkSize {
		return "", fmt.Errorf("a symbolic link has a target of %d bytes, outside the limits of 1 and %d", size, maxLinkSize)
	}
	target, err := r.localAs(object.TypeBlob, id)
	return string(target), err
}

func (r *Repo) localSize(id object.ID) (int64, error) { return r.objects.Size(r.rewrite.of(id)) }
