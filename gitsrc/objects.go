package gitsrc

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/gitsrc/internal/odb"
	"github.com/moddiff/moddiff/gitsrc/internal/remote"
)

// An unfetchedError says why a missing object could not be fetched.
type unfetchedError struct{ error }

// Is matches the cause, except fs.ErrNotExist: a missing object is not a missing file.
func (e unfetchedError) Is(target error) bool {
	return target != fs.ErrNotExist && errors.Is(e.error, target)
}

// local reads an object from the store. If it is not there, the error is an [odb.MissingError].
func (r *Repo) local(id object.ID) (object.Object, error) { return r.objects.Read(r.rewrite.of(id)) }

// localAs is local for an object whose type is known.
func (r *Repo) localAs(t object.Type, id object.ID) ([]byte, error) {
	o, err := r.local(id)
	if err != nil {
		return nil, err
	}
	if o.Type != t {
		return nil, fmt.Errorf("git object %s is a %s, not a %s", id, o.Type, t)
	}
	return o.Data, nil
}

// withFetch calls read, which uses only the store, and retries after fetching each
// object that it lacks. The request is like, with that object as its first ID.
func withFetch[T any](ctx context.Context, r *Repo, like remote.Need, read func() (T, error)) (T, error) {
	var last object.ID
	for {
		result, err := read()
		missing, ok := errors.AsType[odb.MissingError](err)
		if !ok {
			return result, err
		}
		o := r.origin()
		what := "git object " + missing.ID.String()
		// Any clone may lack a commit, but only some lack the files of one that they have.
		if fetchable := o.active() || like.OfCommits() && o.url != ""; !fetchable || missing.ID == last {
			return result, o.missingError(what, errors.New(`the repository is damaged, and "git fsck" tells how`), "")
		}
		need := like
		need.IDs = append([]object.ID{missing.ID}, like.IDs...)
		last = missing.ID
		if err := o.fetch(ctx, need); err != nil {
			return result, unfetchedError{o.missingError(what, err, o.objectHint(need))}
		}
	}
}

func (o *origin) objectHint(need remote.Need) string {
	switch {
	case !need.OfCommits():
		return o.hint("--refetch --no-filter", "")
	case o.shallow:
		return o.historyHint()
	}
	return o.hint("", need.IDs[0].String())
}

func damaged(t object.Type, id object.ID, err error) error {
	return fmt.Errorf("the git %s %s is damaged: %w", t, id, err)
}

func (r *Repo) localTree(id object.ID) (object.Tree, error) {
	if tree, ok := r.trees.Get(id); ok {
		return tree, nil
	}
	format := object.Format(len(id))
	data, err := r.localAs(object.TypeTree, id)
	if err != nil {
		// git knows the empty tree without storing it.
		if id == format.Sum(object.Object{Type: object.TypeTree}) {
			return nil, nil
		}
		return nil, err
	}
	tree, err := object.ParseTree(data, format)
	if err != nil {
		return nil, damaged(object.TypeTree, id, err)
	}
	r.trees.Put(id, tree, len(data)+40*cap(tree))
	return tree, nil
}

func (r *Repo) localCommit(id object.ID) (object.Commit, error) {
	if c, ok := r.commits.Get(id); ok {
		return c, nil
	}
	c, _, err := r.localCommitAndMessage(id)
	if err == nil {
		r.commits.Put(id, c, 64+48*len(c.Parents))
	}
	return c, err
}

func (r *Repo) localCommitAndMessage(id object.ID) (object.Commit, []byte, error) {
	data, err := r.localAs(object.TypeCommit, id)
	if err != nil {
		return object.Commit{}, nil, err
	}
	c, message, err := object.ParseCommit(data)
	if err != nil {
		return c, nil, damaged(object.TypeCommit, id, err)
	}
	if parents, ok := r.rewrite.grafts[id]; ok {
		c.Parents = parents
	}
	return c, message, nil
}

func (r *Repo) commit(ctx context.Context, id object.ID, like remote.Need) (object.Commit, error) {
	return withFetch(ctx, r, like, func() (object.Commit, error) { return r.localCommit(id) })
}

// localPeel follows annotated tags to the object behind them.
func (r *Repo) localPeel(id object.ID) (object.ID, object.Type, error) {
	const maxNesting = 100 // a replaced tag can lead back to itself
	for range maxNesting {
		o, err := r.local(id)
		if err != nil || o.Type != object.TypeTag {
			return id, o.Type, err
		}
		target, err := object.ParseTag(o.Data)
		if err != nil {
			return "", 0, damaged(o.Type, id, err)
		}
		id = target
	}
	return "", 0, fmt.Errorf("the tag %s is nested more than %d deep", id, maxNesting)
}

// parseHashes parses the full hashes of commits.
func parseHashes(hashes ...string) ([]object.ID, error) {
	ids := make([]object.ID, len(hashes))
	for i, hash := range hashes {
		var ok bool
		if ids[i], ok = object.ParseID(hash); !ok {
			return nil, fmt.Errorf("%q is not the full hash of a commit", hash)
		}
	}
	return ids, nil
}
