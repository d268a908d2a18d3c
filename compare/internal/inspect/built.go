package inspect

import (
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/inspect/embeds"
	"github.com/moddiff/moddiff/moddiff"
)

// packageFiles has the built packages of one side, by their directory, which
// unlike the import path stays the same in a major move.
type packageFiles map[string]builtPackage

type builtPackage struct {
	path  string
	files []string // sorted, from the module's root, with the embedded ones
}

func builtFiles(from, to Side) (before, after packageFiles, err error) {
	if before, err = from.builtFiles(); err != nil {
		return nil, nil, err
	}
	after, err = to.builtFiles()
	return before, after, err
}

func (s Side) builtFiles() (packageFiles, error) {
	all := packageFiles{}
	for _, p := range s.Packages {
		var names []string
		for _, f := range p.Files {
			name := path.Join(p.Dir, f.Name)
			if names = append(names, name); slices.Contains(f.Imports, "embed") {
				src, err := fs.ReadFile(s.FS, name)
				if err != nil {
					return nil, err
				}
				embedded, err := embeds.In(s.FS, name, src)
				if err != nil {
					return nil, err
				}
				names = append(names, embedded...)
			}
		}
		all[p.Dir] = builtPackage{p.Path, sorted(names)}
	}
	return all, nil
}

func (p packageFiles) names() (names []string) {
	for _, pkg := range p {
		names = append(names, pkg.files...)
	}
	return sorted(names)
}

// changedPackages returns the sorted import paths, as at TO if they are built there,
// of the packages that have other files than before, or one that differs.
func changedPackages(before, after packageFiles, diffs []moddiff.FileDiff) (paths []string) {
	differs := map[string]bool{}
	for _, d := range diffs {
		differs[d.Name] = true
	}
	either := maps.Clone(before)
	maps.Copy(either, after)
	for dir, pkg := range either {
		if !slices.Equal(before[dir].files, after[dir].files) || slices.ContainsFunc(pkg.files, func(name string) bool { return differs[name] }) {
			paths = append(paths, pkg.path)
		}
	}
	return sorted(paths)
}
