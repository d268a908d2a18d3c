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

func (diskLayout) find(ctx context.Context, search moduleSearch) ([]modfind.Pair, error) {
	pairs, err := pairWithPath(ctx, search)
	if err != nil {
		return nil, err
	}
	var fromPlaces, toPlaces []*modfind.Place
	for i := range pairs {
		fromPlaces = append(fromPlaces, &pairs[i].From)
		toPlaces = append(toPlaces, &pairs[i].To)
	}
	if from := search.from; from != nil {
		if err := from.layout().placeInTree(from, fromPlaces); err != nil {
			return nil, err
		}
	}
	return pairs, search.to.layout().placeInTree(search.to, toPlaces)
}

// pairWithPath pairs the modules of a search whose leader is a path. The places start at their bases.
func pairWithPath(ctx context.Context, search moduleSearch) ([]modfind.Pair, error) {
	file := search.leader
	other := search.other()
	opts := search.opts
	if other != nil && other.repository() != nil && !opts.choosesSeveral() {
		ours, theirs, err := pairWithRepository(ctx, file, other, opts)
		return search.pair(ours, theirs), err
	}
	if opts.Workspace || len(opts.Modules) > 0 {
		return search.matchPatterns(ctx, cmp.Or(other, file))
	}
	return []modfind.Pair{{From: modfind.Place{Dir: "."}, To: modfind.Place{Dir: "."}}}, nil
}

// pairWithRepository returns the place of one module in a path, and in a source that is from a repository.
func pairWithRepository(ctx context.Context, file, other *Source, opts Options) (ours, theirs modfind.Place, err error) {
	files := file.end().FS
	theirs, err = other.layout().counterpart(ctx, other, pathAt(files, "."), opts)
	if err != nil {
		return ours, theirs, err
	}
	if len(opts.Modules) > 0 && pathAt(files, theirs.Dir) != "" {
		return theirs, theirs, nil // the path is a copy of the whole repository
	}
	return modfind.Place{Dir: "."}, theirs, nil
}

// placeInTree fails if the path has no module: it is then likelier
// to be the wrong path than to have lost its dependencies.
func (l diskLayout) placeInTree(s *Source, places []*modfind.Place) error {
	found := false
	for _, place := range places {
		if place.Dir == "" {
			continue
		}
		place.Dir = path.Join(l.dir, place.Dir)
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
