package cli

import (
	"context"
	"errors"
	"sync"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/layout"
	"github.com/moddiff/moddiff/moddiff"
)

// A listKey names a build list. Revisions are compared by identity.
type listKey struct {
	rev   *revision
	place layout.Place
}

// buildList resolves each key once. The list is nil where there is no module.
func (a *app) buildList(ctx context.Context, key listKey) (*moddiff.BuildList, error) {
	once, _ := a.lists.LoadOrStore(key, sync.OnceValues(func() (*moddiff.BuildList, error) {
		opts := moddiff.Options{AllowIncomplete: a.flags.allowIncomplete}
		if !a.flags.explain {
			opts.Store = listStore{a}
		}
		return a.resolve(ctx, key, opts)
	}))
	return once.(func() (*moddiff.BuildList, error))()
}

func (a *app) resolve(ctx context.Context, key listKey, opts moddiff.Options) (*moddiff.BuildList, error) {
	if key.place.Dir == "" {
		return nil, nil
	}
	a.siblings.note(key.rev.tree, key.place.Dir)
	opts.Scope, opts.Workspace = moddiff.Scope(a.flags.scope), key.place.Workspace
	list, err := a.resolver.Resolve(ctx, key.rev.tree, key.place.Dir, opts)
	if errors.Is(err, moddiff.ErrNoModule) {
		return nil, nil
	}
	return list, err
}

// listStore keeps build lists in the cache, apart for each version of moddiff.
type listStore struct{ *app }

func (s listStore) Get(key string) ([]byte, bool) { return s.cache.Get("list", s.Version+" "+key) }

func (s listStore) Put(key string, value []byte) {
	if !s.source.Doubtful() {
		s.cache.Put("list", s.Version+" "+key, value)
	}
}
