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
// For an inspection or a checklist, it also counts a changed go.sum or go.work, and an edit of a dependency that is a directory.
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
	q.Edits |= modfind.GoWork | modfind.GoSum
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
	warn := func(dirs []string, what span.Text) {
		if len(dirs) == 0 {
			return
		}
		options := r.asOptions(dirs)
		r.Report.Warnings = append(r.Report.Warnings, moddiff.Warning{
			Code:   moddiff.WarnOtherModules,
			What:   span.Join(" ", modulesHave(options), what),
			Advice: e.advice(Doubt{Code: moddiff.WarnOtherModules, Modules: options}),
		})
	}
	members := r.membersOf(func(comparedModule) bool { return len(dirs) > 0 })
	isMember := func(dir string) bool { return slices.Contains(members, dir) }
	isNoMember := func(dir string) bool { return !isMember(dir) }
	changedMembers := slices.DeleteFunc(slices.Clone(dirs), isNoMember)
	warn(slices.DeleteFunc(slices.Clone(dirs), isMember), span.Words("changes that are not compared"))
	warn(changedMembers, span.Words("changes that are judged only for what go.work then selects"))
	warn(r.uninspectedMembers(dirs), span.Words("the same go.work, and may build other code too"))
	return nil
}

// membersOf returns the members, on either side, of the workspaces that govern the modules which count.
func (r *Result) membersOf(counts func(comparedModule) bool) (members []string) {
	for _, m := range r.modules {
		for _, w := range []*side{m.from.workspace, m.to.workspace} {
			if w != nil && counts(m) {
				members = sortedUnion(members, modfind.Members(w.source.tree.FS, w.place.Dir))
			}
		}
	}
	return members
}

// uninspectedMembers returns the other members of an inspected module's workspace if that
// selects other versions than before, less those that are named already.
func (r *Result) uninspectedMembers(named []string) []string {
	if !r.opts.Inspect || len(r.opts.Modules) > 0 || r.opts.Touched {
		return nil
	}
	selectsOthers := func(m comparedModule) bool {
		from := m.from.asBuilt().resolved
		to := m.to.asBuilt().resolved
		return from != nil && to != nil && from.String() != to.String()
	}
	return slices.DeleteFunc(r.membersOf(selectsOthers), func(dir string) bool {
		isInspected := func(m comparedModule) bool { return m.From.Dir == dir || m.To.Dir == dir }
		return slices.Contains(named, dir) || slices.ContainsFunc(r.modules, isInspected)
	})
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
