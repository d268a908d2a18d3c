package compare

import (
	"context"
	"errors"
	"slices"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/phrase"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// A resolution is the build lists of one revision, or why there are none.
type resolution struct {
	report.Revision
	source   *Source // nil if it cannot be opened
	sides    []side
	lists    []*moddiff.BuildList // of the sides
	err      error
	noModule bool // err is a *NoModuleError
}

// failure says in one line why something is unknown about the revision, or is "".
func (r resolution) failure() string { return describeFailure(r.cause()) }

// cause returns the resolution's error, or else the first go.mod that it lacks, or nil.
func (r resolution) cause() error {
	if r.err != nil {
		return r.err
	}
	for _, l := range r.lists {
		if len(l.Missing) > 0 {
			return l.Missing[0]
		}
	}
	return nil
}

func describeFailure(err error) string {
	if err == nil {
		return ""
	}
	if none, ok := errors.AsType[*NoModuleError](err); ok {
		return "it has no " + none.what
	}
	return text.Summary(err)
}

// warnings returns one for the failure, and one for each list that lacks code.
func (r resolution) warnings() (all []moddiff.Warning) {
	if why := r.failure(); why != "" && !r.noModule {
		all = append(all, moddiff.Warning{Code: moddiff.WarnIncomplete, Failure: why})
	}
	for _, l := range r.lists {
		if missing := missingCode(l); len(missing) > 0 {
			all = append(all, moddiff.Warning{Code: moddiff.WarnIncomplete, Failure: missing[0].Err.Error()})
		}
	}
	return all
}

// A sidesFunc returns the modules of a source that the options choose.
type sidesFunc func(context.Context, *Source, Options) ([]side, error)

// resolveTargets resolves all at once. It fails if none has a go.mod or, unless
// the options allow it, if one that has cannot be resolved.
func (r *Repository) resolveTargets(ctx context.Context, targets []target, sides sidesFunc, opts Options) ([]resolution, error) {
	all, err := inOrder(ctx, targets, func(ctx context.Context, t target) (resolution, error) {
		at := r.resolveTarget(ctx, t, sides, opts)
		switch {
		case at.err == nil, at.noModule, opts.AllowIncomplete && ctx.Err() == nil && !isTampered(at.err):
			return at, nil
		case t.version != "":
			return at, text.Errorf("release %s: %w", t.name, at.err)
		case t.ref != "":
			return at, text.Errorf("branch %s: %w", t.name, at.err)
		}
		return at, at.err
	})
	if err != nil {
		return nil, err
	}
	hasModule := func(at resolution) bool { return !at.noModule }
	if !slices.ContainsFunc(all, hasModule) {
		return nil, all[0].err
	}
	return all, nil
}

func (r *Repository) resolveTarget(ctx context.Context, t target, sides sidesFunc, opts Options) resolution {
	s, err := t.open(ctx, r)
	if err != nil {
		return resolution{Revision: report.Revision{Name: t.name}, err: err}
	}
	at := resolution{Revision: s.Revision, source: s}
	found, err := sides(ctx, s, opts)
	if none, ok := errors.AsType[*NoModuleError](err); ok {
		at.err, at.noModule = none, true
		return at
	}
	if err != nil {
		at.err = err
		return at
	}
	at.sides = found
	for _, s := range found {
		at.lists = append(at.lists, s.list)
	}
	return at
}

// neverRequired keeps a mistyped path from passing for good news.
func neverRequired(places span.Text, path string, resolved []resolution) moddiff.Warning {
	var paths []string
	for _, at := range resolved {
		for _, l := range at.lists {
			for _, m := range l.Modules {
				paths = append(paths, m.Path)
			}
		}
	}
	slices.Sort(paths)
	w := moddiff.Warning{
		Code:   moddiff.WarnAbsent,
		Module: path,
		What:   span.Format("none of these %s has the module %s", places, span.Path(path)),
	}
	if near := text.Nearest(path, slices.Compact(paths), 3); len(near) > 0 {
		w.Advice = span.Format("the nearest are %s", phrase.Identifiers(near))
	}
	return w
}
