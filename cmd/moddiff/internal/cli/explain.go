package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/blame"
	"github.com/moddiff/moddiff/cmd/moddiff/internal/layout"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// explain gives each row its cause, and the commits that moved it.
func (a *app) explain(ctx context.Context, c *comparison) error {
	for _, m := range c.modules {
		if err := moddiff.Explain(m.drift, m.from, m.to); err != nil {
			return err
		}
	}
	if c.to.tree.Published || a.skipCommits {
		return nil
	}
	head, err := a.head(ctx, c.to)
	if err != nil {
		return err
	}
	history, err := blame.Open(ctx, a.repo, blame.End{Name: c.from.Name, Commit: c.from.Commit}, blame.End{Name: c.to.Name, Commit: head})
	if err != nil {
		return fmt.Errorf("cannot find the commits from %s to %s: %w", c.from.Name, c.to.Name, err)
	}
	c.report.Warnings = append(c.report.Warnings, history.Warnings...)
	c.pullRequestURL = history.PullRequestURL(a.repo.RemoteURL())
	for _, m := range c.modules {
		listAt := func(ctx context.Context, commit string) (*moddiff.BuildList, error) {
			return a.listAt(ctx, c, m, commit)
		}
		if err := history.Attribute(ctx, blame.Module{Drift: m.drift, From: m.from, To: m.to, ListAt: listAt}); err != nil {
			return fmt.Errorf("cannot tell which commits moved the rows: %w", err)
		}
	}
	return nil
}

// listAt resolves a module at a commit within the range, wherever it then was.
func (a *app) listAt(ctx context.Context, c *comparison, m comparedModule, commit string) (*moddiff.BuildList, error) {
	switch commit {
	case c.from.Commit:
		return m.from, nil
	case c.to.Commit:
		return m.to, nil
	}
	rev := a.commitRevision(ctx, text.Hash(commit), commit)
	opts := moddiff.Options{Store: listStore{a}, AllowIncomplete: a.flags.allowIncomplete}
	for _, place := range []layout.Place{m.To, m.From} {
		if list, err := a.resolve(ctx, listKey{rev, place}, opts); list != nil || err != nil {
			return list, err
		}
	}
	if m.from == nil || m.to == nil || m.To.Workspace {
		return nil, nil
	}
	found, err := layout.Below(rev.tree.FS, ".")
	i := slices.IndexFunc(found, func(f layout.Module) bool { return f.Path == m.to.Path })
	if i < 0 {
		return nil, err
	}
	return a.resolve(ctx, listKey{rev, layout.Place{Dir: found[i].Dir}}, opts)
}
