package compare

import (
	"context"
	"errors"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// Lists returns the build list of each module that the options choose.
func (e *Engine) Lists(ctx context.Context, s *Source, opts Options) ([]*moddiff.BuildList, error) {
	opts, err := opts.withPrograms(s)
	if err != nil {
		return nil, err
	}
	sides, err := e.sides(ctx, s, opts)
	if err != nil {
		return nil, err
	}
	lists := make([]*moddiff.BuildList, len(sides))
	for i, found := range sides {
		lists[i] = found.list
	}
	return lists, nil
}

func (e *Engine) sides(ctx context.Context, s *Source, opts Options) ([]side, error) {
	pairs, err := findModules(ctx, nil, s, opts)
	if err != nil {
		return nil, err
	}
	sides, err := inOrder(ctx, pairs, func(ctx context.Context, p modfind.Pair) (side, error) {
		found, err := e.side(ctx, s, p.To, opts)
		if found.list == nil && err == nil {
			err = s.errRemoved(p.To)
		}
		return found, err
	})
	if err != nil {
		return nil, err
	}
	return sides, checkPatterns(sides, opts, s.Name)
}

func (s *Source) errRemoved(place modfind.Place) error {
	return text.Errorf("%s: the go.mod in %s was removed while it was read", s.Name, place.Dir)
}

// A listKey has everything that one of a source's build lists depends on.
type listKey struct {
	modfind.Place
	scope           moddiff.Scope
	allowIncomplete bool
	graph           bool // it is kept, to explain rows
}

// buildList resolves each list once. It is nil where there is no module.
func (e *Engine) buildList(ctx context.Context, s *Source, place modfind.Place, opts Options) (*moddiff.BuildList, error) {
	if place.Dir == "" {
		return nil, nil
	}
	key := listKey{Place: place, scope: opts.resolvedScope(), allowIncomplete: opts.AllowIncomplete, graph: opts.explains()}
	return s.lists.Get(ctx, key, func() (*moddiff.BuildList, error) {
		if repo := s.repository(); repo != nil {
			repo.siblings.note(s.tree, place.Dir)
		}
		resolve := moddiff.Options{Scope: key.scope, Workspace: key.Workspace, AllowIncomplete: key.allowIncomplete}
		if !key.graph {
			resolve.Store = listCache{store{e, "list"}}
		}
		list, err := e.resolver.Resolve(ctx, s.tree, key.Dir, resolve)
		if errors.Is(err, moddiff.ErrNoModule) {
			return nil, nil
		}
		return list, err
	})
}

// A listCache is a store that drops a list which comes from a doubtful file.
type listCache struct{ store }

func (c listCache) Put(key string, value []byte) {
	if !c.engine.source.Doubtful() {
		c.store.Put(key, value)
	}
}
