package gitsrc

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/gitsrc/internal/odb"
	"github.com/moddiff/moddiff/gitsrc/internal/remote"
)

// Prefetch says that these paths of these commits are about to be read. Whatever of them
// is on a remote is fetched together, in one request for each level of directories. It does
// nothing in a complete repository, and leaves any failure for the later read to report.
func (r *Repo) Prefetch(ctx context.Context, commits, paths []string) {
	ids, err := parseHashes(commits...)
	if err != nil || r.opts.Offline || !r.origin().active() {
		return
	}
	absent := slices.DeleteFunc(slices.Clone(ids), r.objects.Has)
	if len(absent) > 0 && r.origin().fetch(ctx, remote.Need{Kind: remote.Snapshots, IDs: absent}) != nil {
		return
	}
	for len(ids) > 0 {
		missing := map[object.ID]bool{}
		ids = slices.DeleteFunc(ids, func(id object.ID) bool { return !r.noteMissing(id, paths, missing) })
		need := remote.Need{Kind: remote.Objects, IDs: slices.Sorted(maps.Keys(missing)), Commits: ids}
		if len(ids) > 0 && r.origin().fetch(ctx, need) != nil {
			return
		}
	}
}

// noteMissing adds the first missing object on the way to each path, and reports whether there was one.
func (r *Repo) noteMissing(id object.ID, paths []string, missing map[object.ID]bool) (found bool) {
	commit, err := r.localCommit(id)
	if err != nil {
		return false
	}
	for _, name := range paths {
		var next object.ID
		n, err := r.root(commit.Tree).find(name)
		if m, ok := errors.AsType[odb.MissingError](err); ok {
			next = m.ID
		} else if err == nil && !isDir(n.Entry) && n.repo == r {
			next = n.objectID()
		} else {
			continue
		}
		if missing[next] || !r.objects.Has(next) {
			missing[next], found = true, true
		}
	}
	return found
}

// Prefetch is [Repo.Prefetch] for package revfs.
func (c *commitFS) Prefetch(names []string) { c.repo.Prefetch(c.ctx, []string{c.hash}, names) }
