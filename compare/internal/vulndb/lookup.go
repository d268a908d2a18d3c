package vulndb

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
)

const parallelReads = 32

// A match is an entry that the index lists for a module's path.
type match struct {
	*entry
	path string
}

// lookUp returns the entries for the paths, sorted by ID and path.
func (db *DB) lookUp(ctx context.Context, paths []string) ([]match, error) {
	matches, err := db.readEntries(ctx, paths)
	return matches, db.explain(ctx, err)
}

// Lists returns a function that reports whether the database has an entry for a module.
func (db *DB) Lists(ctx context.Context) (func(path string) bool, error) {
	index, err := db.loadIndex(ctx)
	return func(path string) bool { return len(index.ids[path]) > 0 }, db.explain(ctx, err)
}

func (db *DB) loadIndex(ctx context.Context) (index, error) {
	return db.index.Get(ctx, struct{}{}, func() (index, error) { return db.readIndex(ctx) })
}

// explain turns a failed read into the error for callers.
func (db *DB) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil || err == nil {
		return ctx.Err()
	}
	return db.unreadable(err)
}

func (db *DB) readEntries(ctx context.Context, paths []string) ([]match, error) {
	index, err := db.loadIndex(ctx)
	if err != nil {
		return nil, err
	}
	type candidate struct{ id, path string }
	var candidates []candidate
	for _, path := range paths {
		// The index's "fixed" would save reads, but cannot say that a later version is affected again.
		for _, id := range index.ids[path] {
			candidates = append(candidates, candidate{id, path})
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.path, b.path)) })
	candidates = slices.Compact(candidates)

	// A failure starts no more reads, but cancels none: another call may share them.
	matches := make([]match, len(candidates))
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, c := range candidates {
		group.Go(func() error {
			if failed.Err() != nil {
				return context.Cause(failed)
			}
			e, err := db.entry(ctx, c.id, index.suffix)
			matches[i] = match{e, c.path}
			return err
		})
	}
	return matches, group.Wait()
}
