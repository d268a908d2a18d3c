package moddiff

import (
	"bytes"
	"io/fs"
	"maps"
	"testing/fstest"

	"golang.org/x/mod/modfile"
)

// ParseGoMod returns the go.mod of that name, read as that of a main module. The caller may change it.
func (t *Tree) ParseGoMod(name string) (*modfile.File, error) {
	f, _, err := parseStrictly(t, name, modfile.Parse)
	return f, err
}

// EditGoMod returns a tree in which the go.mod of that name is as edit leaves it, or t itself
// if it stays the same. The edit is only in memory: FS keeps the old file, and t does not change.
func (t *Tree) EditGoMod(name string, edit func(*modfile.File) error) (*Tree, error) {
	f, err := t.ParseGoMod(name)
	if err != nil {
		return nil, err
	}
	return t.edit(name, f.Syntax, func() error { return edit(f) })
}

// EditGoWork is [Tree.EditGoMod] for a go.work.
func (t *Tree) EditGoWork(name string, edit func(*modfile.WorkFile) error) (*Tree, error) {
	f, _, err := parseStrictly(t, name, modfile.ParseWork)
	if err != nil {
		return nil, err
	}
	return t.edit(name, f.Syntax, func() error { return edit(f) })
}

func (t *Tree) edit(name string, syntax *modfile.FileSyntax, change func() error) (*Tree, error) {
	before := modfile.Format(syntax)
	if err := change(); err != nil {
		return nil, t.errorf(name, 0, "%w", err)
	}
	syntax.Cleanup()
	after := modfile.Format(syntax)
	if bytes.Equal(before, after) {
		return t, nil
	}
	edited := t.Renamed(t.Name)
	edited.edits = map[string][]byte{}
	maps.Copy(edited.edits, t.edits)
	edited.edits[name] = after
	return edited, nil
}

// Renamed returns a tree with the same files and edits, under another name.
func (t *Tree) Renamed(name string) *Tree {
	return &Tree{
		FS:        t.FS,
		Name:      name,
		Outside:   t.Outside,
		Leaves:    t.Leaves,
		Published: t.Published,
		edits:     t.edits,
	}
}

// IsEdited reports whether [Tree.EditGoMod] or [Tree.EditGoWork] changed the file of that name.
func (t *Tree) IsEdited(name string) bool { return t.edits[name] != nil }

// EditedFS returns FS with the edits in it. It is FS itself if there are none.
func (t *Tree) EditedFS() fs.FS {
	if len(t.edits) == 0 {
		return t.FS
	}
	return editedFS{t}
}

// An editedFS lists directories as they were, since an edit adds and removes no file.
type editedFS struct{ tree *Tree }

func (e editedFS) Open(name string) (fs.File, error) { return e.holder(name).Open(name) }

func (e editedFS) Stat(name string) (fs.FileInfo, error)      { return fs.Stat(e.holder(name), name) }
func (e editedFS) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(e.tree.FS, name) }

func (e editedFS) holder(name string) fs.FS {
	if e.tree.IsEdited(name) {
		return fstest.MapFS{name: {Data: e.tree.edits[name]}}
	}
	return e.tree.FS
}
