package compare

import (
	"cmp"
	"context"
	"path"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/internal/text"
)

// A diskLayout has its modules at and below the path by which a source was named.
type diskLayout struct {
	plainLayout
	dir string
}

func (l diskLayout) base() string         { return l.dir }
func (diskLayout) precedence() precedence { return byPath }

func (diskLayout) find(ctx context.Context, from, to *Source, opts Options) ([]modfind.Pair, error) {
	pairs, err := pairWithPath(ctx, from, to, opts)
	if err != nil {
		return nil, err
	}
	var fromPlaces, toPlaces []*modfind.Place
	for i := range pairs {
		fromPlaces = append(fromPlaces, &pairs[i].From)
		toPlaces = append(toPlaces, &pairs[i].To)
	}
	if err := placeInTree(from, fromPlaces); err != nil {
		return nil, err
	}
	return pairs, placeInTree(to, toPlaces)
}

// isPath reports whether s is a go.mod or a directory. s may be nil.
func isPath(s *Source) bool { return s != nil && s.layout().precedence() == byPath }

// pairWithPath pairs the modules of two sources, of which one or both are paths. The places start at their bases.
func pairWithPath(ctx context.Context, from, to *Source, opts Options) ([]modfind.Pair, error) {
	file, other := to, from
	if !isPath(to) {
		file, other = from, to
	}
	if other != nil && other.repository() != nil && !opts.choosesSeveral() {
		ours, theirs, err := pairWithRepository(ctx, file, other, opts)
		if file == from {
			return []modfind.Pair{{From: ours, To: theirs}}, err
		}
		return []modfind.Pair{{From: theirs, To: ours}}, err
	}
	if opts.Workspace || len(opts.Modules) > 0 {
		return matchPatterns(ctx, from, to, cmp.Or(other, file), opts)
	}
	return []modfind.Pair{{From: modfind.Place{Dir: "."}, To: modfind.Place{Dir: "."}}}, nil
}

// pairWithRepository returns the place of one module in a path, and in a source that is from a repository.
func pairWithRepository(ctx context.Context, file, other *Source, opts Options) (ours, theirs modfind.Place, err error) {
	files := file.end().FS
	theirs, err = other.counterpart(ctx, pathAt(files, "."), opts)
	if err != nil {
		return ours, theirs, err
	}
	if len(opts.Modules) > 0 && pathAt(files, theirs.Dir) != "" {
		return theirs, theirs, nil // the path is a copy of the whole repository
	}
	return modfind.Place{Dir: "."}, theirs, nil
}

// placeInTree rewrites the places that were found from a path's base for its tree. A path must have
// one: with none, it is likelier to be the wrong path than to have lost its dependencies.
func placeInTree(s *Source, places []*modfind.Place) error {
	if !isPath(s) {
		return nil
	}
	found := false
	for _, place := range places {
		if place.Dir == "" {
			continue
		}
		place.Dir = path.Join(s.layout().base(), place.Dir)
		if place.Workspace || exists(s.tree.FS, path.Join(place.Dir, "go.mod")) {
			found = true
		}
	}
	if !found {
		return text.Errorf("%s has no go.mod", s.Name).
			Advise(whatAPathIs)
	}
	return nil
}
