package imports

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/compare/internal/vendorlist"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/revfs"
	"github.com/moddiff/moddiff/moddiff"
)

// A vendorDir is a vendor directory that the go command builds from.
type vendorDir struct {
	dir      string
	modules  map[string]*vendorlist.Module // by path
	packages map[string]string             // import path → module path
}

func newVendorDir(dir string, list *vendorlist.List) *vendorDir {
	v := &vendorDir{dir: dir, modules: map[string]*vendorlist.Module{}, packages: map[string]string{}}
	for _, m := range list.Modules {
		// A workspace has an entry for each version that a member requires, the selected one last.
		// Entries that only record a replacement come after all others, and are neither explicit nor have packages.
		isInUse := m.Explicit || len(m.Packages) > 0
		if isInUse || v.modules[m.Path] == nil && m.Version != "" {
			v.modules[m.Path] = m
		}
		for _, importPath := range m.Packages {
			v.packages[importPath] = m.Path
		}
	}
	return v
}

// readVendor decides whether code comes from vendor/, given [Options.Mod]. Where
// the go command would refuse a stale one, the zips still tell what go.mod builds.
func (m *modules) readVendor(mode string) error {
	dir := path.Join(m.list.Dir, "vendor")
	forced := mode == "vendor"
	byDefault := m.list.Go != "" && atLeast(m.list.Go, "1.14")
	if m.tree.Published || !byDefault && !forced {
		return nil
	}
	name := path.Join(dir, vendorlist.Name)
	data, err := m.readText(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := fs.Stat(m.tree.FS, dir); err != nil || !m.hasLaxVendor() {
			return nil //nolint:nilerr // there is no vendor directory
		}
	case errors.Is(err, revfs.ErrSubmodule):
		if !m.skipsVendor(mode) {
			m.skipSubmodule(dir)
		}
		return nil
	case err != nil:
		return err
	}
	list := vendorlist.Parse(string(data))
	if list.Workspace != m.workspace() && !forced {
		return nil
	}
	if m.skipsVendor(mode) {
		m.warn(name, moddiff.Warning{
			What: span.Format("GOFLAGS has -mod=%s, so vendor/ is not built, and code is read from zips", span.Name(mode)),
		})
		return nil
	}
	if m.list.Edited && hasOtherCode(list, m.list) {
		return nil
	}
	v := newVendorDir(dir, list)
	if stale, ok := v.disagrees(m.list, m.hasLaxVendor()); ok {
		if m.list.Edited { // go mod vendor follows a bump, and copies from the zips
			return nil
		}
		m.stale = name
		m.warn(name, moddiff.Warning{
			Module: stale,
			What:   span.Format("it disagrees with go.mod about %s, so code is read from zips", span.Path(stale)),
			Advice: span.Words("run go mod vendor"),
		})
		return nil
	}
	m.vendor = v
	var dirs []string
	for importPath := range v.packages {
		dirs = append(dirs, path.Join(dir, importPath))
	}
	m.files.prefetch(dirs, false)
	return nil
}

// hasOtherCode reports whether any vendored packages are of another version than the selected one. A bump in one
// member of a workspace may raise a module that only another lists, so that no requirement disagrees.
func hasOtherCode(vendored *vendorlist.List, list *moddiff.BuildList) bool {
	return slices.ContainsFunc(vendored.Modules, func(m *vendorlist.Module) bool {
		selected, _ := list.Lookup(m.Path)
		return len(m.Packages) > 0 && m.Version != selected.Version
	})
}

// skipsVendor reports whether a value of -mod makes the go command build without vendor/. In a workspace it refuses "mod".
func (m *modules) skipsVendor(mode string) bool {
	return mode == "readonly" || mode == "mod" && !m.workspace()
}

// hasLaxVendor reports whether the go command lets modules.txt leave out requirements and replacements, or be absent.
func (m *modules) hasLaxVendor() bool {
	return !m.workspace() && (m.list.Go == "" || !atLeast(m.list.Go, "1.14"))
}

// disagrees returns the first module that go.mod requires, and that the directory lacks or has with other code.
// It must find no fault that the go command lets pass, or zips would be read while vendor/ is compiled.
func (v *vendorDir) disagrees(list *moddiff.BuildList, lax bool) (string, bool) {
	required := map[string][]string{} // versions, by path
	for _, r := range list.Requires {
		required[r.Path] = append(required[r.Path], r.Version)
	}
	for _, want := range list.Modules {
		versions := required[want.Path]
		if len(versions) == 0 {
			continue
		}
		got := v.modules[want.Path]
		if got == nil && lax {
			continue
		}
		highest := slices.MaxFunc(versions, semver.Compare)
		if got == nil || got.Version != want.Version && got.Version != highest {
			return want.Path, true
		}
		sameReplacement := got.Replacement.Version == want.Replace.Version &&
			path.Clean(got.Replacement.Path) == path.Clean(want.Replace.Path)
		mayOmitReplacement := lax && got.Replacement.Path == ""
		if got.Version == want.Version && !sameReplacement && !mayOmitReplacement {
			return want.Path, true
		}
	}
	return "", false
}

// owner returns the module whose package a directory of vendor/ is, or nil.
func (v *vendorDir) owner(m *modules, importPath string) *provider {
	if modulePath, ok := v.packages[importPath]; ok {
		return m.byPath[modulePath]
	}
	for _, p := range m.candidates(importPath) {
		if !p.main {
			return p
		}
	}
	return nil
}
