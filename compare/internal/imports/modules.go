package imports

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/pathname"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// A provider is a main module, or an entry of the build list.
type provider struct {
	moddiff.Module
	main   bool
	likely bool // in a tidy module, only such providers have packages that are imported

	zip zipID  // or else:
	dir string // its directory as the tree names it, which may be outside

	ignores []string // of a main module
}

// modules locates the code of one build list.
type modules struct {
	loader *Loader
	tree   *moddiff.Tree
	list   *moddiff.BuildList
	files  *treeIndex

	mains       []*provider
	chosenMains []*provider // all, or [Options.Member]
	base        string      // the directory where patterns start
	byPath      map[string]*provider
	tools       []string // the packages of tool lines
	pruned      bool     // go.mod lists every module that provides a package

	vendor   *vendorDir // nil if the code is not from there
	stale    string     // the vendor/modules.txt that disagrees with go.mod, if that is why
	warnings []moddiff.Warning
	skipped  []Gap // the submodules that could not be read

	unhashed atomic.Bool // something was read that no hash in the tree covers, so the result is not cached

	mu      sync.Mutex
	zips    map[*provider]*zipIndex
	outside map[*provider]*treeIndex
}

func readModules(l *Loader, t *moddiff.Tree, list *moddiff.BuildList, opts Options) (*modules, error) {
	m := &modules{
		loader: l, tree: t, list: list, files: &treeIndex{loader: l, fsys: t.FS},
		byPath: map[string]*provider{}, zips: map[*provider]*zipIndex{}, outside: map[*provider]*treeIndex{},
		pruned: atLeast(list.Go, "1.17"), base: cmp.Or(opts.Member, list.Dir),
	}
	dirs := []string{list.Dir}
	var sumFiles []string
	if m.workspace() {
		work, err := m.readDirectives(path.Join(list.Dir, "go.work"))
		if err != nil {
			return nil, err
		}
		dirs = nil
		sumFiles = []string{path.Join(list.Dir, "go.work.sum")}
		for _, use := range work["use"] {
			dirs = append(dirs, pathname.Join(list.Dir, use))
		}
	}
	for _, dir := range dirs {
		lines, err := m.readDirectives(path.Join(dir, "go.mod"))
		if t.Published && errors.Is(err, fs.ErrNotExist) { // the proxy made one up
			lines = map[string][]string{"module": {list.Path}}
		} else if err != nil {
			return nil, err
		}
		p := &provider{main: true, likely: true, dir: dir, ignores: lines["ignore"]}
		p.Path = strings.Join(lines["module"], "")
		m.mains = append(m.mains, p)
		m.byPath[p.Path] = p
		if opts.Member == "" || opts.Member == dir {
			m.chosenMains = append(m.chosenMains, p)
			m.tools = append(m.tools, lines["tool"]...)
		}
		m.pruned = m.pruned && atLeast(strings.Join(lines["go"], ""), "1.17")
		sumFiles = append(sumFiles, path.Join(dir, "go.sum"))
	}
	sums, err := m.readSums(sumFiles)
	if err != nil {
		return nil, err
	}
	for _, entry := range list.Modules {
		p := &provider{Module: entry}
		if code := cmp.Or(entry.Replace, module.Version{Path: entry.Path, Version: entry.Version}); code.Version == "" {
			p.dir = pathname.Join(list.Dir, code.Path)
		} else {
			p.zip = zipID{code, sums[code]}
		}
		p.likely = entry.Relation != moddiff.Transitive || !m.pruned && (p.dir != "" || p.zip.sum != "")
		m.byPath[p.Path] = p
	}
	return m, m.readVendor(opts.Mod)
}

func (m *modules) workspace() bool { return m.list.Path == "go.work" }

// atLeast compares a go line. A missing one stands for 1.16, as for the go command.
func atLeast(goLine, least string) bool {
	return version.Compare(version.Lang("go"+cmp.Or(goLine, "1.16")), "go"+least) >= 0
}

// goVersion returns the Go that is taken to build a module: the one that the
// tables describe, or a later one that the module asks for.
func goVersion(list *moddiff.BuildList) string {
	versions := []string{ports().goVersion, version.Lang("go" + list.Go), version.Lang(list.Toolchain)}
	return slices.MaxFunc(versions, version.Compare)
}

var errOutside = errors.New("the directory is outside the repository, and a revision's files end there")

// open returns the file system that holds a directory of the tree, and the directory's name there.
func open(t *moddiff.Tree, dir string) (fs.FS, string, error) {
	switch {
	case !pathname.IsOutside(dir):
		return t.FS, dir, nil
	case t.Outside == nil:
		return nil, "", errOutside
	}
	return t.Outside(dir), ".", nil
}

// warn adds a warning about a file, unless it is there already. It sets the code and the position.
func (m *modules) warn(file string, w moddiff.Warning) {
	w.Code = moddiff.WarnImports
	w.Pos = moddiff.Position{Revision: m.tree.Name, File: file}
	if !slices.Contains(m.warnings, w) {
		m.warnings = append(m.warnings, w)
	}
}

// candidates returns the providers that could have a package: the likely ones
// first, so that no other zip is needed, and of those the longest path first.
func (m *modules) candidates(importPath string) []*provider {
	var likely, others []*provider
	for prefix := importPath; prefix != "."; prefix = path.Dir(prefix) {
		if p := m.byPath[prefix]; p != nil && p.likely {
			likely = append(likely, p)
		} else if p != nil {
			others = append(others, p)
		}
	}
	return append(likely, others...)
}

// within returns the directory of a package in the module that provides it.
func within(modulePath, importPath string) string {
	return cmp.Or(strings.TrimPrefix(strings.TrimPrefix(importPath, modulePath), "/"), ".")
}

// index returns the index of a provider that is a directory, and the provider's root in it.
func (m *modules) index(p *provider) (*treeIndex, string, error) {
	if !pathname.IsOutside(p.dir) {
		return m.files, p.dir, nil
	}
	m.unhashed.Store(true)
	fsys, root, err := open(m.tree, p.dir)
	if err != nil {
		return nil, "", err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.outside[p] == nil {
		m.outside[p] = &treeIndex{loader: m.loader, fsys: fsys}
	}
	return m.outside[p], root, nil
}

// directory returns the index of a package in a provider. It has no Go files if the provider lacks the package.
func (m *modules) directory(ctx context.Context, p *provider, importPath string) (directory, error) {
	dir := within(p.Path, importPath)
	switch {
	case m.vendor != nil && !p.main:
		if m.vendor.owner(m, importPath) != p {
			return directory{}, nil
		}
		return m.files.directory(path.Join(m.vendor.dir, importPath), false)
	case p.dir == "":
		return m.zipIndex(p).directory(ctx, dir)
	}
	index, root, err := m.index(p)
	if err != nil {
		return directory{}, err
	}
	dir = path.Join(root, dir)
	if ok, err := index.holds(root, dir); !ok {
		if l, _ := index.list(root); err == nil && !l.hasGoMod && !p.main {
			err = fmt.Errorf("the directory %s has no go.mod", text.Name(p.dir))
		}
		return directory{}, err
	}
	return index.directory(dir, p.main)
}

func (m *modules) zipIndex(p *provider) *zipIndex {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.zips[p] == nil {
		m.zips[p] = m.loader.acquire(p.zip)
		if p.zip.sum == "" {
			m.unhashed.Store(true)
		}
	}
	return m.zips[p]
}

func (m *modules) release() {
	for _, z := range m.zips {
		z.release()
	}
}

// place returns where a provider's files are, for [Module.Dir].
func (m *modules) place(p *provider) string {
	if m.vendor != nil && !p.main {
		return path.Join(m.vendor.dir, p.Path)
	}
	return p.dir
}
