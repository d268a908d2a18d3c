package compare

import (
	"context"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// OtherModules returns the project's modules whose go.mod or vendor directory changed in the result's range,
// and which the result leaves out although the options chose none. They are directories, as [Options.Modules] takes them.
// For an inspection or a checklist, it also counts a changed go.work, and an edit of a dependency that is a directory.
//
// It is meant to be cheap enough for every run. So of a working tree's uncommitted edits it sees those to the go.mod and
// vendor/modules.txt of HEAD's modules. And it does not fetch the directories of a repository at a URL
// for a result that has rows and no checklist, which nobody takes for an all-clear.
func (r *Result) OtherModules(ctx context.Context) ([]string, error) {
	dirs, err := r.otherModules(ctx)
	return r.asOptions(dirs), err
}

func (r *Result) asOptions(dirs []string) (options []string) {
	for _, dir := range dirs {
		options = append(options, r.rng.To.layout().asOption(dir))
	}
	return options
}

// otherModules is [Result.OtherModules] with directories from the root of the repository.
func (r *Result) otherModules(ctx context.Context) ([]string, error) {
	from, to := r.rng.From, r.rng.To
	repo := sharedRepository(from, to)
	if len(r.opts.Modules) > 0 || r.opts.Touched || repo == nil {
		return nil, nil
	}
	hasRows := slices.ContainsFunc(r.modules, func(m comparedModule) bool { return len(m.drift.Rows()) > 0 })
	if hasRows && r.opts.Check == nil && gitsrc.IsURL(repo.location) {
		return nil, nil
	}
	var pairs []modfind.Pair
	for _, m := range r.modules {
		pairs = append(pairs, m.Pair)
	}
	q := modfind.Query{Edits: modfind.GoMod | modfind.Vendor, Except: coveredDirs(from, to, pairs)}
	judgesBuild := r.opts.Inspect || r.opts.Check != nil
	if !judgesBuild || from.unedited == to.unedited {
		return to.history().movedSince(ctx, from.end(), q)
	}
	q.Edits |= modfind.GoWork
	dirs, err := to.history().movedSince(ctx, from.end(), q)
	if err != nil {
		return nil, err
	}
	// A module that uses a copy only at TO has another go.mod or go.work.
	users, err := repo.touched(modfind.End{}, from.end(), modfind.Query{UsersOfCopies: true, Except: q.Except})
	if err != nil {
		return nil, err
	}
	for _, dir := range users {
		if slices.Contains(dirs, dir) {
			continue
		}
		edited, err := r.engine.hasEditedCopy(ctx, r.rng, dir)
		if err != nil {
			return nil, err
		}
		if edited {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return dirs, nil
}

// warnOfOtherModules names the modules that moved and were not compared. The warning is
// part of the report, since JSON or a checklist that is passed on has no stderr.
func (e *Engine) warnOfOtherModules(ctx context.Context, r *Result) error {
	dirs, err := r.otherModules(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		r.Report.Warnings = append(r.Report.Warnings, moddiff.Warning{
			Code: moddiff.WarnOtherModules,
			What: span.Format("cannot tell whether other modules moved too: %s", span.Foreign(err.Error())),
		})
		return nil
	}
	warn := func(dirs []string, how span.Text) {
		if len(dirs) == 0 {
			return
		}
		options := r.asOptions(dirs)
		r.Report.Warnings = append(r.Report.Warnings, moddiff.Warning{
			Code:   moddiff.WarnOtherModules,
			What:   span.Format("%s changes that are %s", modulesHave(options), how),
			Advice: e.advice(Doubt{Code: moddiff.WarnOtherModules, Modules: options}),
		})
	}
	members, others := r.splitMembers(dirs)
	warn(others, span.Words("not compared"))
	warn(members, span.Words("judged only for what go.work then selects"))
	return nil
}

// splitMembers tells the members of the workspaces that the result judges from other modules.
func (r *Result) splitMembers(dirs []string) (members, others []string) {
	var judged []string
	for _, m := range r.modules {
		for _, w := range []*side{m.from.workspace, m.to.workspace} {
			if w != nil && len(dirs) > 0 {
				judged = append(judged, modfind.Members(w.source.tree.FS, w.place.Dir)...)
			}
		}
	}
	for _, dir := range dirs {
		if slices.Contains(judged, dir) {
			members = append(members, dir)
		} else {
			others = append(others, dir)
		}
	}
	return members, others
}

// modulesHave returns "the module in DIR has", or the same of several.
func modulesHave(dirs []string) span.Text {
	if len(dirs) == 1 {
		return span.Format("the module in %s has", span.File(dirs[0]))
	}
	const mostNamed = 10
	names := make([]span.Text, len(dirs))
	for i, dir := range dirs {
		names[i] = span.File(dir)
	}
	return span.Format("the modules in %s have", span.Some(mostNamed, names...))
}
