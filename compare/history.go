package compare

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/report"
)

// A History compares each of several releases with its previous one.
type History struct {
	Releases       []report.Release        // newest first
	PullRequestURL func(number int) string // as in [Result]
}

// Differs is [Result.Differs] for any of the releases.
func (h *History) Differs() bool {
	return slices.ContainsFunc(h.Releases, func(r report.Release) bool {
		return r.Report != nil && slices.ContainsFunc(r.Report.Modules, driftDiffers)
	})
}

// History compares the releases whose tag or version matches a shell glob.
// Under [Options.AllowIncomplete], one that fails gets a report with a Failure.
func (r *Repository) History(ctx context.Context, pattern string, opts Options) (*History, error) {
	releases, dir, err := r.releases(ctx, pattern, opts)
	if err != nil {
		return nil, err
	}
	entries, err := inOrder(ctx, releases, func(ctx context.Context, release gitsrc.Release) (historyEntry, error) {
		return r.historyEntry(ctx, release.Tag, dir, opts)
	})
	if err != nil {
		return nil, err
	}
	if err := matchedNowhere(entries); err != nil {
		return nil, err
	}
	h := new(History)
	for _, e := range entries {
		h.Releases = append(h.Releases, e.Release)
		if e.pullRequestURL != nil {
			h.PullRequestURL = e.pullRequestURL
		}
	}
	return h, nil
}

// matchedNowhere returns the error of a package pattern, if no release has a report.
func matchedNowhere(entries []historyEntry) error {
	var first error
	for _, e := range entries {
		if e.Report != nil {
			return nil
		}
		first = cmp.Or(first, e.unmatched)
	}
	return first
}

type historyEntry struct {
	report.Release
	pullRequestURL func(number int) string
	unmatched      error // a package may be newer than a release, so that is an error only if it holds for all
}

func (r *Repository) historyEntry(ctx context.Context, tag, dir string, opts Options) (historyEntry, error) {
	defer r.tags.Forget(tag) // with its build lists: the newer releases, which need them too, came first
	attempt := releaseComparison{to: report.Revision{Name: tag}}
	result, err := attempt.run(ctx, r, dir, opts)
	entry := historyEntry{Release: report.Release{Tag: tag, Date: attempt.date}}
	switch {
	case err == nil:
		entry.Report = result.Report
		entry.pullRequestURL = result.PullRequestURL
		if !slices.ContainsFunc(result.modules, func(m comparedModule) bool { return m.to.list != nil }) {
			entry.Note = "no go.mod"
		}
	case errors.Is(err, gitsrc.ErrNoRelease):
		entry.Note = "no previous release"
	case errors.As(err, new(*NoModuleError)):
		entry.Note = "no go.mod"
	case errors.Is(err, ErrPattern):
		entry.Note = "no package that matches"
		entry.unmatched = err
	case errors.Is(err, ErrPlatform):
		return entry, err
	case opts.AllowIncomplete && ctx.Err() == nil && !isTampered(err) && !errors.Is(err, ErrVulnDB): // that is no release's fault
		entry.Report = &report.Report{Scope: opts.scope(), From: attempt.from, To: attempt.to, Failure: err}
	default:
		return entry, text.Errorf("release %s: %w", tag, err)
	}
	return entry, nil
}

// A releaseComparison holds what is known of a release so far, for the report of a failure.
type releaseComparison struct {
	from, to report.Revision
	date     time.Time
}

// run compares the release that c.to names with its previous one.
func (c *releaseComparison) run(ctx context.Context, r *Repository, dir string, opts Options) (*Result, error) {
	tag := c.to.Name
	to, err := r.tag(ctx, tag)
	if err != nil {
		return nil, err
	}
	c.to = to.Revision
	commit, err := r.git.Commit(ctx, to.Commit)
	if err != nil {
		return nil, err
	}
	c.date = commit.Time
	previous, err := r.git.PreviousRelease(ctx, gitsrc.ReleaseQuery{Dir: dir, Commit: to.Commit, Name: tag})
	if err != nil {
		return nil, err
	}
	c.from.Name = previous.Tag
	from, err := r.tag(ctx, previous.Tag)
	if err != nil {
		return nil, err
	}
	c.from = from.Revision
	result, err := r.engine.compareChosen(ctx, Range{From: from, To: to, Release: tag, Dir: dir}, opts)
	if err != nil {
		return nil, err
	}
	result.markIfIdentical()
	return result, nil
}
