package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/forge"
	"github.com/moddiff/moddiff/cmd/moddiff/internal/prrange"
	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// pullRange returns the range that the user gave, or else the pull request's,
// and the revision whose config judges it. In the second case it sets the job's head.
func (a *app) pullRange(ctx context.Context, args []string, job *forge.Job) (rng compare.Range, base *compare.Source, err error) {
	if a.namesRange(args) || job.Number == 0 && !job.Queued {
		if rng, err = a.findRange(ctx, args); err != nil {
			return rng, nil, err
		}
		// The author chooses the merge base, and with it could choose an old config.
		if spec, _ := parseRange(args, a.flags.from, a.flags.to, a.exists); spec.MergeBase {
			base, err = a.repo.Source(ctx, spec.From)
			return rng, base, err
		}
		return rng, rng.From, nil
	}

	git, err := a.repo.Git(ctx)
	if err != nil {
		return rng, nil, err
	}
	commits, err := a.pullCommits(ctx, git, job)
	if err != nil {
		return rng, nil, err
	}
	job.Pull.Head = commits.Head
	if commits.Doubt != "" {
		a.console.warn(moddiff.Warning{Code: moddiff.WarnBase, What: span.Foreign(commits.Doubt)})
	}
	rng.From, rng.To, base = a.repo.Commit(ctx, commits.From), a.repo.Commit(ctx, commits.To), a.repo.Commit(ctx, commits.Base)
	if a.flags.to != "" {
		if rng.To, err = a.repo.Source(ctx, a.flags.to); err != nil {
			return rng, nil, err
		}
		if rng.To.Commit == "" {
			return rng, nil, fmt.Errorf("%s is no commit, so it has no merge base with the base branch\nName both sides: moddiff comment FROM TO.", rng.To.Name)
		}
		from, err := git.MergeBase(ctx, commits.Base, rng.To.Commit)
		if err != nil {
			return rng, nil, text.Errorf("cannot find where %s left the base branch: %w", rng.To.Name, err)
		}
		rng.From = a.repo.Commit(ctx, from)
	}
	a.console.notef("comparing %s..%s", rng.From.Name, rng.To.Name)
	return rng, base, nil
}

func (a *app) namesRange(args []string) bool { return len(args) > 0 || a.flags.from != "" }

// pullCommits asks the forge only if the job's environment does not tell enough.
func (a *app) pullCommits(ctx context.Context, git *gitsrc.Repo, job *forge.Job) (prrange.Range, error) {
	r, err := prrange.Find(ctx, git, job.Pull)
	if errors.Is(err, prrange.ErrNoHead) && !a.flags.offline {
		var pull forge.Pull
		if pull, err = a.askForPull(ctx, job); err != nil {
			return r, err
		}
		r, err = prrange.Find(ctx, git, pull)
	}
	if err != nil {
		return r, fmt.Errorf("%w\nLet the checkout reach its remote, or fetch both branches and name the range: moddiff comment BASE...HEAD", err)
	}
	return r, nil
}

func (a *app) askForPull(ctx context.Context, job *forge.Job) (forge.Pull, error) {
	client, err := a.connect(job)
	if err != nil {
		return forge.Pull{}, err
	}
	return client.Pull(ctx)
}
