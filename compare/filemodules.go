package compare

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/compare/internal/modfind"
)

// end returns a source's files as a search for modules sees them: for a path, those from there on.
func (s *Source) end() modfind.End {
	if s == nil {
		return modfind.End{}
	}
	fsys, _ := fs.Sub(s.tree.FS, cmp.Or(s.base, ".")) // base is valid, and "." gives the same FS
	return modfind.End{Name: s.Name, FS: fsys}
}

func (s *Source) isOnDisk() bool { return s != nil && s.base != "" }

// findOnDisk is findModules where a source is a go.mod or a directory.
func findOnDisk(ctx context.Context, from, to *Source, opts Options) ([]modfind.Pair, error) {
	file, other := to, from
	if !to.isOnDisk() {
		file, other = from, to
	}
	several := opts.Workspace || len(opts.Modules) > 1 ||
		slices.ContainsFunc(opts.Modules, func(dir string) bool { return strings.HasSuffix(dir, "...") })
	pairs := []modfind.Pair{{From: modfind.Place{Dir: "."}, To: modfind.Place{Dir: "."}}}
	var err error
	switch {
	case other != nil && other.repo != nil && !several:
		ours, theirs := &pairs[0].To, &pairs[0].From
		if file == from {
			ours, theirs = theirs, ours
		}
		*theirs, err = other.counterpart(ctx, pathAt(file.end().FS, "."), opts)
		if err == nil && len(opts.Modules) > 0 && pathAt(file.end().FS, theirs.Dir) != "" {
			*ours = *theirs // the path is a copy of the whole repository
		}
	case several || len(opts.Modules) > 0:
		pairs, err = matchPatterns(ctx, from, to, cmp.Or(other, file), opts)
	}
	if err == nil {
		err = from.fromBase(pairs, func(p *modfind.Pair) *modfind.Place { return &p.From })
	}
	if err == nil {
		err = to.fromBase(pairs, func(p *modfind.Pair) *modfind.Place { return &p.To })
	}
	return pairs, err
}

// fromBase rewrites the places that were found in s.end() for s.tree. A path must have
// one: with none, it is likelier to be the wrong path than to have lost its dependencies.
func (s *Source) fromBase(pairs []modfind.Pair, side func(*modfind.Pair) *modfind.Place) error {
	if !s.isOnDisk() {
		return nil
	}
	found := false
	for i := range pairs {
		if place := side(&pairs[i]); place.Dir != "" {
			place.Dir = path.Join(s.base, place.Dir)
			found = found || place.Workspace || exists(s.tree.FS, path.Join(place.Dir, "go.mod"))
		}
	}
	if !found {
		return fmt.Errorf("%s has no go.mod\n%s", s.Name, whatAPathIs)
	}
	return nil
}

// counterpart returns the one module of s to compare with a file whose module has
// that path: the one that the options choose, or else the one of that path, or else the nearest.
func (s *Source) counterpart(ctx context.Context, modulePath string, opts Options) (modfind.Place, error) {
	pairs, err := findModules(ctx, nil, s, opts)
	chosen := len(opts.Modules) > 0 || opts.Workspace
	if err != nil && chosen {
		return modfind.Place{}, err
	}
	for _, p := range pairs {
		if p.To.Workspace && len(pairs) == 1 || pathAt(s.tree.FS, p.To.Dir) == modulePath {
			return p.To, nil
		}
	}
	if !chosen && s.repo != nil && modulePath != "" {
		all, err := modfind.Below(s.tree.FS, ".")
		if err != nil {
			return modfind.Place{}, err
		}
		if i := slices.IndexFunc(all, func(m modfind.Module) bool { return m.Path == modulePath }); i >= 0 {
			return modfind.Place{Dir: all[i].Dir}, nil
		}
	}
	if err == nil && len(pairs) != 1 {
		err = fmt.Errorf("%s: none of the %d chosen modules is %s", s.Name, len(pairs), modulePath)
	}
	if err != nil {
		return modfind.Place{}, err
	}
	return pairs[0].To, nil
}

// pathAt returns the path of the module in dir, or "": what is wrong with it is told when it is resolved.
func pathAt(fsys fs.FS, dir string) string {
	declared, _ := modfind.PathOf(fsys, dir)
	return declared
}
