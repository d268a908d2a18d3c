// Package ancestry answers questions about the graph of commits.
//
// Dates only order a walk so that it ends early. No answer depends on them being right,
// and none is given if a commit that it depends on is unavailable.
package ancestry

import (
	"cmp"
	"context"
	"slices"

	"github.com/moddiff/moddiff/gitsrc/internal/object"
)

// A Graph gives commits with their true parents.
type Graph interface {
	// Peek returns a commit if it needs no fetch.
	Peek(id object.ID) (object.Commit, bool)
	// Load returns a commit or says why it cannot. If it has
	// to fetch, it also fetches others, which may soon be needed.
	Load(ctx context.Context, id object.ID, others []object.ID) (object.Commit, error)
}

// marks says from which starting points a commit was reached.
type marks uint64

// A walk propagates marks from commits to their parents, the newest commit first.
type walk struct {
	graph  Graph
	marks  map[object.ID]marks
	queue  []*item // the newest first; of those with one date, as in git, the one that was queued first
	pushed int     // how many were ever queued
}

// An item is a commit in the queue.
type item struct {
	id     object.ID
	commit object.Commit
	loaded bool // if not, commit holds only the time of a child
	order  int  // its place among all that were queued
}

func newWalk(g Graph) *walk { return &walk{graph: g, marks: map[object.ID]marks{}} }

// mark adds marks to a commit, and queues it if one is new. A commit that is not
// loaded waits at the given time, since the walk may end before it is needed.
func (w *walk) mark(id object.ID, m marks, time int64) {
	if w.marks[id]&m == m {
		return
	}
	w.marks[id] |= m
	commit, loaded := w.graph.Peek(id)
	if !loaded {
		commit.Time = time
	}
	w.pushed++
	w.push(&item{id: id, commit: commit, loaded: loaded, order: w.pushed})
}

func (w *walk) push(it *item) {
	i, _ := slices.BinarySearchFunc(w.queue, it, func(a, b *item) int {
		return cmp.Or(cmp.Compare(b.commit.Time, a.commit.Time), a.order-b.order)
	})
	w.queue = slices.Insert(w.queue, i, it)
}

// pending reports whether the marks of a queued commit satisfy f.
func (w *walk) pending(f func(marks) bool) bool {
	return slices.ContainsFunc(w.queue, func(it *item) bool { return f(w.marks[it.id]) })
}

// step takes the newest commit off the queue, and gives its parents the marks that visit returns.
// If that commit is not loaded, step only calls [walk.load].
func (w *walk) step(ctx context.Context, needed func(marks) bool, visit func(*item) marks) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	it := w.queue[0]
	w.queue = slices.Delete(w.queue, 0, 1)
	if !it.loaded {
		return w.load(ctx, it, needed)
	}
	m := visit(it)
	for _, parent := range it.commit.Parents {
		w.mark(parent, m, it.commit.Time)
	}
	return nil
}

// load queues a commit again, at its true date. It drops one that it
// cannot load, which is an error only if the commit's marks satisfy needed.
func (w *walk) load(ctx context.Context, it *item, needed func(marks) bool) error {
	var others []object.ID
	for _, other := range w.queue {
		if !other.loaded {
			others = append(others, other.id)
		}
	}
	commit, err := w.graph.Load(ctx, it.id, others)
	if err != nil {
		if needed(w.marks[it.id]) {
			return err
		}
		return nil
	}
	it.commit = commit
	it.loaded = true
	w.push(it)
	return nil
}
