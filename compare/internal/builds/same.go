package builds

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/internal/revfs"
)

// SameBuild reports whether it is certain, without opening a zip, that both sides
// build the same packages from the same files, also under any other tags.
func (p *Pair) SameBuild(ctx context.Context) (bool, error) {
	if p.From == nil || p.To == nil || p.MajorMove() || !p.From.Graph.BuildsAlike(p.To.Graph, p.To.Path) {
		return false, nil
	}
	if p.From.readsOutside() || p.To.readsOutside() {
		id := p.From.treeID(".")
		return id != "" && id == p.To.treeID(".") && p.From.Place.Dir == p.To.Place.Dir, nil
	}
	return p.SameCode(ctx)
}

func (m *Module) readsOutside() bool { return m.Place.ReadsOutside || len(m.Included) > 0 }

// SameCode reports whether both sides have the same zip, or directories with the same files.
func (p *Pair) SameCode(ctx context.Context) (bool, error) { return p.sameCode(ctx, false) }

func (p *Pair) sameCode(ctx context.Context, asCommitted bool) (bool, error) {
	if p.From == nil || p.To == nil {
		return false, nil
	}
	from, to := p.From.Place, p.To.Place
	if from.Dir == "" || to.Dir == "" {
		sameSum := from.Sum == to.Sum || from.Sum == "" || to.Sum == ""
		return from.Dir == to.Dir && from.Code == to.Code && sameSum, nil
	}
	if from.Vendored != to.Vendored || from.VendoredGo != to.VendoredGo {
		return false, nil
	}
	id := (*Module).filesID
	if !to.Vendored { // links and includes may lead anywhere
		id = func(m *Module) string { return m.treeID(".") }
	}
	if before := id(p.From); before != "" && before == id(p.To) {
		return true, nil
	}
	return p.sameDirs(ctx, asCommitted)
}

// Edited reports whether a module's code differs in the repository, or may, where no row shows it: in
// a directory that replaces it, or in vendor/ at one version. To must not be nil.
func (p *Pair) Edited(ctx context.Context) (bool, error) {
	from, to := p.From.Origin(), p.To.Origin()
	switch {
	case p.From == nil:
		return to.Dir != "", nil
	case from.Dir == "" && to.Dir == "" && p.Moves():
		return false, nil
	case from.Dir == "" && to.Dir == "" && from.Vendored != to.Vendored: // only the zip could tell
		return p.From.Place.VendoredPackages, nil // the rule "vendor" compares a new vendor/ with it
	case from.Dir == "" && to.Dir != "" && p.To.Version != "", from.Dir != "" && to.Dir == "" && p.From.Version != "":
		return false, nil // a row shows the version that goes, or comes
	}
	same, err := p.sameCode(ctx, true)
	return !same, err
}

// NewlyVendored reports whether TO builds the module from vendor/, and FROM did not. To must not be nil.
func (p *Pair) NewlyVendored() bool {
	return p.To.Place.VendoredPackages && p.From != nil && !p.From.Place.Vendored
}

// ID returns a string that changes whenever the module's code does, or "" if there is none.
func (m *Module) ID() string {
	place := m.Place
	switch {
	case place.Dir == "" && place.Sum == "":
		return ""
	case place.Dir == "":
		return fmt.Sprint(place.Code, " ", place.Sum)
	}
	id := m.filesID()
	if m.readsOutside() && id != "" {
		id = m.treeID(".")
	}
	if id == "" {
		return ""
	}
	return fmt.Sprintf("%q %s %s %q %s", place.Dir, place.Code, place.Sum, place.VendoredGo, id)
}

// filesID returns git's hashes of the module's directory and of its built
// packages, which symbolic links may put elsewhere. It is "" if there are none.
func (m *Module) filesID() string {
	id := m.treeID(m.Place.Dir)
	if id == "" {
		return ""
	}
	ids := []string{id}
	for _, importPath := range m.Packages() {
		ids = append(ids, m.treeID(path.Join(m.Place.Dir, importPath[len(m.Path):])))
	}
	return fmt.Sprint(ids)
}

func (m *Module) treeID(dir string) string {
	rev, ok := m.Graph.Tree.FS.(revfs.FS)
	if !ok || !fs.ValidPath(m.Place.Dir) {
		return ""
	}
	id, _ := rev.FileID(dir) // reading the files reports an error
	return id
}

// sameDirs compares two modules that are directories, file by file.
func (p *Pair) sameDirs(ctx context.Context, asCommitted bool) (bool, error) {
	c := dirComparison{asCommitted: asCommitted}
	for i, m := range []*Module{p.From, p.To} {
		var err error
		if c.fsys[i], c.root[i], err = m.Graph.Directory(m.Path); err != nil {
			return false, nil //nolint:nilerr // it is outside the repository, so it is not known to be the same
		}
	}
	if p.To.Place.Vendored {
		c.isOtherModule = func(dir string) bool {
			nested := path.Join(p.To.Path, dir)
			return isVendored(p.From.Graph, nested) || isVendored(p.To.Graph, nested)
		}
	}
	same, err := c.same(ctx, ".")
	if same && !p.To.Place.Vendored {
		same, err = p.sameOutsideInputs(&c)
	}
	if errors.Is(err, revfs.ErrSubmodule) { // which is the same if its commit is
		id := p.From.treeID(p.From.Place.Dir)
		return id != "" && id == p.To.treeID(p.To.Place.Dir), nil
	}
	return same, err
}

func (p *Pair) sameOutsideInputs(c *dirComparison) (bool, error) {
	before, err := p.From.outsideInputs()
	if err != nil {
		return false, err
	}
	after, err := p.To.outsideInputs()
	if err != nil || !slices.Equal(before, after) {
		return false, err
	}
	for _, name := range after {
		if same, err := c.sameFile(name, name); !same {
			return false, err
		}
	}
	return true, nil
}

func isVendored(graph *imports.Graph, modulePath string) bool {
	m := graph.Modules[modulePath]
	return m != nil && m.VendoredPackages
}

// A dirComparison walks a module's directory on both sides.
type dirComparison struct {
	fsys          [2]fs.FS
	root          [2]string
	isOtherModule func(dir string) bool // nil unless modules are nested without a go.mod, as in vendor/
	budget        revfs.Budget

	// asCommitted leaves out what a commit of the working tree would: ignored files, and converted line ends.
	asCommitted bool
}

func (c *dirComparison) same(ctx context.Context, dir string) (bool, error) {
	var entries [2]map[string]fs.FileMode
	for i, fsys := range c.fsys {
		listed, err := fs.ReadDir(fsys, path.Join(c.root[i], dir))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false, err
		}
		if err := errors.Join(ctx.Err(), c.budget.Spend(dir, len(listed))); err != nil {
			return false, err
		}
		entries[i] = map[string]fs.FileMode{}
		for _, e := range listed {
			name := path.Join(dir, e.Name())
			if c.isOtherModule == nil || !c.isOtherModule(name) {
				entries[i][name] = followedType(fsys, path.Join(c.root[i], name), e)
			}
		}
	}
	either := maps.Clone(entries[0])
	maps.Copy(either, entries[1])
	for _, name := range slices.Sorted(maps.Keys(either)) {
		before, was := entries[0][name]
		after, is := entries[1][name]
		var same bool
		var err error
		switch {
		case was && is && before != after:
		case was && is && !after.IsDir() && !after.IsRegular(): // as a link that leads nowhere
			same = true
		case either[name].IsDir():
			same, err = c.same(ctx, name)
		case was && is:
			same, err = c.sameFile(path.Join(c.root[0], name), path.Join(c.root[1], name))
		case is && c.asCommitted:
			same, err = revfs.IsIgnored(c.fsys[1], path.Join(c.root[1], name))
		}
		if !same {
			return false, err
		}
	}
	return true, nil
}

// followedType returns an entry's type, or that of what it is a link to.
func followedType(fsys fs.FS, name string, e fs.DirEntry) fs.FileMode {
	if e.Type()&fs.ModeSymlink != 0 {
		if info, err := fs.Stat(fsys, name); err == nil {
			return info.Mode().Type()
		}
	}
	return e.Type()
}

func (c *dirComparison) sameFile(before, after string) (bool, error) {
	if same, known := revfs.SameFile(c.fsys[0], before, c.fsys[1], after); known {
		return same, nil
	}
	old, err := fs.ReadFile(c.fsys[0], before)
	if err != nil {
		return false, err
	}
	now, err := fs.ReadFile(c.fsys[1], after)
	if c.asCommitted && !bytes.Equal(old, now) {
		now = bytes.ReplaceAll(now, []byte("\r\n"), []byte("\n"))
	}
	return bytes.Equal(old, now), err
}
