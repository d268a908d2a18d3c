package cli

import (
	"context"
	"fmt"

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
		err := history.Attribute(ctx, m.drift, []*moddiff.BuildList{m.from, m.to}, func(ctx context.Context, commit string) (*moddiff.BuildList, error) {
			return a.listAt(ctx, commit, m.Pair)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// listAt resolves a module at a commit within the range, in either of its places.
func (a *app) listAt(ctx context.Context, commit string, pair layout.Pair) (*moddiff.BuildList, error) {
	rev := a.commitRevision(ctx, text.Hash(commit), commit)
	opts := moddiff.Options{Store: a.store(), AllowIncomplete: a.flags.allowIncomplete}
	list, err := a.resolve(ctx, listKey{rev, pair.To}, opts)
	if list == nil && err == nil && pair.From != pair.To {
		return a.resolve(ctx, listKey{rev, pair.From}, opts)
	}
	return list, err
}
