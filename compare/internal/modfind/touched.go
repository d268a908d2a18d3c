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

	// FellowMembers also takes all members of a workspace if the go.mod of one differs, since that selects versions for all.
	FellowMembers bool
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
		if q.FellowMembers && p.FS != nil {
			dirs = append(dirs, p.fellowMembers(otherGoMods(from, to, q, found))...)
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

// otherGoMods returns the directories whose go.mod differs, also those that the query leaves out.
func otherGoMods(from, to End, q Query, found []*editedDir) (dirs []string) {
	for _, e := range found {
		if e.edits&GoMod != 0 {
			dirs = append(dirs, e.dir)
		}
	}
	for _, dir := range q.Except {
		if from.FS == nil || to.FS == nil || FileDiffers(from.FS, to.FS, path.Join(dir, "go.mod")) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// fellowMembers returns the members of the workspaces that have one of the given modules as a member.
func (p *project) fellowMembers(dirs []string) (fellows []string) {
	byWorkspace := map[string][]string{}
	for _, dir := range dirs {
		if work := Nearest(dir, "go.work", p.FS); work != "" {
			byWorkspace[work] = append(byWorkspace[work], dir)
		}
	}
	for work, below := range byWorkspace {
		members := Members(p.FS, work)
		if slices.ContainsFunc(below, func(dir string) bool { return slices.Contains(members, dir) }) {
			fellows = append(fellows, members...)
		}
	}
	return fellows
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
