package compare

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// onDisk is the kind of a go.mod or a directory that was named by its path.
type onDisk struct {
	plainFiles
	dir string // of the go.mod, in the tree

	// isStray is whether the go.mod has another name, in a directory such as /tmp whose Go files are of no module.
	isStray bool
}

// diskSource returns the source whose go.mod is the file of that name in dir. Its files
// start at the checkout around dir, if there is one, so that ../sibling is not outside.
func diskSource(name, dir, goMod string) *Source {
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		dir = target
	}
	root := cmp.Or(checkoutAround(dir), dir)
	rel, _ := filepath.Rel(root, dir) // root is dir, or above it
	k := onDisk{dir: filepath.ToSlash(rel)}
	fsys := os.DirFS(root)
	if goMod != "go.mod" {
		k.isStray = !exists(fsys, path.Join(k.dir, "go.mod"))
		fsys = withModFile(fsys, k.dir, goMod)
	}
	return newSource(k, &moddiff.Tree{Name: name, FS: fsys, Outside: outsideOf(root)})
}

// checkoutAround returns the nearest directory at or above dir that has a .git, or "".
func checkoutAround(dir string) string {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}

// withModFile lets a file stand for the go.mod of dir. As for the go command's -modfile, x.mod goes with x.sum.
func withModFile(fsys fs.FS, dir, goMod string) fs.FS {
	names := map[string]string{path.Join(dir, "go.mod"): path.Join(dir, goMod)}
	goSum := path.Join(dir, strings.TrimSuffix(goMod, ".mod")+".sum")
	if exists(fsys, goSum) {
		names[path.Join(dir, "go.sum")] = goSum
	}
	return renamedFS{fsys, names}
}

// code fails for a go.mod that was copied away from its module's
// code. What it requires directly would then pass for unused.
func (k onDisk) code(_ context.Context, _ *Engine, s side, opts Options) (*moddiff.Tree, error) {
	isDirect := func(m moddiff.Module) bool { return m.Relation == moddiff.Direct }
	isNamedModule := !opts.Workspace && len(opts.Modules) == 0
	needsCode := isNamedModule && slices.ContainsFunc(s.resolved.Modules, isDirect)
	if needsCode && (k.isStray || lacksGoFiles(s.source.tree.FS, k.dir)) {
		return nil, text.Errorf("%s comes without its module's Go files, so what is built cannot be told", s.source.Name).
			Advise("Name a revision, or a directory that has the code.")
	}
	return s.source.tree, nil
}

func lacksGoFiles(fsys fs.FS, dir string) bool {
	lacks := true
	_ = fs.WalkDir(fsys, dir, func(name string, _ fs.DirEntry, err error) error {
		if err == nil && path.Ext(name) != ".go" {
			return nil
		}
		lacks = false // an error is told when the code is read
		return fs.SkipAll
	})
	return lacks
}

func (onDisk) ownModules(_ context.Context, s *Source, l *moddiff.BuildList, search ownSearch) []vulndb.OwnModule {
	return s.mainModules(l, search)
}

func (onDisk) release() string     { return "" }
func (k onDisk) layout() layout    { return diskLayout{dir: k.dir} }
func (onDisk) history() gitHistory { return noHistory{} }

// outsideOf lets a replacement lead anywhere on disk, as the go command does.
func outsideOf(root string) func(dir string) fs.FS {
	return func(dir string) fs.FS {
		dir = filepath.FromSlash(dir)
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(root, dir)
		}
		return os.DirFS(dir)
	}
}

func exists(fsys fs.FS, name string) bool {
	_, err := fs.Stat(fsys, name)
	return err == nil
}

// A renamedFS opens some files under other names.
type renamedFS struct {
	fs.FS
	names map[string]string
}

func (r renamedFS) Open(name string) (fs.File, error) { return r.FS.Open(cmp.Or(r.names[name], name)) }
