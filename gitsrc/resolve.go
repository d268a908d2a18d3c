package gitsrc

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/gitsrc/internal/odb"
	"github.com/moddiff/moddiff/gitsrc/internal/refs"
	"github.com/moddiff/moddiff/gitsrc/internal/remote"
	"github.com/moddiff/moddiff/gitsrc/internal/revision"
)

var errNotCommit = errors.New("not a commit")

// An UnknownRevisionError says that a revision names no commit.
type UnknownRevisionError struct {
	Revision string
	Err      error // why, or nil if there simply is no such name
}

// Error may have a second line, with the git command that would fetch the revision.
func (e *UnknownRevisionError) Error() string {
	if e.Err == nil {
		return fmt.Sprintf("unknown revision %q", e.Revision)
	}
	return fmt.Sprintf("unknown revision %q: %v", e.Revision, e.Err)
}

// Unwrap returns e.Err.
func (e *UnknownRevisionError) Unwrap() error { return e.Err }

// Resolve returns the commit that git takes a revision for. If there is none, the error is an
// [*UnknownRevisionError]. Reflog, upstream and message-search revisions need git on PATH.
//
// A name that a shallow, partial, single-branch or tagless clone lacks is looked up on
// its remote. So is, for any clone, a full hash or a reference such as refs/pull/1/head.
func (r *Repo) Resolve(ctx context.Context, rev string) (string, error) {
	id, err := (&resolver{Repo: r, rev: rev, mayFetch: true}).resolve(ctx)
	return id.String(), err
}

// ResolveLocal is [Repo.Resolve] without asking a clone's remote.
func (r *Repo) ResolveLocal(ctx context.Context, rev string) (string, error) {
	id, err := (&resolver{Repo: r, rev: rev, mayFetch: r.layout == nil}).resolve(ctx)
	return id.String(), err
}

// A resolver resolves one revision.
type resolver struct {
	*Repo
	rev        string
	mayFetch   bool
	advertised bool // a remote gave the name, and may have peeled it
}

func (r *resolver) unknown(why error) error { return &UnknownRevisionError{r.rev, why} }

func (r *resolver) resolve(ctx context.Context) (object.ID, error) {
	var id object.ID
	parsed, err := revision.Parse(r.rev)
	switch {
	case errors.Is(err, revision.ErrNeedsGit):
		id, err = r.askGit(ctx)
	case err != nil:
		err = r.unknown(err)
	default:
		id, err = r.name(ctx, parsed.Name)
	}
	if err != nil {
		return "", err
	}
	// Left unfetched, both sides of a comparison can come in one request.
	if r.advertised && len(parsed.Steps) == 0 && !r.objects.Has(id) {
		return id, nil
	}
	for _, step := range parsed.Steps {
		if id, err = r.step(ctx, id, step); err != nil {
			return "", err
		}
	}
	return r.peel(ctx, id)
}

func (r *resolver) askGit(ctx context.Context) (object.ID, error) {
	if r.layout == nil {
		return "", r.unknown(errors.New("reflog, upstream and message-search revisions need a clone"))
	}
	id, err := refs.Git{GitDir: r.layout.GitDir, Env: r.opts.Environ}.RevParse(ctx, r.rev)
	if err != nil {
		err = fmt.Errorf("this syntax is unsupported without git's help: %w", err)
	} else if o := r.origin(); id == "" && o.shallow && (strings.HasPrefix(r.rev, ":/") || strings.ContainsAny(r.rev, "^~")) {
		err = fmt.Errorf("git does not find it in %s, whose history is cut short%s", o, o.historyHint())
	}
	if id == "" {
		return "", r.unknown(err)
	}
	return id, nil
}

// read is withFetch, if the resolver may fetch.
func (r *resolver) read(ctx context.Context, like remote.Need, read func() (object.ID, error)) (object.ID, error) {
	if r.mayFetch {
		return withFetch(ctx, r.Repo, like, read)
	}
	id, err := read()
	if missing, ok := errors.AsType[odb.MissingError](err); ok {
		return "", r.unknown(fmt.Errorf("git object %s is missing from %s", missing.ID, r.origin()))
	}
	return id, err
}

func (r *resolver) peel(ctx context.Context, id object.ID) (object.ID, error) {
	return r.read(ctx, remote.Need{Kind: remote.Snapshots}, func() (object.ID, error) {
		id, t, err := r.localPeel(id)
		if err != nil {
			return "", err
		}
		if t != object.TypeCommit {
			return "", r.unknown(fmt.Errorf("it names a %s, %w", t, errNotCommit))
		}
		return id, nil
	})
}

func (r *resolver) step(ctx context.Context, id object.ID, step revision.Step) (object.ID, error) {
	switch step.Type {
	case "object":
		return id, nil
	case "tree", "blob":
		return "", r.unknown(fmt.Errorf("it asks for a %s, not a commit", step.Type))
	case "tag":
		if o, err := r.local(id); err == nil && o.Type != object.TypeTag && !r.advertised {
			return "", r.unknown(errors.New("it is not an annotated tag"))
		}
		return id, nil
	}
	id, err := r.peel(ctx, id)
	if err != nil || step.Op == revision.Peel || step.N == 0 {
		return id, err
	}
	if step.Op == revision.Parent {
		return r.parent(ctx, id, step.N, remote.Need{Kind: remote.Snapshots})
	}
	for left := step.N; left > 0 && err == nil; left-- {
		if err = ctx.Err(); err == nil {
			id, err = r.parent(ctx, id, 1, remote.Need{Kind: remote.History, Depth: left})
		}
	}
	return id, err
}

func (r *resolver) parent(ctx context.Context, id object.ID, n int, like remote.Need) (object.ID, error) {
	return r.read(ctx, like, func() (object.ID, error) {
		c, err := r.localCommit(id)
		switch {
		case err != nil:
			return "", err
		case len(c.Parents) == 0:
			return "", r.unknown(fmt.Errorf("history begins at %.12s", id))
		case n > len(c.Parents):
			return "", r.unknown(fmt.Errorf("the commit %.12s has no parent number %d", id, n))
		}
		return c.Parents[n-1], nil
	})
}

// name finds the object of a full hash, a reference or a short hash, in that order as git does.
func (r *resolver) name(ctx context.Context, name string) (object.ID, error) {
	if id, ok := object.ParseID(name); ok && (r.layout == nil || len(id) == int(r.layout.Format)) {
		return id, r.fullHash(ctx, id)
	}
	if !refs.ValidName(name) {
		return "", r.unknown(nil)
	}
	if id := r.tags.listed(name).ID; id != "" {
		return id, nil
	}
	if r.layout != nil {
		if id, err := firstRef(ctx, r.refs, revision.RefNames(name)); id != "" || err != nil {
			return id, err
		}
		if id, err := r.shortHash(name); id != "" || err != nil {
			return id, err
		}
		if name == "HEAD" {
			return "", r.unknown(errors.New("the current branch has no commits yet"))
		}
	}
	if !r.mayFetch {
		return "", r.unknown(nil)
	}
	return r.remoteName(ctx, name)
}

func firstRef(ctx context.Context, store refs.Store, names []string) (object.ID, error) {
	for _, name := range names {
		if id, err := store.Lookup(ctx, name); id != "" || err != nil {
			return id, err
		}
	}
	return "", nil
}

func (r *resolver) fullHash(ctx context.Context, id object.ID) error {
	if r.objects.Has(r.rewrite.of(id)) {
		return nil
	}
	o := r.origin()
	if !r.mayFetch || o.url == "" && !o.partial {
		return r.unknown(nil)
	}
	if err := o.fetch(ctx, remote.Need{Kind: remote.Snapshots, IDs: []object.ID{id}}); err != nil {
		return r.unknown(o.missingError("it", err, o.hint("", id.String())))
	}
	return nil
}

// shortHash returns the one commit, or tag of one, whose hash begins as name says, or "".
func (r *resolver) shortHash(name string) (object.ID, error) {
	digits, ok := revision.Abbreviation(name)
	if !ok {
		return "", nil
	}
	ids, err := r.objects.WithPrefix(digits)
	if err != nil || len(ids) == 0 {
		return "", err
	}
	var found object.ID
	var commits []string
	for _, id := range ids {
		if _, t, err := r.localPeel(id); err == nil && t == object.TypeCommit {
			found = id
			commits = append(commits, id.String()[:12])
		}
	}
	switch len(commits) {
	case 0:
		return ids[0], nil // and peeling it tells what it is
	case 1:
		return found, nil
	}
	return "", r.unknown(fmt.Errorf("the short hash is ambiguous: %s", strings.Join(commits, ", ")))
}
