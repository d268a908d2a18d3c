package modfind

import (
	"path"
	"slices"

	"github.com/moddiff/moddiff/internal/revfs"
)

// A Query says which modules count as touched.
type Query struct {
	Edits  Edits    // one of these files differs; OtherFile counts only in a copy of another project
	Except []string // the directories of modules to leave out

	// UsersOfCopies also takes each module that builds a copy of another project, which may be built from any file.
	UsersOfCopies bool
}

// Touched returns the directories of the project's own modules that differ between two ends, or are at only one.
// A workspace's files stand for its members, and a copy of
// another project, or a git submodule, for the modules that have a replacement there.
func Touched(from, to End, q Query) ([]string, error) {
	found, err := editedDirs(from, to, q)
	if err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(e *editedDir) bool { return e.edits == 0 })
	var gomods []string
	for _, e := range found {
		gomods = append(gomods, path.Join(e.dir, "go.mod"))
	}
	revfs.Prefetch(from.FS, gomods)
	revfs.Prefetch(to.FS, gomods)

	var dirs []string
	for _, p := range []*project{newProject(from), newProject(to)} {
		if q.UsersOfCopies && p.FS != nil {
			users, err := p.usersOfCopies()
			if err != nil {
				return nil, err
			}
			dirs = append(dirs, users...)
		}
		for _, e := range found {
			touched, err := p.touchedBy(e)
			if err != nil {
				return nil, err
			}
			dirs = append(dirs, touched...)
		}
	}
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return slices.Contains(q.Except, dir) })
	slices.SortFunc(dirs, compareDirs)
	return slices.Compact(dirs), nil
}

// touchedBy returns the modules of p that e's edits bear on.
func (p *project) touchedBy(e *editedDir) (dirs []string, _ error) {
	if p.FS == nil || p.ignores(e) {
		return nil, nil
	}
	if e.isSubmodule {
		return p.usersOfSubmodule(e.dir)
	}
	if e.hasWork && e.edits&(GoWork|Vendor) != 0 {
		dirs = Members(p.FS, e.dir)
	}
	if !e.isModule || e.edits == GoWork || !p.hasModule(e.dir) {
		return dirs, nil
	}
	users, err := p.usersOfCopy(e.dir)
	if len(users) == 0 && e.edits != OtherFile {
		return append(dirs, e.dir), err
	}
	return append(dirs, users...), err
}

// ignores reports whether an ignore directive of the module above e covers it.
func (p *project) ignores(e *editedDir) bool {
	for ; e.enclosing != nil; e = e.enclosing {
		gomod, _ := p.goMod(e.enclosing.dir)
		ignored := parseIgnores(e.enclosing.dir, gomod)
		for dir := e.dir; dir != e.enclosing.dir; dir = path.Dir(dir) {
			if ignored.covers(dir) {
				return true
			}
		}
	}
	return false
}
