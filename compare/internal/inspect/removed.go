package inspect

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/inspect/exports"
	"github.com/moddiff/moddiff/moddiff"
)

// RemovedNames returns the exported names that the packages which both sides build have lost,
// by package. Internal packages do not count. files are those that differ between the sides.
func RemovedNames(ctx context.Context, from, to Side, files []moddiff.FileDiff) (all []moddiff.RemovedNames, err error) {
	hasOtherCode := map[string]bool{}
	for _, f := range files {
		hasOtherCode[f.Name] = !f.CommentsOnly
	}
	for _, p := range from.Packages {
		staysBuilt := slices.ContainsFunc(to.Packages, func(other imports.Package) bool { return other.Dir == p.Dir })
		if !staysBuilt || strings.Contains(p.Path+"/", "/internal/") {
			continue
		}
		var changed []string
		for _, f := range p.Files {
			if path.Ext(f.Name) == ".go" && hasOtherCode[path.Join(p.Dir, f.Name)] {
				changed = append(changed, f.Name)
			}
		}
		names, err := removedFrom(ctx, from.Code, to.Code, p.Dir, changed)
		if err != nil {
			return nil, err
		}
		if len(names) > 0 {
			all = append(all, moddiff.RemovedNames{Package: p.Path, Names: names})
		}
	}
	return all, nil
}

// removedFrom returns the names that some files of a directory declare at FROM, and none at TO. There, a file
// counts whatever its constraint is: the platforms on which a package is built depend on who imports it.
func removedFrom(ctx context.Context, from, to Code, dir string, changed []string) ([]string, error) {
	if len(changed) == 0 {
		return nil, nil
	}
	entries, err := fs.ReadDir(to.Files(), dir)
	if err != nil {
		return nil, err
	}
	var sources []string
	for _, e := range entries {
		if !e.IsDir() && path.Ext(e.Name()) == ".go" && !strings.HasSuffix(e.Name(), "_test.go") {
			sources = append(sources, e.Name())
		}
	}
	before, err := readExports(ctx, from, dir, changed)
	if err != nil || before == nil {
		return nil, err
	}
	after, err := readExports(ctx, to, dir, sources)
	if err != nil || after == nil {
		return nil, err
	}
	return exports.Removed(before, after), nil
}

// readExports returns nil if a file is too large to parse.
func readExports(ctx context.Context, c Code, dir string, names []string) (*exports.Package, error) {
	var p exports.Package
	var src content
	for _, name := range names {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := src.load(file{fsys: c.Files(), name: path.Join(dir, name)}); err != nil {
			return nil, err
		}
		if src.huge() {
			return nil, nil
		}
		p.Add(src.head.Bytes())
	}
	return &p, nil
}
