// Package prrange finds the two commits that differ by only a pull request's own
// changes, whatever CI has checked out.
package prrange

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/forge"
	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/text"
)

// A Range holds full hashes.
type Range struct {
	From, To string
	Head     string // the pull request's last commit: To, or what To merges
	Base     string // the newest known commit of the base branch, on which the pull request has no say
	Doubt    string // why From may be too old, if it may
}

// ErrNoHead reports that more must be known about the pull request.
var ErrNoHead = errors.New("the pull request's last commit is not known")

// Find prefers the merge commit that the forge made, which shows what merging
// will do. Without one, the range starts where the head left the base branch.
//
// It never starts at pull.Base as such: that commit may lack changes of other
// people which the head has, or have some which the head lacks.
func Find(ctx context.Context, repo *gitsrc.Repo, pull forge.Pull) (Range, error) {
	if merge, ok := trialMerge(ctx, repo, pull); ok {
		return Range{From: merge.Parents[0], To: merge.ID, Head: merge.Parents[1], Base: merge.Parents[0]}, nil
	}
	if pull.Head == "" {
		return Range{}, ErrNoHead
	}
	head, err := repo.Resolve(ctx, pull.Head)
	if err != nil {
		return Range{}, fmt.Errorf("cannot get the pull request's last commit: %w", err)
	}
	tip, tipErr := branchTip(ctx, repo, pull)
	if pull.MergeBase != "" {
		from, err := repo.Resolve(ctx, pull.MergeBase)
		if err != nil {
			return Range{}, fmt.Errorf("cannot get the commit that the pull request starts from: %w", err)
		}
		return Range{From: from, To: head, Head: head, Base: cmp.Or(tip, from)}, nil
	}

	r := Range{To: head, Head: head, Base: tip}
	if tip != "" {
		if r.From, err = repo.MergeBase(ctx, tip, head); err != nil {
			return Range{}, text.Errorf("cannot find where the pull request left %s: %w", pull.Branch, err)
		}
	}
	switch err := r.useNamedBase(ctx, repo, pull.Base); {
	case r.From == "":
		return Range{}, fmt.Errorf("cannot find where the pull request left its base branch: %w", errors.Join(tipErr, err))
	case err != nil && r.From == head:
		return Range{}, text.Errorf("%s already has the pull request's commits, and where they started is not known: %w",
			pull.Branch, err)
	case tipErr != nil:
		r.Doubt = fmt.Sprintf("other people's changes may show, "+
			"if the pull request has merged a newer %s than the forge names: %v",
			cmp.Or(pull.Branch, "base"), tipErr)
	}
	return r, nil
}

// useNamedBase lets the commit that the forge names take the place of a branch that
// is unknown, that this clone has an older copy of, or that has the head already.
func (r *Range) useNamedBase(ctx context.Context, repo *gitsrc.Repo, named string) error {
	if named == "" {
		return errors.New("the forge names no commit of the base branch")
	}
	base, err := repo.Resolve(ctx, named)
	if err != nil || base == r.Base {
		return err
	}
	if r.From != "" && r.From != r.To {
		if stale, err := repo.IsAncestor(ctx, r.Base, base); !stale {
			return err
		}
	}
	from, err := repo.MergeBase(ctx, base, r.To)
	if err == nil {
		r.From, r.Base = from, base
	}
	return err
}

// trialMerge looks for a commit that merges the head into the base branch. A
// head that is a merge itself, or a base that is another's merge, is not one.
func trialMerge(ctx context.Context, repo *gitsrc.Repo, pull forge.Pull) (gitsrc.Commit, bool) {
	candidates := []string{"HEAD", pull.Merge}
	if pull.Head == "" {
		candidates = []string{pull.Merge} // nothing else tells it from any other merge
	}
	for _, name := range candidates {
		if name == "" {
			continue
		}
		// The forge replaces its merge when the base moves, so failing to get it is ordinary.
		if id, err := repo.Resolve(ctx, name); err == nil {
			c, err := repo.Commit(ctx, id)
			if err == nil && len(c.Parents) == 2 && (pull.Head == "" || c.Parents[1] == pull.Head) {
				return c, true
			}
		}
	}
	return gitsrc.Commit{}, false
}

// branchTip returns the base branch's last commit.
func branchTip(ctx context.Context, repo *gitsrc.Repo, pull forge.Pull) (string, error) {
	if pull.Branch == "" {
		return "", errors.New("the base branch's name is not known")
	}
	origin := strings.TrimSuffix(strings.TrimRight(strings.ToLower(repo.RemoteURL()), "/"), ".git")
	fork := strings.ToLower(pull.Fork)
	endsInFork := strings.HasSuffix(origin, "/"+fork) || strings.HasSuffix(origin, ":"+fork)
	if fork != "" && endsInFork {
		return "", errors.New("this is a clone of the fork, whose branches are the pull request's author's")
	}
	// Without a local branch of that name, the first form asks the remote. That
	// beats the second, which a runner may have kept from an earlier job.
	names := []string{"refs/heads/" + pull.Branch, "refs/remotes/origin/" + pull.Branch}
	if _, err := repo.ResolveLocal(ctx, names[0]); err == nil {
		names[0], names[1] = names[1], names[0]
	}
	tip, err := repo.Resolve(ctx, names[0])
	if err != nil {
		if tip, err := repo.Resolve(ctx, names[1]); err == nil {
			return tip, nil
		}
	}
	return tip, err
}
