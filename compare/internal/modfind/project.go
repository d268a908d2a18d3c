package modfind

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
)

// A project tells the modules that are developed at one end from mere copies of other projects.
// A go.mod or go.work that is at fault counts as empty here: resolving it names the cause.
type project struct {
	End
	gomods       map[string][]byte
	replacements func() (map[string][]replacement, error) // by the directory that they lead to
}

// A replacement is a module's use of a directory of the repository in place of a dependency.
type replacement struct {
	user        Module
	placeholder bool // the user requires no real version of the dependency
}

func newProject(e End) *project {
	p := &project{End: e, gomods: map[string][]byte{}}
	p.replacements = sync.OnceValues(p.readReplacements)
	return p
}

func (p *project) goMod(dir string) ([]byte, error) {
	if data, ok := p.gomods[dir]; ok {
		return data, nil
	}
	const maxKept = 64 << 10
	data, err := ReadGoMod(p.FS, dir)
	if err == nil && len(data) <= maxKept {
		p.gomods[dir] = data
	}
	return data, err
}

func (p *project) pathOf(dir string) string {
	data, _ := p.goMod(dir)
	return modfile.ModulePath(data)
}

// hasModule counts a go.mod that cannot be read, as [Below] does.
func (p *project) hasModule(dir string) bool {
	data, err := p.goMod(dir)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	return !isFence(data)
}

// usersOfCopy returns the project's own modules that build the copy in dir. It is empty if dir is no copy.
func (p *project) usersOfCopy(dir string) ([]string, error) {
	uses, err := p.usesOfCopy(dir)
	if err != nil {
		return nil, err
	}
	return p.ownUsers(uses)
}

// usersOfCopies returns the project's own modules that build any copy.
func (p *project) usersOfCopies() (users []string, _ error) {
	all, err := p.replacements()
	if err != nil {
		return nil, err
	}
	for dir := range all {
		some, err := p.usersOfCopy(dir)
		if err != nil {
			return nil, err
		}
		users = append(users, some...)
	}
	return users, nil
}

// usersOfSubmodule returns the project's own modules that have a replacement at or below dir.
func (p *project) usersOfSubmodule(dir string) ([]string, error) {
	all, err := p.replacements()
	if err != nil {
		return nil, err
	}
	var uses []replacement
	for target, replacements := range all {
		if strings.HasPrefix(target+"/", dir+"/") {
			uses = append(uses, replacements...)
		}
	}
	return p.ownUsers(uses)
}

func (p *project) ownUsers(uses []replacement) (users []string, _ error) {
	for _, use := range uses {
		usesOfUser, err := p.usesOfCopy(use.user.Dir)
		if err != nil {
			return nil, err
		}
		if len(usesOfUser) == 0 {
			users = append(users, use.user.Dir)
		}
	}
	return users, nil
}

// usesOfCopy returns the replacements by dir, unless something shows that its module is the project's own.
// The signs that need no search of the repository come first.
func (p *project) usesOfCopy(dir string) ([]replacement, error) {
	m := Module{dir, p.pathOf(dir)}
	if dir == "." || IsOwn(p.FS, m, Module{}) {
		return nil, nil
	}
	all, err := p.replacements()
	isOwn := slices.ContainsFunc(all[dir], func(r replacement) bool { return r.placeholder || IsOwn(p.FS, m, r.user) })
	if isOwn {
		return nil, err
	}
	return all[dir], err
}

func (p *project) readReplacements() (map[string][]replacement, error) {
	modules, err := p.find(Pattern{Dir: ".", Below: true})
	if err != nil {
		return nil, err
	}
	all := map[string][]replacement{}
	workspaces := map[string]*modfile.WorkFile{}
	for _, m := range modules {
		data, _ := p.goMod(m.Dir)
		f, err := modfile.Parse("go.mod", data, nil)
		if err != nil {
			continue
		}
		add := func(base string, replaces []*modfile.Replace) {
			for _, r := range replaces {
				if dir, ok := inside(base, r.New.Path); ok && r.New.Version == "" {
					all[dir] = append(all[dir], replacement{m, requiresPlaceholder(f, r.Old.Path)})
				}
			}
		}
		add(m.Dir, f.Replace)
		work := Nearest(m.Dir, "go.work", p.FS)
		if work == "" {
			continue
		}
		if workspaces[work] == nil {
			workspaces[work] = readWork(p.FS, work)
		}
		if slices.Contains(uses(workspaces[work], work), m.Dir) {
			add(work, workspaces[work].Replace)
		}
	}
	return all, nil
}

func requiresPlaceholder(f *modfile.File, modulePath string) bool {
	return slices.ContainsFunc(f.Require, func(r *modfile.Require) bool {
		return r.Mod.Path == modulePath && IsPlaceholder(r.Mod.Version)
	})
}

// Members returns the directories of the modules of the go.work in dir, as far as fsys has them.
func Members(fsys fs.FS, dir string) []string {
	return slices.DeleteFunc(uses(readWork(fsys, dir), dir), func(member string) bool {
		_, err := fs.Stat(fsys, path.Join(member, "go.mod"))
		return err != nil
	})
}

func readWork(fsys fs.FS, dir string) *modfile.WorkFile {
	data, _ := readModFile(fsys, path.Join(dir, "go.work"))
	f, err := modfile.ParseWork("go.work", data, nil)
	if err != nil {
		return &modfile.WorkFile{}
	}
	return f
}

func uses(f *modfile.WorkFile, base string) (dirs []string) {
	for _, use := range f.Use {
		if dir, ok := inside(base, use.Path); ok {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// inside returns the name from the root of a directory that a file in base names, if it is in the repository.
func inside(base, dir string) (string, bool) {
	name := path.Join(base, dir)
	return name, !path.IsAbs(dir) && fs.ValidPath(name)
}

// ReplacedByWorkspace returns the paths that the go.work in dir replaces.
func ReplacedByWorkspace(fsys fs.FS, dir string) (paths []string) {
	for _, r := range readWork(fsys, dir).Replace {
		paths = append(paths, r.Old.Path)
	}
	return slices.Compact(paths)
}
