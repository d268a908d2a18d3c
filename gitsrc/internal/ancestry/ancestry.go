package ancestry

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/moddiff/moddiff/gitsrc/internal/object"
)

// MaxCandidates is how many commits FirstAncestor takes at once.
const MaxCandidates = 63

// FirstAncestor returns the index of the first candidate that is tip or an ancestor of it, or -1.
func FirstAncestor(ctx context.Context, g Graph, tip object.ID, candidates []object.ID) (int, error) {
	const fromTip marks = 1 << MaxCandidates
	w := newWalk(g)
	w.mark(tip, fromTip, math.MaxInt64)
	for i, id := range candidates {
		w.mark(id, 1<<i, math.MaxInt64)
	}
	// Only the candidates before best can still be the answer. A commit
	// that all of them reach is below them, and so leads to none of them.
	best := len(candidates)
	needed := func(m marks) bool {
		open := marks(1)<<best - 1
		return m&fromTip != 0 && m&open != open
	}
	for {
		if i := slices.IndexFunc(candidates[:best], func(id object.ID) bool { return w.marks[id]&fromTip != 0 }); i >= 0 {
			best = i
		}
		if !w.pending(needed) {
			break
		}
		if err := w.step(ctx, needed, func(it *item) marks { return w.marks[it.id] }); err != nil {
			return 0, err
		}
	}
	if best == len(candidates) {
		return -1, nil
	}
	return best, nil
}

// IsAncestor reports whether a is b or an ancestor of it.
func IsAncestor(ctx context.Context, g Graph, a, b object.ID) (bool, error) {
	i, err := FirstAncestor(ctx, g, b, []object.ID{a})
	return err == nil && i == 0, err
}

const (
	fromA marks = 1 << iota
	fromB
	belowCommon // an ancestor of a common ancestor
)

// common walks down from a and b until all that is left is below a common ancestor.
// The commits that it returns include every merge base.
func common(ctx context.Context, g Graph, a, b object.ID) (*walk, []*item, error) {
	w := newWalk(g)
	w.mark(a, fromA, math.MaxInt64)
	w.mark(b, fromB, math.MaxInt64)
	var found []*item
	visit := func(it *item) marks {
		m := w.marks[it.id]
		if m != fromA|fromB {
			return m
		}
		if !slices.ContainsFunc(found, func(f *item) bool { return f.id == it.id }) {
			found = append(found, it)
		}
		return m | belowCommon
	}
	needed := func(m marks) bool { return m&belowCommon == 0 }
	for w.pending(needed) {
		if err := w.step(ctx, needed, visit); err != nil {
			return nil, nil, err
		}
	}
	return w, slices.DeleteFunc(found, func(it *item) bool { return !needed(w.marks[it.id]) }), nil
}

// MergeBase returns the newest common ancestor that is not an ancestor of another, or "" if there is none.
func MergeBase(ctx context.Context, g Graph, a, b object.ID) (object.ID, error) {
	_, found, err := common(ctx, g, a, b)
	if err != nil {
		return "", err
	}
	slices.SortStableFunc(found, func(x, y *item) int { return cmp.Compare(y.commit.Time, x.commit.Time) })
candidates:
	for _, candidate := range found {
		for _, other := range found {
			if other == candidate {
				continue
			}
			if below, err := IsAncestor(ctx, g, candidate.id, other.id); err != nil {
				return "", err
			} else if below {
				continue candidates
			}
		}
		return candidate.id, nil
	}
	return "", nil
}

// FirstParents returns to and its line of first parents down to the ancestors of from, the oldest first.
func FirstParents(ctx context.Context, g Graph, from, to object.ID) ([]object.ID, error) {
	w, _, err := common(ctx, g, from, to)
	if err != nil {
		return nil, err
	}
	var line []object.ID
	at := to
	for w.marks[at] == fromB {
		line = append(line, at)
		if len(line) > len(w.marks) {
			return nil, errors.New("replaced or grafted commits make the history a loop")
		}
		commit, err := g.Load(ctx, at, nil)
		if err != nil {
			return nil, err
		}
		at = ""
		if len(commit.Parents) > 0 {
			at = commit.Parents[0]
		}
	}
	slices.Reverse(line)
	// Under wrong dates the walk may have ended before it marked the oldest as ancestors of from.
	for at != from && len(line) > 0 {
		if below, err := IsAncestor(ctx, g, line[0], from); err != nil {
			return nil, err
		} else if !below {
			break
		}
		at, line = line[0], line[1:]
	}
	return line, nil
}
