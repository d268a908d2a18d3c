package audit

import (
	"context"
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

// TrueFor looks for what notes are true of that c shows to be wrong for rng: another scope, or
// other ends near those of rng. It returns zero if it finds nothing. What cannot be resolved is not found.
func (a *Auditor) TrueFor(ctx context.Context, notes *changelog.Notes, rng compare.Range, c *compare.Result) report.TrueFor {
	verdicts, err := a.Check(notes, c)
	if err != nil || !changelog.Present(verdicts) {
		return report.TrueFor{}
	}
	try := func(from, to *compare.Source, scope moddiff.Scope) []changelog.Verdict {
		opts := a.opts
		opts.Scope = scope
		other, err := a.engine.Compare(ctx, compare.Range{From: from, To: to}, opts)
		if err != nil || !other.Report.Complete() {
			return nil
		}
		verdicts, _ := a.Check(notes, other)
		return verdicts
	}
	isTrue := func(verdicts []changelog.Verdict) bool { return len(verdicts) > 0 && changelog.True(verdicts) }
	for _, scope := range []moddiff.Scope{moddiff.ScopeGoMod, moddiff.ScopeDirect, moddiff.ScopeAll} {
		if scope != c.Report.Scope && isTrue(try(rng.From, rng.To, scope)) {
			return report.TrueFor{From: rng.From.Name, To: rng.To.Name, Scope: scope}
		}
	}
	if !slices.ContainsFunc(verdicts, func(v changelog.Verdict) bool { return v.Written > 0 }) {
		return report.TrueFor{} // empty lists are true of any range in which nothing moved
	}

	// Each end is tried alone. Only those whose versions the rows have are then tried in pairs.
	scope := c.Report.Scope
	fromNames, toNames := a.nearEnds(ctx, rng, c)
	var fitting [2][]*compare.Source
	for side, names := range [][]string{fromNames, toNames} {
		for _, name := range names {
			s, err := a.source(ctx, name)
			if err != nil {
				continue
			}
			ends := []*compare.Source{rng.From, rng.To}
			ends[side] = s
			verdicts := try(ends[0], ends[1], scope)
			if isTrue(verdicts) {
				return report.TrueFor{From: ends[0].Name, To: ends[1].Name, Scope: scope}
			}
			if len(verdicts) > 0 && !slices.ContainsFunc(verdicts, func(v changelog.Verdict) bool { return ![]bool{v.FitsFrom, v.FitsTo}[side] }) {
				fitting[side] = append(fitting[side], s)
			}
		}
	}
	for _, from := range fitting[0] {
		for _, to := range fitting[1] {
			if isTrue(try(from, to, scope)) {
				return report.TrueFor{From: from.Name, To: to.Name, Scope: scope}
			}
		}
	}
	return report.TrueFor{}
}

// nearEnds returns the tags and commits that may stand in for each end of a range, the likeliest first.
func (a *Auditor) nearEnds(ctx context.Context, rng compare.Range, c *compare.Result) (from, to []string) {
	if rng.From.Commit == "" || rng.To.Commit == "" || rng.From.Name != rng.Previous && rng.Previous != "" {
		return nil, nil // the working tree, or a published version
	}
	git, err := a.repo.Git(ctx)
	if err != nil {
		return nil, nil
	}
	h := history{git: git}
	for _, list := range c.Lists() {
		if list != nil {
			h.files = append(h.files, slices.DeleteFunc(slices.Clone(list.Files), func(name string) bool { return path.Ext(name) == ".sum" })...)
		}
	}
	releases, _ := git.Releases(ctx, rng.Dir)
	index := func(tag string) int {
		return slices.IndexFunc(releases, func(r gitsrc.Release) bool { return r.Tag == tag })
	}
	if at, end := index(rng.Previous), index(rng.Release); at >= 0 && end > at {
		// The notes may count from a release before FROM, from one after it, or from the last before TO.
		for i := max(at-nearReleases, 0); i < end; i++ {
			if i != at && (i <= at+nearReleases || i >= end-nearReleases) {
				from = append(from, releases[i].Tag)
			}
		}
	}
	from = slices.Concat(from, h.changes(ctx, rng.From.Commit, h.between(ctx, rng.From.Commit, rng.To.Commit)), h.changes(ctx, rng.From.Commit, h.before(ctx, rng.From.Commit)))

	to = h.changes(ctx, rng.To.Commit, h.before(ctx, rng.To.Commit))
	next := "HEAD"
	if end := index(rng.Release); end >= 0 && end+1 < len(releases) {
		next = releases[end+1].Tag
	}
	if commit, err := git.Resolve(ctx, next); err == nil {
		to = append(to, h.changes(ctx, rng.To.Commit, h.between(ctx, rng.To.Commit, commit))...)
	}
	return from, to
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
			if changed = append(changed, id); len(changed) == nearChanges {
				break
			}
		}
		last = now
	}
	return changed
}
