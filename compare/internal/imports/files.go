package imports

import (
	"fmt"
	"go/build/constraint"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/sets"
)

// A Package is a built package of a module.
type Package struct {
	Path  string
	Dir   string // in the module; "." for its root
	Files []File

	target *target
	on     mask
}

// Builds reports whether a constraint, written as after "// +build", holds anywhere that the package is built.
func (p Package) Builds(line string) bool {
	if strings.ContainsAny(line, "&|()") { // as go/build reads it in a #cgo line
		return true
	}
	x, err := constraint.Parse("// +build " + line)
	return err != nil || !p.target.holds(x, true).and(p.on).empty()
}

// A File is a source file that is built on a chosen platform on which its package is.
type File struct {
	Name    string
	Imports []string // of a Go file, "C" included
	Go      string   // the language that its constraint gives it, such as "go1.22", or ""
	Tags    []string // those of its constraint that are the builder's to choose
}

// Directory returns the file system that has a module's [Module.Dir], and the directory's name there.
func (g *Graph) Directory(modulePath string) (fsys fs.FS, dir string, err error) {
	return open(g.Tree, g.Provider(modulePath).Dir)
}

// Packages returns the built packages of a module, sorted, with the files that
// `go list` names for them but for tests and embedded files. It reads their heads from files, the module's own.
func (g *Graph) Packages(modulePath string, files fs.FS) ([]Package, error) {
	return readPackages(modulePath, files, g.target.with(), g.Reached[modulePath])
}

// PackagesUnderAnyTags is [Graph.Packages] for all that any tag but "tools" would build.
func (g *Graph) PackagesUnderAnyTags(modulePath string, files fs.FS) ([]Package, error) {
	reached := map[string]mask{}
	maps.Copy(reached, g.Reached[modulePath])
	for importPath, t := range g.Tagged[modulePath] {
		reached[importPath] = t.On
	}
	return readPackages(modulePath, files, g.target.withFreeTags(), reached)
}

// NativePackages is [Graph.Packages] for those of [Module.Native].
func (g *Graph) NativePackages(modulePath string, files fs.FS) ([]Package, error) {
	reached := map[string]mask{}
	for _, importPath := range g.Provider(modulePath).Native {
		if on, built := g.Reached[modulePath][importPath]; built {
			reached[importPath] = on
		}
	}
	return readPackages(modulePath, files, g.target.with(), reached)
}

// AnyPackage returns a directory as a package, with all files that any platform or tag would build.
func AnyPackage(fsys fs.FS, dir string) (Package, error) {
	everywhere, _ := Options{}.configurations()
	t := target{chosen: everywhere, goVersion: ports().goVersion}.withFreeTags()
	files, err := builtFiles(fsys, dir, t, everywhere)
	return Package{Dir: dir, Files: files, target: t, on: everywhere}, err
}

func readPackages(modulePath string, files fs.FS, t *target, reached map[string]mask) ([]Package, error) {
	var packages []Package
	for _, importPath := range slices.Sorted(maps.Keys(reached)) {
		p := Package{Path: importPath, Dir: within(modulePath, importPath), target: t, on: reached[importPath]}
		var err error
		if p.Files, err = builtFiles(files, p.Dir, t, p.on); err != nil {
			return nil, err
		}
		packages = append(packages, p)
	}
	return packages, nil
}

// BuildKey returns a string that covers all that decides, beside a module's code, which of its files are built.
func (g *Graph) BuildKey(modulePath string) string {
	t := g.target
	return fmt.Sprintln(modulePath, t.chosen, t.tags, t.goVersion, g.Reached[modulePath], g.Tagged[modulePath])
}

// BuildsAlike reports whether two graphs would build the same files of a module, given the same code.
func (g *Graph) BuildsAlike(other *Graph, modulePath string) bool {
	samePlaces := func(a, b Tagged) bool { return a.On == b.On }
	a, b := g.target, other.target
	return a.chosen == b.chosen && slices.Equal(a.tags, b.tags) && a.goVersion == b.goVersion &&
		maps.Equal(g.Reached[modulePath], other.Reached[modulePath]) &&
		maps.EqualFunc(g.Tagged[modulePath], other.Tagged[modulePath], samePlaces)
}

// The kinds of source file other than Go, by what they need in order to be built.
const (
	alwaysBuilt  = " .s .h .hh .hpp .hxx .f .F .for .f90 .syso "
	needCgo      = " .c .cc .cpp .cxx .m .swig .swigcxx "
	needCgoFiles = " .S .sx "
)

// profileName is the file beside a main package by which the compiler optimises it.
const profileName = "default.pgo"

// IsSource reports whether the go command takes a file of that name for source code, if it is in a package.
func IsSource(name string) bool {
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
	heads := map[string]*group{}
	hasCgoFiles := mask{}
	for _, e := range entries {
		name := e.Name()
		if e.IsDir() || !needsHead(name, false) || !IsSource(name) {
			continue
		}
		head := group{Suffix: suffixConstraint(name)}
		if path.Ext(name) != ".syso" && !t.builds(&head).and(reached).empty() {
			if head, err = readHead(name, opener(fsys, path.Join(dir, name))); err != nil {
				return nil, err
			}
		}
		heads[name] = &head
		if head.Cgo {
			hasCgoFiles = hasCgoFiles.or(t.builds(&head))
		}
	}
	var files []File
	isProgram := false
	for _, name := range slices.Sorted(maps.Keys(heads)) {
		head := heads[name]
		on := t.builds(head).and(reached)
		switch {
		case hasExtension(needCgo, name):
			on = on.and(withCgo)
		case hasExtension(needCgoFiles, name):
			on = on.and(hasCgoFiles)
		case head.Cgo:
			head.Imports = sets.Sorted(append(head.Imports, "C"))
		}
		if !on.empty() {
			files = append(files, newFile(name, head))
			isProgram = isProgram || head.Package == "main"
		}
	}
	if isProgram && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == profileName }) {
		files = append(files, File{Name: profileName})
	}
	return files, nil
}

func newFile(name string, head *group) File {
	f := File{Name: name, Imports: head.Imports}
	if head.Constraint == "" {
		return f
	}
	f.Tags = freeTagsOf(head.Constraint)
	// The compiler takes no language from a // +build line, which has the same effect otherwise.
	if x, err := constraint.Parse("//go:build " + head.Constraint); err == nil && !head.PlusBuild {
		f.Go = constraint.GoVersion(x)
	}
	return f
}
