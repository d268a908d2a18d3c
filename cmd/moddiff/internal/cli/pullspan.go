package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/forge"
	"github.com/moddiff/moddiff/cmd/moddiff/internal/prrange"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// pullSpan returns the range that the user gave, or else the pull request's,
// and the revision whose config judges it.
func (a *app) pullSpan(ctx context.Context, args []string, job *forge.Job) (s span, base *revision, err error) {
	if len(args) > 0 || a.flags.from != "" || job.Number == 0 {
		if s, err = a.span(ctx, args); err != nil {
			return span{}, nil, err
		}
		// The author chooses the merge base, and with it could choose an old config.
		if spec, _ := parseRange(args, a.flags.from, a.flags.to); spec.mergeBase && !s.to.tree.Published {
			base, err = a.revision(ctx, spec.from)
			return s, base, err
		}
		return s, s.from, nil
	}

	if err := a.openRepository(ctx); err != nil {
		return span{}, nil, err
	}
	r, err := a.pullRange(ctx, job)
	if err != nil {
		return span{}, nil, err
	}
	if r.Doubt != "" {
		a.console.warn(moddiff.Warning{Code: moddiff.WarnBase, Message: r.Doubt})
	}
	at := func(commit string) *revision { return a.commitRevision(ctx, text.Hash(commit), commit) }
	s = span{at(r.From), at(r.To)}
	if a.flags.to != "" {
		if s.to, err = a.revision(ctx, a.flags.to); err != nil {
			return span{}, nil, err
		}
		from, err := a.repo.MergeBase(ctx, r.Base, s.to.Commit)
		if err != nil {
			return span{}, nil, fmt.Errorf("cannot find where %s left the base branch: %w", s.to.Name, err)
		}
		s.from = at(from)
	}
	a.console.notef("comparing %s..%s", s.from.Name, s.to.Name)
	return s, at(r.Base), nil
}

// pullRange asks the forge only if the job's environment does not tell enough.
func (a *app) pullRange(ctx context.Context, job *forge.Job) (prrange.Range, error) {
	r, err := prrange.Find(ctx, a.repo, job.Pull)
	if errors.Is(err, prrange.ErrNoHead) && !a.flags.offline {
		var pull forge.Pull
		if pull, err = a.askForPull(ctx, job); err != nil {
			return r, err
		}
		r, err = prrange.Find(ctx, a.repo, pull)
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
