package audit

import (
	"context"
	"iter"
	"path"
	"slices"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/changelog"
	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// What counts as near an end of a range.
const (
	nearChanges  = 10  // of the files that a build list depends on, in each direction
	nearCommits  = 500 // in which to look for those
	nearReleases = 3   // on each side of FROM
)

// TrueFor looks for what notes are true of whose rows c shows to be wrong for rng: another scope, or
// other ends near those of rng. It returns zero if it finds nothing. What cannot be resolved is not found.
func (a *Auditor) TrueFor(ctx context.Context, notes *changelog.Notes, rng compare.Range, c *compare.Result) report.TrueFor {
	verdicts, err := a.Check(notes, c)
	if err != nil || !changelog.Present(verdicts) || changelog.TrueRows(verdicts) {
		return report.TrueFor{}
	}
	for _, scope := range []moddiff.Scope{moddiff.ScopeGoMod, moddiff.ScopeDirect, moddiff.ScopeAll} {
		guess := guess{from: rng.From, to: rng.To, scope: scope}
		if scope != c.Report.Scope && a.try(ctx, notes, guess).isTrue {
			return guess.trueFor()
		}
	}
	if !slices.ContainsFunc(verdicts, func(v changelog.Verdict) bool { return v.Written > 0 }) {
		return report.TrueFor{} // empty lists are true of any range in which nothing moved
	}
	return a.trueForOtherEnds(ctx, notes, rng, c)
}

// trueForOtherEnds tries each end alone. Only those whose versions the rows have are then tried in pairs.
func (a *Auditor) trueForOtherEnds(
	ctx context.Context, notes *changelog.Notes, rng compare.Range, c *compare.Result,
) report.TrueFor {
	scope := c.Report.Scope
	fromNames, toNames := a.nearEnds(ctx, rng, c)
	var fittingFrom, fittingTo []*compare.Source
	for from := range a.resolvable(ctx, fromNames) {
		guess := guess{from: from, to: rng.To, scope: scope}
		switch fit := a.try(ctx, notes, guess); {
		case fit.isTrue:
			return guess.trueFor()
		case fit.from:
			fittingFrom = append(fittingFrom, from)
		}
	}
	for to := range a.resolvable(ctx, toNames) {
		guess := guess{from: rng.From, to: to, scope: scope}
		switch fit := a.try(ctx, notes, guess); {
		case fit.isTrue:
			return guess.trueFor()
		case fit.to:
			fittingTo = append(fittingTo, to)
		}
	}
	for _, from := range fittingFrom {
		for _, to := range fittingTo {
			guess := guess{from: from, to: to, scope: scope}
			if a.try(ctx, notes, guess).isTrue {
				return guess.trueFor()
			}
		}
	}
	return report.TrueFor{}
}

// resolvable yields the source of each name that has one.
func (a *Auditor) resolvable(ctx context.Context, names []string) iter.Seq[*compare.Source] {
	return func(yield func(*compare.Source) bool) {
		for _, name := range names {
			if s, err := a.source(ctx, name); err == nil && !yield(s) {
				return
			}
		}
	}
}

// A guess is what the notes may have been written for.
type guess struct {
	from, to *compare.Source
	scope    moddiff.Scope
}

func (g guess) trueFor() report.TrueFor {
	return report.TrueFor{From: g.from.Name, To: g.to.Name, Scope: g.scope}
}

// A fit is how well the rows of the notes match a guess.
type fit struct {
	isTrue   bool
	from, to bool // the rows have the versions of that end
}

func (a *Auditor) try(ctx context.Context, notes *changelog.Notes, g guess) fit {
	opts := a.opts
	opts.Scope = g.scope
	c, err := a.engine.Compare(ctx, compare.Range{From: g.from, To: g.to}, opts)
	if err != nil || !c.Report.Complete() {
		return fit{}
	}
	verdicts, err := a.Check(notes, c)
	if err != nil || len(verdicts) == 0 {
		return fit{}
	}
	f := fit{isTrue: changelog.TrueRows(verdicts), from: true, to: true}
	for _, v := range verdicts {
		f.from = f.from && v.FitsFrom
		f.to = f.to && v.FitsTo
	}
	return f
}

// nearEnds returns the tags and commits that may stand in for each end of a range, the likeliest first.
func (a *Auditor) nearEnds(ctx context.Context, rng compare.Range, c *compare.Result) (from, to []string) {
	start, end := rng.From.Commit, rng.To.Commit
	if start == "" || end == "" || rng.From.Name != rng.Previous && rng.Previous != "" {
		return nil, nil // the working tree, or a published version
	}
	git, err := a.repo.Git(ctx)
	if err != nil {
		return nil, nil
	}
	h := history{git: git, files: listFiles(c)}
	releases, _ := git.Releases(ctx, rng.Dir)
	previous := slices.IndexFunc(releases, func(r gitsrc.Release) bool { return r.Tag == rng.Previous })
	release := slices.IndexFunc(releases, func(r gitsrc.Release) bool { return r.Tag == rng.Release })

	from = slices.Concat(
		otherStarts(releases, previous, release),
		h.changes(ctx, start, h.between(ctx, start, end)),
		h.changes(ctx, start, h.before(ctx, start)),
	)
	to = h.changes(ctx, end, h.before(ctx, end))
	next := "HEAD"
	if release >= 0 && release+1 < len(releases) {
		next = releases[release+1].Tag
	}
	if commit, err := git.Resolve(ctx, next); err == nil {
		to = append(to, h.changes(ctx, end, h.between(ctx, end, commit))...)
	}
	return from, to
}

// otherStarts returns the releases from which notes may count in place of the one at
// index previous: those around it, and the last ones before that at index release.
func otherStarts(releases []gitsrc.Release, previous, release int) []string {
	if previous < 0 || release <= previous {
		return nil
	}
	var tags []string
	for i := max(previous-nearReleases, 0); i < release; i++ {
		isNear := i <= previous+nearReleases || i >= release-nearReleases
		if isNear && i != previous {
			tags = append(tags, releases[i].Tag)
		}
	}
	return tags
}

// listFiles returns the files that decide the later build lists of c.
func listFiles(c *compare.Result) []string {
	var files []string
	for _, list := range c.Lists() {
		if list != nil {
			files = append(files, list.Files...)
		}
	}
	return slices.DeleteFunc(files, func(name string) bool { return path.Ext(name) == ".sum" })
}

// A history follows first parents, and tells commits apart by some files.
type history struct {
	git   *gitsrc.Repo
	files []string
}

func (h history) between(ctx context.Context, from, to string) (ids []string) {
	commits, _ := h.git.FirstParents(ctx, from, to)
	for _, c := range commits[:min(len(commits), nearCommits)] {
		ids = append(ids, c.ID)
	}
	return ids
}

func (h history) before(ctx context.Context, id string) (ids []string) {
	for len(ids) < nearCommits {
		c, err := h.git.Commit(ctx, id)
		if err != nil || len(c.Parents) == 0 {
			break
		}
		id = c.Parents[0]
		ids = append(ids, id)
	}
	return ids
}

// changes returns the first commits of a line that leads away from start in which the files differ from those before.
func (h history) changes(ctx context.Context, start string, line []string) (changed []string) {
	h.git.Prefetch(ctx, line, h.files)
	var last []string
	for _, id := range append([]string{start}, line...) {
		now := make([]string, len(h.files))
		for i, name := range h.files {
			now[i], _ = h.git.FileID(ctx, id, name) // an unreadable commit is only a candidate that will not match
		}
		if last != nil && !slices.Equal(now, last) {
			changed = append(changed, id)
		}
		if len(changed) == nearChanges {
			break
		}
		last = now
	}
	return changed
}
