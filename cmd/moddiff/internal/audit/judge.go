package audit

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/changelog"
	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/report"
)

// judge gives a claim its verdict. Its error is one that no release could be judged with.
func (a *Auditor) judge(ctx context.Context, c *claim, r *releases) error {
	rng, result, err := a.compareClaim(ctx, c, r)
	switch {
	case errors.Is(err, gitsrc.ErrNoRelease):
		c.skip(lacksPrevious, "no previous release")
	case errors.As(err, new(*compare.NoModuleError)):
		c.skip(lacksModule, "no go.mod")
	case errors.Is(err, compare.ErrPlatform):
		return err
	case err != nil:
		c.skipForError(unresolved, err)
	case !result.Report.Complete():
		c.skip(unresolved, "the build lists are incomplete")
	default:
		at := changelog.Range{Release: rng.Release, Previous: rng.Previous, Dir: r.dir, Tags: r.tags}
		a.judgeNotes(ctx, c, c.file.Notes(c.release, at), rng, result)
	}
	return nil
}

func (a *Auditor) judgeNotes(ctx context.Context, c *claim, notes *changelog.Notes, rng compare.Range, rows *compare.Result) {
	// Rows can be shown wrong even if the other parts cannot be worked out.
	result, extrasErr := a.WithExtras(ctx, notes, rng, rows)
	if extrasErr != nil {
		result = rows
	}
	verdicts, err := a.Check(notes, result)
	if err != nil {
		c.skipForError(inDoubt, err)
		return
	}
	var lacking []string // the modules without a section
	for _, v := range verdicts {
		if v.Line > 0 {
			c.covered = append(c.covered, v.Line)
		} else {
			lacking = append(lacking, v.Module)
		}
	}
	if len(c.covered) == 0 {
		c.skip(lacksSection, noSection)
		c.result.From = ""
		return
	}
	c.result.Line = slices.Min(c.covered)
	switch {
	case changelog.True(verdicts) && extrasErr != nil:
		c.skipForError(unresolved, extrasErr)
	case changelog.True(verdicts):
		c.result.Verdict = report.VerdictRight
	case c.noTag != "":
		c.skip(lacksTag, "no tag for "+c.noTag+", from which the notes count")
		c.result.From = ""
	default:
		c.result.Verdict = report.VerdictWrong
		c.result.Differences = differences(verdicts)
		c.result.TrueFor = a.TrueFor(ctx, notes, rng, rows)
		if len(lacking) > 0 {
			c.result.Reason = noSection + " for " + strings.Join(lacking, ", ")
		}
	}
}

func (a *Auditor) compareClaim(ctx context.Context, c *claim, r *releases) (compare.Range, *compare.Result, error) {
	rng := compare.Range{Release: c.result.Release, Previous: r.tag(c.since), Dir: r.dir}
	var err error
	rng.To, err = a.source(ctx, rng.Release)
	if err != nil {
		return rng, nil, err
	}
	if rng.Previous == "" {
		previous, err := r.git.PreviousRelease(ctx, gitsrc.ReleaseQuery{Dir: r.dir, Commit: rng.To.Commit, Name: rng.Release})
		if err != nil {
			return rng, nil, err
		}
		rng.Previous = previous.Tag
	}
	c.result.From = rng.Previous
	rng.From, err = a.source(ctx, rng.Previous)
	if err != nil {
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

func differences(verdicts []changelog.Verdict) []report.Difference {
	var all []report.Difference
	addRows := func(kind string, rows []changelog.Difference) {
		for _, d := range rows {
			all = append(all, report.Difference{
				Kind:    kind,
				Line:    d.Line,
				Path:    d.Path,
				Written: entryText(d.Written),
				Want:    entryText(d.Due),
			})
		}
	}
	for _, v := range verdicts {
		addRows("missing", v.Missing)
		addRows("extra", v.Extra)
		addRows("wrong", v.Wrong)
		for _, s := range v.MissingStatements {
			all = append(all, report.Difference{Kind: "missing", Line: s.Line, Path: s.Module, Want: s.Part + ": " + s.Text})
		}
		for _, s := range v.ExtraStatements {
			all = append(all, report.Difference{Kind: "extra", Line: s.Line, Path: s.Module, Written: s.Part + ": " + s.Text})
		}
	}
	return all
}

func entryText(e changelog.Entry) string {
	if e.List == "" {
		return e.Versions
	}
	return e.List + ": " + e.Versions
}
