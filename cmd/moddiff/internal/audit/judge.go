package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/changelog"
	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/report"
)

const (
	noSection = "no section"
	noModule  = "no go.mod"
)

// judge gives a claim its verdict. Its error is one that no release could be judged with.
func (a *Auditor) judge(ctx context.Context, c *claim, r *releases) error {
	rng, result, err := a.compareClaim(ctx, c, r)
	switch {
	case errors.Is(err, gitsrc.ErrNoRelease):
		c.result.Reason = "no previous release"
	case errors.As(err, new(*compare.NoModuleError)):
		c.result.Reason = noModule
	case errors.Is(err, compare.ErrPlatform):
		return err
	case err != nil:
		c.result.Reason, c.failed = err.Error(), true
	case !result.Report.Complete():
		c.result.Reason, c.failed = "the build lists are incomplete", true
	}
	if c.result.Reason != "" {
		return nil
	}
	notes := c.file.Notes(c.release, changelog.Range{Release: rng.Release, Previous: rng.Previous, Dir: r.dir, Tags: r.tags})
	verdicts, err := a.Check(notes, result)
	if err != nil {
		c.result.Reason = err.Error()
		return nil //nolint:nilerr // doubt about one section is its verdict
	}
	var lacking []string
	for _, v := range verdicts {
		if v.Line > 0 && !v.Prose {
			c.covered = append(c.covered, v.Line)
		} else {
			lacking = append(lacking, v.Module)
		}
		c.result.Differences = append(c.result.Differences, differences(v)...)
	}
	switch {
	case len(c.covered) == 0:
		c.result.Reason, c.result.From, c.result.Differences = noSection, "", nil
	case changelog.True(verdicts):
		c.result.Verdict, c.result.Line = report.VerdictRight, slices.Min(c.covered)
	case c.noTag != "":
		c.result.Reason, c.result.Line = "no tag for "+c.noTag+", from which the notes count", slices.Min(c.covered)
		c.result.From, c.result.Differences = "", nil
	default:
		c.result.Verdict, c.result.Line, c.result.TrueFor = report.VerdictWrong, slices.Min(c.covered), a.TrueFor(ctx, notes, rng, result)
		if len(lacking) > 0 {
			c.result.Reason = noSection + " for " + strings.Join(lacking, ", ")
		}
	}
	return nil
}

func (a *Auditor) compareClaim(ctx context.Context, c *claim, r *releases) (rng compare.Range, _ *compare.Result, err error) {
	rng = compare.Range{Release: c.result.Release, Dir: r.dir}
	if rng.To, err = a.source(ctx, rng.Release); err != nil {
		return rng, nil, err
	}
	if rng.Previous = r.tag(c.since); rng.Previous == "" {
		previous, err := r.git.PreviousRelease(ctx, gitsrc.ReleaseQuery{Dir: r.dir, Commit: rng.To.Commit, Name: rng.Release})
		if err != nil {
			return rng, nil, err
		}
		rng.Previous = previous.Tag
	}
	c.result.From = rng.Previous
	if rng.From, err = a.source(ctx, rng.Previous); err != nil {
		return rng, nil, err
	}
	result, err := a.engine.Compare(ctx, rng, a.opts)
	return rng, result, err
}

// source returns the one source of a tag or a full hash.
func (a *Auditor) source(ctx context.Context, name string) (*compare.Source, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.sources[name] == nil {
		s, err := a.repo.Source(ctx, name)
		if err != nil {
			return nil, err
		}
		a.sources[name] = s
	}
	return a.sources[name], nil
}

func differences(v changelog.Verdict) (all []report.Difference) {
	entry := func(e changelog.Entry) string {
		if e.List == "" {
			return e.Versions
		}
		return fmt.Sprintf("%s: %s", e.List, e.Versions)
	}
	for i, some := range [][]changelog.Difference{v.Missing, v.Extra, v.Wrong} {
		for _, d := range some {
			all = append(all, report.Difference{Kind: []string{"missing", "extra", "wrong"}[i], Line: d.Line, Path: d.Path, Written: entry(d.Written), Want: entry(d.Due)})
		}
	}
	return all
}
