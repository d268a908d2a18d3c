package inspect

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/inspect/includes"
	"github.com/moddiff/moddiff/internal/textfile"
)

// A Side is a module at one end of the range. It is zero at an end that has nothing in its place.
type Side struct {
	Code          // its FS is nil if the side lacks the module
	Others []Code // the modules that had some of its packages on this side

	// Imported has the import paths of the packages that the project itself imports.
	Imported []string

	// Capable has the packages whose capabilities are no gain, beside those that are compared.
	Capable []imports.Package
}

// Code is the files of a module: a zip, a directory, or its part of vendor/.
type Code struct {
	Version string
	FS      fs.FS
	Root    string // the module's directory in FS; "" is the root
	Go      string // its go line

	Path string // that its packages are imported under
	Heir string // among [Side.Others], the Path of the module that is inspected

	// Published is the module's zip, if FS is vendor/ and the zip is available.
	// go mod vendor leaves out changelogs, and licences with unusual names.
	Published fs.FS

	// Checkout is whether git may have converted the line ends of its files.
	Checkout bool

	Packages []imports.Package // those that are compared
	Included []string          // the names in FS of those of its files that the project's own C or assembly includes
}

func (s Side) all() []Code {
	if s.FS == nil {
		return s.Others
	}
	return append([]Code{s.Code}, s.Others...)
}

func (s Side) packages() (all []imports.Package) {
	for _, c := range s.all() {
		all = append(all, c.Packages...)
	}
	return all
}

// A file is where a file is. The zero value is none.
type file struct {
	fsys     fs.FS
	name     string
	checkout bool
	isGo     bool // the compiler reads it as Go, and nothing embeds or includes it
}

// A fileSet has files by their names from the root of the module that is inspected.
type fileSet map[string]file

// add takes a name in the code's FS, and returns the one in the set.
func (set fileSet) add(c Code, name string) string {
	shown := c.shownName(name)
	set[shown] = file{fsys: c.FS, name: name, checkout: c.Checkout}
	return shown
}

// addSource is add for a file of a package. What embeds or includes the same file, before or after, overrules it.
func (set fileSet) addSource(c Code, name string) string {
	shown := c.shownName(name)
	if _, known := set[shown]; !known {
		set[shown] = file{fsys: c.FS, name: name, checkout: c.Checkout, isGo: path.Ext(name) == ".go"}
	}
	return shown
}

// shownName returns a name in the code's FS as it is from the root of the module that is inspected.
func (c Code) shownName(name string) string { return c.fromHeir(relative(c.root(), name)) }

// fromHeir is shownName for a name from the module's root.
func (c Code) fromHeir(name string) string {
	if c.Heir == "" {
		return name
	}
	return relative(c.Heir, path.Join(c.Path, name))
}

func relative(base, name string) string {
	rel, err := filepath.Rel(filepath.FromSlash(base), filepath.FromSlash(name))
	if err != nil {
		return name
	}
	return filepath.ToSlash(rel)
}

func (c Code) root() string { return path.Join(".", c.Root) }

// Files returns the module's own files.
func (c Code) Files() fs.FS {
	sub, _ := fs.Sub(c.FS, c.root()) // which is a valid name
	return sub
}

// AsPublished returns the zip of a vendored module, and any other as it is.
func (c Code) AsPublished() Code {
	if c.Published == nil {
		return c
	}
	return Code{Version: c.Version, FS: c.Published}
}

// GoLine reads the go line of the module's go.mod. It is "" if there is none.
func (c Code) GoLine() (string, error) {
	data, err := fs.ReadFile(c.Files(), "go.mod")
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	file, err := modfile.ParseLax("go.mod", textfile.Decode(data), nil)
	if err != nil || file.Go == nil {
		return "", err
	}
	return file.Go.Version, nil
}

// list returns the names in FS of all the module's files, without those of nested modules.
func (c Code) list() ([]string, error) { return includes.Below(c.FS, c.root()) }

// sorted sorts names in place, and drops repeats.
func sorted(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
