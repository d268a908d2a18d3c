package compare

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// A resolution is the build lists of one revision, or why there are none.
type resolution struct {
	report.Revision
	lists    []*moddiff.BuildList
	err      error
	noModule bool // err is a *NoModuleError
}

// failure says in one line why something is unknown about the revision, or is "".
func (r resolution) failure() string {
	err := r.err
	for _, l := range r.lists {
		if err == nil && len(l.Missing) > 0 {
			err = l.Missing[0]
		}
	}
	if err == nil {
		return ""
	}
	if none, ok := errors.AsType[*NoModuleError](err); ok {
		return "it has no " + none.what
	}
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

// warnings returns one for the failure, and one for each list that lacks code.
func (r resolution) warnings() (all []moddiff.Warning) {
	if why := r.failure(); why != "" && !r.noModule {
		all = append(all, moddiff.Warning{Code: moddiff.WarnIncomplete, Message: why})
	}
	for _, l := range r.lists {
		if missing := missingCode(l); len(missing) > 0 {
			all = append(all, moddiff.Warning{Code: moddiff.WarnIncomplete, Message: missing[0].Message})
		}
	}
	return all
}

// resolveReleases resolves all at once. It fails if none has a go.mod or, unless
// the options allow it, if one that has cannot be resolved.
func (r *Repository) resolveReleases(ctx context.Context, releases []gitsrc.Release, opts Options) ([]resolution, error) {
	all, err := inOrder(ctx, releases, func(ctx context.Context, release gitsrc.Release) (resolution, error) {
		at := resolution{Revision: report.Revision{Name: release.Tag}}
		s, err := r.tag(ctx, release.Tag)
		if err == nil {
			at.Revision = s.Revision
			at.lists, err = r.engine.Lists(ctx, s, opts)
		}
		if none, ok := errors.AsType[*NoModuleError](err); ok {
			at.err, at.noModule = none, true
		} else if at.err = err; err != nil && (!opts.AllowIncomplete || ctx.Err() != nil) {
			return at, text.Errorf("release %s: %w", release.Tag, err)
		}
		return at, nil
	})
	if err == nil && !slices.ContainsFunc(all, func(at resolution) bool { return !at.noModule }) {
		err = all[0].err
	}
	return all, err
}
