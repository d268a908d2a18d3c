package gitsrc

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/moddiff/moddiff/gitsrc/internal/refs"
	"github.com/moddiff/moddiff/internal/memo"
)

const tagPrefix = "refs/tags/"

// tagLists holds the tags, which are read once for a Repo.
type tagLists struct {
	names    memo.Map[bool, []string] // by whether the remote's are among them
	releases sync.Map                 // of a releaseKey, its releaseList

	// refs are the local tags, once they are listed. Looking each one up would
	// read all of a packed-refs file that is not sorted, or start git for a reftable.
	refs atomic.Pointer[[]refs.Ref]
}

// listed returns what the list of local tags tells of a reference, given by its full name. It lists nothing itself.
func (t *tagLists) listed(name string) refs.Ref {
	tag, isTag := strings.CutPrefix(name, tagPrefix)
	list := t.refs.Load()
	if !isTag || list == nil {
		return refs.Ref{}
	}
	i, found := slices.BinarySearchFunc(*list, tag, func(ref refs.Ref, tag string) int { return strings.Compare(ref.Name, tag) })
	if !found {
		return refs.Ref{}
	}
	return (*list)[i]
}

// Tags returns the sorted names of all tags, without "refs/tags/". For a shallow, single-branch or
// tagless clone, and once a revision had to be fetched, they include
// the remote's. It is an error if those are unavailable.
func (r *Repo) Tags(ctx context.Context) ([]string, error) {
	names, err := r.tagNames(ctx, r.lacksTags(ctx) || r.origin().singleBranch)
	return slices.Clone(names), err
}

// LocalTags is [Repo.Tags] without asking a clone's remote.
func (r *Repo) LocalTags(ctx context.Context) ([]string, error) {
	names, err := r.tagNames(ctx, false)
	return slices.Clone(names), err
}

// lacksTags reports whether the remote may have tags, even on the clone's own commits, that the clone lacks.
// "git fetch --no-tags" leaves no setting, so a repository that was fetched into and has no tags counts too.
func (r *Repo) lacksTags(ctx context.Context) bool {
	if r.layout == nil {
		return false
	}
	o := r.origin()
	if o.shallow || o.noTags || o.newer.Load() || o.configErr != nil {
		return true
	}
	names, _ := r.tagNames(ctx, false)
	return len(names) == 0 && o.url != "" && r.layout.Fetched()
}

// lacksRefs reports whether the clone left objects, branches or tags on its remote.
func (r *Repo) lacksRefs(ctx context.Context) bool {
	return r.origin().partial || r.origin().singleBranch || r.lacksTags(ctx)
}

func (r *Repo) tagNames(ctx context.Context, withRemote bool) (_ []string, err error) {
	defer func() {
		if err != nil {
			r.tags.names.Forget(withRemote) // a later call tries again
		}
	}()
	local, err := r.tags.names.Get(ctx, false, func() ([]string, error) { return r.listTags(ctx) })
	if err != nil || !withRemote {
		return local, err
	}
	return r.tags.names.Get(ctx, true, func() ([]string, error) {
		o := r.origin()
		names, err := o.Names(ctx, tagPrefix)
		if err != nil {
			advice := o.hint("--tags", "")
			if o.shallow {
				advice = o.historyHint()
			}
			return nil, o.missingError("the full list of tags", err, advice)
		}
		names = append(names, local...)
		slices.Sort(names)
		return slices.Compact(names), nil
	})
}

// listTags reads the names of the repository's own tags.
func (r *Repo) listTags(ctx context.Context) ([]string, error) {
	store, isLocal := r.refs.(refs.Lister)
	if !isLocal {
		return r.origin().Names(ctx, tagPrefix)
	}
	list, err := store.List(ctx, tagPrefix)
	if err != nil {
		return nil, err
	}
	r.tags.refs.Store(&list)
	return refs.NamesOf(list), nil
}
