package remote

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/gitsrc/internal/odb"
)

func (s *server) Fetch(ctx context.Context, need Need) error {
	if need.Kind == Objects {
		s.mu.Lock()
		s.waiting.IDs = append(s.waiting.IDs, need.IDs...)
		s.waiting.Commits = append(s.waiting.Commits, need.Commits...)
		s.mu.Unlock()
	}
	return s.withRefs(ctx, func() error {
		absent := s.absent(need.IDs)
		if len(absent) == 0 {
			return nil
		}
		switch need.Kind {
		case Snapshots:
			return s.fetchCommits(ctx, absent, 1, "tree:1", "blob:none")
		case History:
			return s.fetchCommits(ctx, absent, need.Depth, "tree:0", "blob:none")
		case Subtrees:
			return s.fetchObjects(ctx, need, "blob:none")
		}
		s.mu.Lock()
		need.IDs, need.Commits = slices.Concat(absent, s.absent(s.waiting.IDs)), slices.Concat(need.Commits, s.waiting.Commits)
		s.waiting = Need{}
		s.mu.Unlock()
		return s.fetchObjects(ctx, need, "tree:0", "blob:none")
	})
}

func (s *server) absent(ids []object.ID) []object.ID {
	return slices.DeleteFunc(slices.Clone(ids), s.settings.Store.Has)
}

func (s *server) fetchCommits(ctx context.Context, ids []object.ID, depth int, filters ...string) error {
	err := s.fetchFiltered(ctx, want{ids: ids, depth: depth}, filters)
	if refused(err) && len(ids) > 1 { // only the first is certain to be needed
		err = s.fetchFiltered(ctx, want{ids: ids[:1], depth: depth}, filters)
	}
	if refused(err) && !s.advertised.byHash() {
		return s.search(ctx, ids[0])
	}
	return err
}

// triesHashes reports whether trees and blobs are worth asking for by their hashes.
// Over HTTP git gives them even if it does not say so, since a reference may move between requests.
func (s *server) triesHashes() bool {
	_, overHTTP := s.transport.(*httpTransport)
	return s.advertised.byHash() || overHTTP && s.advertised.offers("filter") && !s.refusedHashes
}

// fetchObjects takes trees and blobs by their hashes, or else with the whole of their commits.
func (s *server) fetchObjects(ctx context.Context, need Need, filters ...string) error {
	if s.triesHashes() {
		if err := s.fetchFiltered(ctx, want{ids: need.IDs}, filters); !refused(err) {
			return err
		}
		s.refusedHashes = true
	}
	err := s.fetch(ctx, want{ids: need.Commits, depth: 1})
	if refused(err) {
		return s.search(ctx, need.IDs[0])
	}
	return err
}

// fetchFiltered uses the first filter that the server accepts, or none.
// A filter is of no use if what it leaves out cannot be asked for later.
func (s *server) fetchFiltered(ctx context.Context, w want, filters []string) error {
	for _, filter := range filters {
		if !s.advertised.offers("filter") || !s.triesHashes() || slices.Contains(s.refusedFilters, filter) {
			continue
		}
		err := s.fetch(ctx, want{w.ids, w.depth, filter})
		said, _ := errors.AsType[refusalError](err)
		if !strings.Contains(string(said), "filter") {
			return err
		}
		s.refusedFilters = append(s.refusedFilters, filter)
	}
	return s.fetch(ctx, w)
}

// search gets an object from a server that gives only what its references reach. It goes
// ever deeper: first from the references that are in use, and then from all branches and tags.
func (s *server) search(ctx context.Context, id object.ID) error {
	var held, all []object.ID
	for name, r := range s.advertised.refs {
		if s.settings.Store.Has(r.peeled) {
			held = append(held, r.id)
		}
		if strings.HasPrefix(name, "refs/heads/") || strings.HasPrefix(name, "refs/tags/") {
			all = append(all, r.id)
		}
	}
	steps := []want{{ids: held, depth: 4}, {ids: held, depth: 128}, {ids: all, depth: 128}, {ids: append(all, held...)}}
	for ; s.searched < len(steps) && !s.settings.Store.Has(id); s.searched++ {
		if err := s.fetch(ctx, steps[s.searched]); err != nil {
			return err
		}
	}
	return nil
}

// fetch makes one request.
func (s *server) fetch(ctx context.Context, w want) error {
	if len(w.ids) == 0 {
		return nil
	}
	a := s.advertised
	w.ids = slices.Clone(w.ids)
	if !a.version2 { // the commit behind an annotated tag goes by the tag's hash
		named := map[object.ID]object.ID{}
		for _, r := range a.refs {
			named[r.peeled] = r.id
		}
		for i, id := range w.ids {
			if named[id] != "" {
				w.ids[i] = named[id]
			}
		}
	}
	slices.Sort(w.ids)
	w.ids = slices.Compact(w.ids)
	return s.send(ctx, a.fetchRequest(w), func(r io.Reader) error {
		pack, err := a.openPack(r)
		if err != nil {
			return err
		}
		objects, size, err := s.settings.Store.AddPack(ctx, pack, a.format, s.settings.Env.Get("TMPDIR"))
		if errors.Is(err, odb.ErrBadPack) {
			return faultError{err}
		} else if err != nil {
			return err
		}
		s.settings.Log.Debug("git fetch",
			"wants", len(w.ids), "depth", w.depth, "filter", w.filter, "objects", objects, "bytes", size)
		return nil
	})
}
