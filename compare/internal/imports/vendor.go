package imports

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/moddiff"
)

// A vendorList is a vendor/modules.txt.
type vendorList struct {
	dir       string
	workspace bool
	modules   map[string]moddiff.Module // without Relation
	packages  map[string]string         // import path → module path
}

func parseVendorList(dir, text string) *vendorList {
	v := &vendorList{dir: dir, modules: map[string]moddiff.Module{}, packages: map[string]string{}}
	current := ""
	for line := range strings.Lines(text) {
		switch f := strings.Fields(line); {
		case len(f) == 1 && current != "" && module.CheckImportPath(f[0]) == nil:
			v.packages[f[0]] = current
		case len(f) == 2 && f[0] == "##" && f[1] == "workspace":
			v.workspace = true
		case len(f) >= 3 && f[0] == "#":
			m := moddiff.Module{Path: f[1], Version: f[2]}
			if len(f) >= 5 {
				m.Replace.Path = f[4]
			}
			if len(f) == 6 {
				m.Replace.Version = f[5]
			}
			// Lines that only record a replacement come last, and have no packages.
			if _, listed := v.modules[m.Path]; !listed && m.Version != "=>" {
				v.modules[m.Path], current = m, m.Path
			}
		}
	}
	return v
}

// readVendor decides whether code comes from vendor/. Where the go command
// would refuse a stale one, the zips still tell what go.mod builds.
func (m *modules) readVendor() error {
	dir, least := path.Join(m.list.Dir, "vendor"), "1.14"
	if m.workspace() {
		least = "1.22"
	}
	if m.list.Go == "" || !atLeast(m.list.Go, least) || m.tree.Published {
		return nil
	}
	name := path.Join(dir, "modules.txt")
	data, err := m.readText(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	v := parseVendorList(dir, string(data))
	if v.workspace != m.workspace() {
		return nil
	}
	if stale, ok := v.disagrees(m); ok {
		m.stale = name
		m.warn(name, stale, "it disagrees with go.mod about %s, so code is read from zips; run go mod vendor", stale)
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

// disagrees returns the first module that go.mod requires and the list lacks, or that the list has with other code.
func (v *vendorList) disagrees(m *modules) (string, bool) {
	for _, want := range m.list.Modules {
		got, listed := v.modules[want.Path]
		switch {
		case !listed && want.Relation == moddiff.Transitive:
		case !listed, got.Version != want.Version, got.Replace.Version != want.Replace.Version,
			path.Clean(got.Replace.Path) != path.Clean(want.Replace.Path):
			return want.Path, true
		}
	}
	return "", false
}

// owner returns the module whose package a directory of vendor/ is, or nil.
func (v *vendorList) owner(m *modules, importPath string) *provider {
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
