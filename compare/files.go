package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	modzip "golang.org/x/mod/zip"

	"github.com/moddiff/moddiff/compare/internal/program"
	"github.com/moddiff/moddiff/internal/pathname"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// File returns the source at a path: a compiled Go program, a go.mod under any
// name, or a directory with a go.mod. It needs no repository, and runs nothing.
func (e *Engine) File(name string) (*Source, error) {
	s, err := e.file(name)
	if err == nil {
		return s, nil
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read %s: %w\n%s", name, failed.Err, whatAPathIs)
	}
	return nil, fmt.Errorf("%s is %w\n%s", name, err, whatAPathIs)
}

const whatAPathIs = "A side that is a path must be a compiled Go program, a go.mod, or a directory with one."

func (e *Engine) file(name string) (*Source, error) {
	file, err := e.abs(name)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(file)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return onDisk(name, file, "go.mod"), nil
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case filepath.Ext(file) == ".mod": // whatever is wrong with it is told with its line
		return onDisk(name, filepath.Dir(file), filepath.Base(file)), nil
	}
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	p, err := program.Read(f)
	if err == nil {
		return programSource(name, p), nil
	}
	if errors.Is(err, program.ErrNotGo) && info.Size() <= modzip.MaxGoMod {
		if data, _ := io.ReadAll(f); looksLikeGoMod(data) {
			return onDisk(name, filepath.Dir(file), filepath.Base(file)), nil
		}
	}
	return nil, err
}

func looksLikeGoMod(data []byte) bool {
	text := strings.TrimPrefix(string(data), "\ufeff")
	return !strings.Contains(text, "\x00") && module.CheckImportPath(modfile.ModulePath([]byte(text))) == nil
}

// onDisk returns the source whose go.mod is the file of that name in dir. Its files
// start at the checkout around dir, if there is one, so that ../sibling is not outside.
func onDisk(name, dir, goMod string) *Source {
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		dir = target
	}
	root := dir
	for above := dir; ; above = filepath.Dir(above) {
		if _, err := os.Lstat(filepath.Join(above, ".git")); err == nil {
			root = above
			break
		}
		if above == filepath.Dir(above) {
			break
		}
	}
	base, _ := filepath.Rel(root, dir) // root is dir, or above it
	base = filepath.ToSlash(base)
	fsys := os.DirFS(root)
	if goMod != "go.mod" {
		names := map[string]string{path.Join(base, "go.mod"): path.Join(base, goMod)}
		// As for the go command's -modfile, x.mod goes with x.sum.
		if sum := strings.TrimSuffix(goMod, ".mod") + ".sum"; exists(fsys, path.Join(base, sum)) {
			names[path.Join(base, "go.sum")] = path.Join(base, sum)
		}
		fsys = renamedFS{fsys, names}
	}
	return &Source{Revision: report.Revision{Name: name}, tree: &moddiff.Tree{Name: name, FS: fsys, Outside: outsideOf(root)}, base: base}
}

// lacksCode reports whether a path is a go.mod that was copied away from its
// module's code. What it requires directly would then pass for unused.
func (s *Source) lacksCode(list *moddiff.BuildList) bool {
	if !s.isOnDisk() || !slices.ContainsFunc(list.Modules, func(m moddiff.Module) bool { return m.Relation == moddiff.Direct }) {
		return false
	}
	if r, ok := s.tree.FS.(renamedFS); ok && !exists(r.FS, path.Join(s.base, "go.mod")) {
		return true // in a directory such as /tmp, whose Go files are of no module
	}
	lacks := true
	_ = fs.WalkDir(s.tree.FS, s.base, func(name string, _ fs.DirEntry, err error) error {
		if err == nil && path.Ext(name) != ".go" {
			return nil
		}
		lacks = false // an error is told when the code is read
		return fs.SkipAll
	})
	return lacks
}

// outsideOf lets a replacement lead anywhere on disk, as the go command does.
func outsideOf(root string) func(dir string) fs.FS {
	return func(dir string) fs.FS {
		if dir = filepath.FromSlash(dir); !filepath.IsAbs(dir) {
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

// rangeOfFiles finds the ends of a range of which one or both are paths.
func (r *Repository) rangeOfFiles(ctx context.Context, spec RangeSpec) (from, to *Source, err error) {
	switch {
	case spec.From == "":
		return nil, nil, fmt.Errorf("%s is a path, which has no previous release\nName what to compare it with: moddiff FROM %[1]s.", spec.To)
	case spec.MergeBase:
		return nil, nil, errors.New("a path has no history, and so no merge base\nWrite FROM TO.")
	}
	if from, err = r.Source(ctx, spec.From); err != nil {
		return nil, nil, err
	}
	if to, err = r.Source(ctx, spec.To); err != nil {
		return nil, nil, err
	}
	return from, to, nil
}

func (spec RangeSpec) hasPath() bool { return pathname.IsPath(spec.From) || pathname.IsPath(spec.To) }
