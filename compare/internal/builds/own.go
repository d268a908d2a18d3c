package builds

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// A project tells the repository's own modules from copies of other projects' modules.
// It reads nothing unless a module is replaced by a directory.
type project struct {
	list    *moddiff.BuildList
	root    func() string   // the root module's path, less any /vN, or ""
	members func() []string // the directories of the nearest go.work
}

func newProject(graph *imports.Graph) project {
	fsys, list := graph.Tree.FS, graph.List
	return project{
		list: list,
		root: sync.OnceValue(func() string { return rootPath(fsys) }),
		members: sync.OnceValue(func() []string {
			members, _ := Members(fsys, modfind.Nearest(list.Dir, "go.work", fsys))
			return members
		}),
	}
}

// owns reports whether a module is a directory of the repository that is a member of go.work,
// or is required at a placeholder, or whose path lies under the root module's.
func (p project) owns(m moddiff.Module) bool {
	if m.Replace.Path == "" || m.Replace.Version != "" {
		return false
	}
	dir, inside := dirInTree(p.list.Dir, m.Replace.Path)
	if !inside {
		return false
	}
	requiredAtPlaceholder := func(r moddiff.Requirement) bool { return r.Path == m.Path && isPlaceholder(r.Version) }
	return isPlaceholder(m.Version) ||
		slices.ContainsFunc(p.list.Requires, requiredAtPlaceholder) ||
		p.isUnderRoot(m.Path, dir) ||
		slices.Contains(p.members(), dir)
}

// isPlaceholder reports whether a version is one that people write where only the replacement matters.
func isPlaceholder(version string) bool {
	revision := text.Revision(version)
	return version == "v0.0.0" || version == "v0.0.0-0" || revision != "" && strings.Trim(revision, "0") == ""
}

// isUnderRoot reports whether a module in dir has a path under the root module's. Where there is none, the
// main module stands for it, and so does a module whose path and directory imply the same repository.
func (p project) isUnderRoot(modulePath, dir string) bool {
	if root := p.root(); root != "" {
		return strings.HasPrefix(modulePath+"/", root+"/")
	}
	main := withoutMajor(p.list.Members[0])
	repository, implied := strings.CutSuffix(main, "/"+p.list.Dir)
	return strings.HasPrefix(modulePath, main+"/") || implied && withoutMajor(modulePath) == path.Join(repository, dir)
}

func rootPath(fsys fs.FS) string {
	declared, _ := modfind.PathOf(fsys, ".")
	return withoutMajor(declared)
}

func withoutMajor(modulePath string) string {
	prefix, _, _ := module.SplitPathVersion(modulePath)
	return prefix
}

// dirInTree returns the name in the tree of a directory that a file in base refers to.
func dirInTree(base, dir string) (name string, inside bool) {
	dir = filepath.ToSlash(dir)
	name = path.Join(base, dir)
	isAbsolute := path.IsAbs(dir) || strings.IndexByte(dir, ':') == 1
	return name, !isAbsolute && fs.ValidPath(name)
}

// Members returns the directories of the tree that the go.work in dir uses.
// ok is false if there is no such file or it is faulty, which resolving the workspace explains.
func Members(fsys fs.FS, dir string) (members []string, ok bool) {
	data, err := fs.ReadFile(fsys, path.Join(dir, "go.work"))
	if dir == "" || err != nil {
		return nil, false
	}
	work, err := modfile.ParseLax("go.work", []byte(strings.TrimPrefix(string(data), "\ufeff")), nil)
	if err != nil {
		return nil, false
	}
	for _, use := range imports.Directives(work)["use"] {
		if name, inside := dirInTree(dir, use); inside {
			members = append(members, name)
		}
	}
	return members, true
}
