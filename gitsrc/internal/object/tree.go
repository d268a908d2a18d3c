package object

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// An Entry is one name in a tree. Its Mode is Dir, Regular, Symlink or Submodule.
type Entry struct {
	Name string
	Mode filemode.FileMode
	ID   ID
}

// A Tree is a directory, sorted by name.
type Tree []Entry

// ParseTree decodes a tree. It refuses what no checkout could hold:
// a name that is there twice, or is not one element of a path.
func ParseTree(data []byte, f Format) (Tree, error) {
	tree := make(Tree, 0, bytes.Count(data, []byte{0}))
	for rest := string(data); rest != ""; {
		mode, after, _ := strings.Cut(rest, " ")
		name, after, _ := strings.Cut(after, "\x00")
		bits, err := strconv.ParseUint(mode, 8, 32)
		if err != nil || len(after) < int(f) {
			return nil, errors.New("it has a malformed entry")
		}
		if name == "" || name == "." || name == ".." || strings.Contains(name, "/") {
			return nil, errors.New("it has an entry named " + strconv.Quote(name))
		}
		tree = append(tree, Entry{name, canonicalMode(filemode.FileMode(bits)), ID(after[:f])})
		rest = after[f:]
	}
	slices.SortFunc(tree, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	for i := 1; i < len(tree); i++ {
		if tree[i].Name == tree[i-1].Name {
			return nil, errors.New("it has two entries named " + strconv.Quote(tree[i].Name))
		}
	}
	return tree, nil
}

func canonicalMode(mode filemode.FileMode) filemode.FileMode {
	const typeBits = 0o170000
	switch kind := mode & typeBits; kind {
	case filemode.Dir, filemode.Symlink:
		return kind
	case filemode.Regular & typeBits:
		return filemode.Regular
	}
	return filemode.Submodule
}

// Find returns the entry with the given name.
func (t Tree) Find(name string) (Entry, bool) {
	i, ok := slices.BinarySearchFunc(t, name, func(e Entry, name string) int { return strings.Compare(e.Name, name) })
	if !ok {
		return Entry{}, false
	}
	return t[i], true
}
