package gitsrc

import (
	"context"
	"fmt"
	"time"

	"github.com/moddiff/moddiff/gitsrc/internal/ancestry"
	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/gitsrc/internal/remote"
)

// A Commit describes one commit.
type Commit struct {
	ID      string
	Parents []string  // the true ones, also where a shallow clone's history ends
	Time    time.Time // the committer's, in UTC
	Message string    // as written: it may hold anything
}

// Commit returns the commit with a full hash.
func (r *Repo) Commit(ctx context.Context, id string) (Commit, error) {
	ids, err := parseHashes(id)
	if err != nil {
		return Commit{}, err
	}
	return r.describe(ctx, ids[0])
}

func (r *Repo) describe(ctx context.Context, id object.ID) (Commit, error) {
	return withFetch(ctx, r, remote.Need{Kind: remote.Snapshots}, func() (Commit, error) {
		c, message, err := r.localCommitAndMessage(id)
		if err != nil {
			return Commit{}, err
		}
		commit := Commit{ID: id.String(), Time: time.Unix(c.Time, 0).UTC(), Message: string(message)}
		for _, parent := range c.Parents {
			commit.Parents = append(commit.Parents, parent.String())
		}
		return commit, nil
	})
}

// IsAncestor reports whether a is b or an ancestor of it.
func (r *Repo) IsAncestor(ctx context.Context, a, b string) (bool, error) {
	ids, err := parseHashes(a, b)
	if err != nil {
		return false, err
	}
	i, err := r.firstAncestor(ctx, ids[1], ids[:1])
	return err == nil && i == 0, err
}

// MergeBase returns the best common ancestor of a and b, as "git merge-base"
// does in a whole clone. It is an error if they have none.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	ids, err := parseHashes(a, b)
	if err != nil {
		return "", err
	}
	base, err := ancestry.MergeBase(ctx, &graph{repo: r}, ids[0], ids[1])
	if err != nil {
		return "", err
	}
	if base == "" {
		return "", fmt.Errorf("%.12s and %.12s have no merge base: their histories are unrelated", a, b)
	}
	return base.String(), nil
}

// FirstParents returns the commits of "git rev-list --first-parent --reverse from..to".
func (r *Repo) FirstParents(ctx context.Context, from, to string) ([]Commit, error) {
	ids, err := parseHashes(from, to)
	if err != nil {
		return nil, err
	}
	line, err := ancestry.FirstParents(ctx, &graph{repo: r}, ids[0], ids[1])
	if err != nil {
		return nil, err
	}
	commits := make([]Commit, len(line))
	for i, id := range line {
		if commits[i], err = r.describe(ctx, id); err != nil {
			return nil, err
		}
	}
	return commits, nil
}

// A graph is the repository's history, for one walk.
type graph struct {
	repo  *Repo
	reads int
	depth int // of the last fetch
}

func (g *graph) Peek(id object.ID) (object.Commit, bool) {
	g.reads++
	c, err := g.repo.localCommit(id)
	return c, err == nil
}

func (g *graph) Load(ctx context.Context, id object.ID, others []object.ID) (object.Commit, error) {
	if c, err := g.repo.localCommit(id); err == nil {
		return c, nil
	}
	// Most walks are short, and a long one should take few requests.
	g.depth = min(max(32, 4*g.depth), 1<<20)
	return g.repo.commit(ctx, id, remote.Need{Kind: remote.History, IDs: others, Depth: g.depth})
}
