package moddiff

import (
	"bytes"
	"maps"

	"golang.org/x/mod/modfile"
)

// EditGoMod returns a tree in which the go.mod of that name is as edit leaves it, or t itself
// if it stays the same. The edit is only in memory: FS keeps the old file, and t does not change.
func (t *Tree) EditGoMod(name string, edit func(*modfile.File) error) (*Tree, error) {
	f, _, err := parseStrictly(t, name, modfile.Parse)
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
