package compare

import (
	"context"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/blame"
	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// explain gives each row its cause, and the commits that moved it.
func (e *Engine) explain(ctx context.Context, r *Result) error {
	for _, m := range r.modules {
		if err := moddiff.Explain(m.drift, m.from.resolved, m.to.resolved); err != nil {
			return err
		}
	}
	if !r.opts.Commits {
		return nil
	}
	return e.addCommits(ctx, r)
}

// addCommits finds the commits that moved each row, if the range starts at a commit and stays in its repository.
func (e *Engine) addCommits(ctx context.Context, r *Result) error {
	from, to := r.rng.From, r.rng.To
	repo := sharedRepository(from, to)
	if repo == nil || from.Commit == "" {
		return nil
	}
	head, err := to.history().lastCause(ctx)
	if err != nil || head == "" {
		return err
	}
	older := blame.End{Name: from.Name, Commit: from.Commit}
	newer := blame.End{Name: to.Name, Commit: head}
	history, err := blame.Open(ctx, repo.git, older, newer)
	if err != nil {
		return text.Errorf("cannot find the commits from %s to %s: %w", from.Name, to.Name, err)
	}
	r.Report.Warnings = append(r.Report.Warnings, history.Warnings...)
	r.PullRequestURL = history.PullRequestURL(repo.git.RemoteURL())
	for _, m := range r.modules {
		listAt := func(ctx context.Context, commit string) (*moddiff.BuildList, error) {
			return e.listAt(ctx, r, m, commit)
		}
		subject := blame.Module{
			Drift:  m.drift,
			From:   m.from.resolved,
			To:     m.to.resolved,
			ListAt: listAt,
			Lines:  isGoLine(r.opts.Why),
		}
		if err := history.Attribute(ctx, subject); err != nil {
			return text.Errorf("cannot tell which commits moved the rows: %w", err)
		}
	}
	return nil
}

// listAt resolves a module at a commit within the range, wherever it then was.
func (e *Engine) listAt(ctx context.Context, r *Result, m comparedModule, commit string) (*moddiff.BuildList, error) {
	switch commit {
	case r.rng.From.Commit:
		return m.from.resolved, nil
	case r.rng.To.Commit:
		return m.to.resolved, nil
	}
	s := r.rng.To.repository().Commit(ctx, commit)
	opts := Options{Scope: r.opts.Scope, AllowIncomplete: r.opts.AllowIncomplete}
	for _, place := range []modfind.Place{m.To, m.From} {
		if list, err := e.buildList(ctx, s, place, opts); list != nil || err != nil {
			return list, err
		}
	}
	if m.from.list == nil || m.to.list == nil || m.To.Workspace {
		return nil, nil
	}
	found, err := modfind.Below(s.tree.FS, ".")
	i := slices.IndexFunc(found, func(f modfind.Module) bool { return f.Path == m.to.list.Path })
	if i < 0 {
		return nil, err
	}
	return e.buildList(ctx, s, modfind.Place{Dir: found[i].Dir}, opts)
}
