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
//
// It is meant to be cheap enough for every run. So of a working tree's uncommitted edits it sees those to the go.mod and
// vendor/modules.txt of HEAD's modules. And it does not fetch the directories of a repository at a URL
// for a result that has rows and no checklist, which nobody takes for an all-clear.
func (r *Result) OtherModules(ctx context.Context) ([]string, error) {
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
	dirs, err := to.history().movedSince(ctx, from.end(), q)
	for i, dir := range dirs {
		dirs[i] = to.layout().asOption(dir)
	}
	return dirs, err
}

// warnOfOtherModules names the modules that moved and were not compared. The warning is
// part of the report, since JSON or a checklist that is passed on has no stderr.
func (e *Engine) warnOfOtherModules(ctx context.Context, r *Result) error {
	dirs, err := r.OtherModules(ctx)
	w := moddiff.Warning{Code: moddiff.WarnOtherModules}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		w.What = span.Format("cannot tell whether other modules moved too: %s", span.Foreign(err.Error()))
	case len(dirs) == 0:
		return nil
	default:
		w.What = describeOtherModules(dirs)
		w.Advice = e.advice(Doubt{Code: w.Code, Modules: dirs})
	}
	r.Report.Warnings = append(r.Report.Warnings, w)
	return nil
}

func describeOtherModules(dirs []string) span.Text {
	if len(dirs) == 1 {
		return span.Format("the module in %s has changes that are not compared", span.File(dirs[0]))
	}
	const mostNamed = 10
	names := make([]span.Text, len(dirs))
	for i, dir := range dirs {
		names[i] = span.File(dir)
	}
	return span.Format("the modules in %s have changes that are not compared", span.Some(mostNamed, names...))
}
