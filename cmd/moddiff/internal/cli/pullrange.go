package cli

import (
	"context"
	"errors"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/forge"
	"github.com/moddiff/moddiff/cmd/moddiff/internal/prrange"
	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// pullRange returns the range that the user gave, or else the pull request's, and the revision
// whose config judges that range. If it takes the pull request's, it also sets job.Pull.Head.
func (a *app) pullRange(ctx context.Context, args []string, job *forge.Job) (compare.Range, *compare.Source, error) {
	hasPull := job.Number != 0 || job.Queued
	if a.namesRange(args) || !hasPull {
		return a.namedRange(ctx, args)
	}
	git, err := a.repo.Git(ctx)
	if err != nil {
		return compare.Range{}, nil, err
	}
	commits, err := a.pullCommits(ctx, git, job)
	if err != nil {
		return compare.Range{}, nil, err
	}
	job.Pull.Head = commits.Head
	if commits.Doubt != "" {
		a.console.warn(moddiff.Warning{Code: moddiff.WarnBase, What: span.Foreign(commits.Doubt)})
	}
	rng := compare.Range{From: a.repo.Commit(ctx, commits.From), To: a.repo.Commit(ctx, commits.To)}
	if a.flags.to != "" {
		rng, err = a.sinceMergeBase(ctx, git, commits.Base, a.flags.to)
		if err != nil {
			return compare.Range{}, nil, err
		}
	}
	a.console.notef("comparing %s..%s", rng.From.Name, rng.To.Name)
	return rng, a.repo.Commit(ctx, commits.Base), nil
}

// namedRange is pullRange for a range that the user gave.
func (a *app) namedRange(ctx context.Context, args []string) (compare.Range, *compare.Source, error) {
	rng, err := a.findRange(ctx, args)
	if err != nil {
		return rng, nil, err
	}
	spec, _ := a.rangeSpec(args) // findRange has checked it
	if !spec.MergeBase {
		return rng, rng.From, nil
	}
	// The author chooses the merge base, and with it could choose an old config.
	base, err := a.repo.Source(ctx, spec.From)
	return rng, base, err
}

// sinceMergeBase returns the range from where a revision left the base branch to that revision.
func (a *app) sinceMergeBase(ctx context.Context, git *gitsrc.Repo, base, revision string) (compare.Range, error) {
	to, err := a.repo.Source(ctx, revision)
	if err != nil {
		return compare.Range{}, err
	}
	if to.Commit == "" {
		return compare.Range{}, text.Errorf("%s is no commit, so it has no merge base with the base branch", to.Name).
			Advise("Name both sides: moddiff comment FROM TO.")
	}
	from, err := git.MergeBase(ctx, base, to.Commit)
	if err != nil {
		return compare.Range{}, text.Errorf("cannot find where %s left the base branch: %w", to.Name, err)
	}
	return compare.Range{From: a.repo.Commit(ctx, from), To: to}, nil
}

func (a *app) namesRange(args []string) bool { return len(args) > 0 || a.flags.from != "" }

// pullCommits returns the commits at the ends of the pull request.
// It asks the forge only if the job's environment does not tell enough.
func (a *app) pullCommits(ctx context.Context, git *gitsrc.Repo, job *forge.Job) (prrange.Range, error) {
	r, err := prrange.Find(ctx, git, job.Pull)
	if errors.Is(err, prrange.ErrNoHead) && !a.flags.offline {
		var pull forge.Pull
		pull, err = a.askForPull(ctx, job)
		if err != nil {
			return r, err
		}
		r, err = prrange.Find(ctx, git, pull)
	}
	if err != nil {
		return r, text.Errorf("%w", err).
			Advise("Let the checkout reach its remote, or fetch both branches and name the range: moddiff comment BASE...HEAD")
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
