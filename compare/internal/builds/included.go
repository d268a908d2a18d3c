package builds

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/inspect/includes"
)

// FindIncluded sets each [Module.Included]: the project's own C and assembly may include
// the files of a dependency that is in the repository, even if no package of that is built.
func (b Build) FindIncluded() error {
	byDir := map[string]*Module{}
	for _, m := range b.Modules {
		if !m.Own && fs.ValidPath(m.Place.Dir) {
			byDir[m.Place.Dir] = m
		}
	}
	if len(byDir) == 0 {
		return nil
	}
	for _, m := range b.Modules {
		if !m.Own || len(m.Place.Native) == 0 {
			continue
		}
		names, err := m.includedFiles(byDir)
		if err != nil {
			return err
		}
		for _, name := range names {
			if owner := moduleAround(name, byDir); owner != nil {
				owner.Included = append(owner.Included, name)
			}
		}
	}
	for _, m := range byDir {
		slices.Sort(m.Included)
		m.Included = slices.Compact(m.Included)
	}
	return nil
}

func moduleAround(name string, byDir map[string]*Module) *Module {
	for name != "." && byDir[name] == nil {
		name = path.Dir(name)
	}
	return byDir[name]
}

// includedFiles returns what a module of the project includes. Where that cannot be
// followed, it is all that the search path has of the given dependencies.
func (m *Module) includedFiles(dependencies map[string]*Module) (names []string, _ error) {
	fsys := m.Graph.Tree.FS
	files, err := fs.Sub(fsys, m.Place.Dir)
	if err != nil {
		return nil, err
	}
	packages, err := m.Graph.NativePackages(m.Path, files)
	if err != nil {
		return nil, err
	}
	for _, p := range packages {
		found, err := includes.Find(fsys, path.Join(m.Place.Dir, p.Dir), p, noFiles)
		if err != nil {
			return nil, err
		}
		read, err := mayRead(fsys, found, func(dir string) bool { return moduleAround(dir, dependencies) != nil })
		if err != nil {
			return nil, err
		}
		names = append(names, read...)
	}
	return names, nil
}

// mayRead returns a package's included files and, if an include cannot be followed,
// all those in the directories of its search path that matter.
func mayRead(fsys fs.FS, found includes.Result, matters func(dir string) bool) ([]string, error) {
	names := found.Files
	for _, dir := range found.SearchPath {
		if found.Unfollowed == "" || !fs.ValidPath(dir) || !matters(dir) {
			continue
		}
		below, err := includes.Includable(fsys, dir)
		if err != nil {
			return nil, err
		}
		names = append(names, below...)
	}
	return names, nil
}

func noFiles() ([]string, error) { return nil, nil }

// outsideInputs returns the files outside a module's directory that any of its packages may include.
func (m *Module) outsideInputs() (outside []string, _ error) {
	fsys, root, err := m.Graph.Directory(m.Path)
	if err != nil {
		return nil, err
	}
	names, err := includes.Below(fsys, root)
	if err != nil {
		return nil, err
	}
	isOutside := func(name string) bool { return root != "." && !strings.HasPrefix(name+"/", root+"/") }
	var dirs []string
	for _, name := range names {
		if path.Ext(name) == ".go" {
			dirs = append(dirs, path.Dir(name))
		}
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		p, err := imports.AnyPackage(fsys, dir)
		if err != nil {
			return nil, err
		}
		found, err := includes.Find(fsys, dir, p, noFiles)
		if err != nil {
			return nil, err
		}
		read, err := mayRead(fsys, found, isOutside)
		if err != nil {
			return nil, err
		}
		for _, name := range read {
			if isOutside(name) {
				outside = append(outside, name)
			}
		}
	}
	return outside, nil
}
