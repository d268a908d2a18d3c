package imports

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// A Package is a built package of a module.
type Package struct {
	Path  string
	Dir   string // in the module; "." for its root
	Files []File // sorted
}

// A File is a source file that is built on a chosen platform on which its package is.
type File struct {
	Name    string
	Imports []string // of a Go file, "C" included
}

// Open returns the files of a module of the build list, from its root: those
// of [Module.Dir] if it has one, or else those of its zip.
func (g *Graph) Open(ctx context.Context, modulePath string) (fs.FS, io.Closer, error) {
	m := g.Modules[modulePath]
	if m == nil {
		return nil, nil, fmt.Errorf("%s%s is not in the build list", inRevision(g.tree.Name), modulePath)
	}
	if m.Dir != "" {
		fsys, dir, err := open(g.tree, m.Dir)
		if err == nil {
			fsys, err = fs.Sub(fsys, dir)
		}
		return fsys, io.NopCloser(nil), err
	}
	r, err := g.loader.zips.Zip(ctx, m.Code, m.Sum)
	if err != nil {
		return nil, nil, err
	}
	fsys, err := fs.Sub(r, m.Code.String())
	if err != nil {
		r.Close()
		return nil, nil, err
	}
	return fsys, r, nil
}

// Packages returns the built packages of a module, sorted, with the files that
// `go list` names for them but for tests and embedded files. It reads their heads from files, the module's own.
func (g *Graph) Packages(modulePath string, files fs.FS) ([]Package, error) {
	t, reached := g.target.with(), g.Reached[modulePath]
	var packages []Package
	for _, importPath := range slices.Sorted(maps.Keys(reached)) {
		p := Package{Path: importPath, Dir: within(modulePath, importPath)}
		var err error
		if p.Files, err = builtFiles(files, p.Dir, t, reached[importPath]); err != nil {
			return nil, err
		}
		packages = append(packages, p)
	}
	return packages, nil
}

// The kinds of source file other than Go, by what they need in order to be built.
const (
	alwaysBuilt  = " .s .h .hh .hpp .hxx .f .F .for .f90 .syso "
	needCgo      = " .c .cc .cpp .cxx .m .swig .swigcxx "
	needCgoFiles = " .S .sx "
)

// isSource reports whether the go command takes a file of that name for source code, if it is in a package.
func isSource(name string) bool {
	return hasExtension(" .go"+alwaysBuilt+needCgo[1:]+needCgoFiles[1:], name)
}

func hasExtension(extensions, name string) bool {
	return strings.Contains(extensions, " "+path.Ext(name)+" ")
}

func builtFiles(fsys fs.FS, dir string, t *target, reached mask) ([]File, error) {
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil {
		return nil, err
	}
	heads, hasCgoFiles := map[string]*group{}, mask{}
	for _, e := range entries {
		name := e.Name()
		if e.IsDir() || !needsHead(name, false) || !isSource(name) {
			continue
		}
		head := group{Suffix: suffixConstraint(name)}
		if path.Ext(name) != ".syso" && !t.builds(&head).and(reached).empty() {
			if head, err = readHead(name, opener(fsys, path.Join(dir, name))); err != nil {
				return nil, err
			}
		}
		if heads[name] = &head; head.Cgo {
			hasCgoFiles = hasCgoFiles.or(t.builds(&head))
		}
	}
	var files []File
	for _, name := range slices.Sorted(maps.Keys(heads)) {
		head := heads[name]
		on := t.builds(head).and(reached)
		switch {
		case hasExtension(needCgo, name):
			on = on.and(withCgo)
		case hasExtension(needCgoFiles, name):
			on = on.and(hasCgoFiles)
		case head.Cgo:
			head.Imports = sortedSet(append(head.Imports, "C"))
		}
		if !on.empty() {
			files = append(files, File{name, head.Imports})
		}
	}
	return files, nil
}
