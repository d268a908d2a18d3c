package compare

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/builds"
	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// warnOfEdits names the dependencies whose files in the repository differ although their versions do
// not. It reads no imports, and keeps a run that inspects nothing from saying that nothing changes.
func (e *Engine) warnOfEdits(ctx context.Context, m *comparedModule, opts Options) error {
	if m.from.list == nil || m.to.list == nil || m.from.source.files() == nil || m.to.source.files() == nil {
		return nil
	}
	if m.from.source.unedited == m.to.source.unedited { // so both sides have the same files
		return nil
	}
	if !m.from.asBuilt().mayHoldCopies() && !m.to.asBuilt().mayHoldCopies() {
		return nil
	}
	pairs, err := e.locatePairs(ctx, m.from, m.to, opts)
	if err != nil {
		return err
	}
	for _, pair := range pairs {
		m.addsVendor = m.addsVendor || pair.NewlyVendored()
		edited, err := pair.Edited(ctx)
		switch {
		case err != nil:
			return err
		case !edited:
		case opts.keeps(pair.Path()):
			m.drift.Warnings = append(m.drift.Warnings, editWarning(pair))
		case m.unfiltered != nil:
			m.unfiltered.Warnings = append(m.unfiltered.Warnings, editWarning(pair))
		}
	}
	return nil
}

// mayHoldCopies reports whether the code of any dependency may come from a directory, and not from a zip.
func (s side) mayHoldCopies() bool {
	isDirectory := func(r moddiff.Replacement) bool { return r.New.Version == "" }
	if s.place.Workspace || slices.ContainsFunc(s.resolved.Replaces, isDirectory) {
		return true
	}
	_, err := fs.Stat(s.source.files(), path.Join(s.place.Dir, "vendor"))
	return !errors.Is(err, fs.ErrNotExist)
}

// locatePairs returns a pair for each dependency that to builds or lists, in any scope. They are sorted.
func (e *Engine) locatePairs(ctx context.Context, from, to side, opts Options) (pairs []builds.Pair, _ error) {
	var both [2]builds.Build
	for i, s := range []side{from.asBuilt(), to.asBuilt()} {
		var err error
		if s.resolved.Scope == moddiff.ScopeDirect {
			s.resolved, err = e.buildList(ctx, s.source, s.place, Options{
				Scope:           moddiff.ScopeGoMod,
				AllowIncomplete: opts.AllowIncomplete,
			})
			if err != nil {
				return nil, err
			}
		}
		both[i], err = e.locate(s)
		if err != nil {
			return nil, err
		}
	}
	for _, modulePath := range slices.Sorted(maps.Keys(both[1].Modules)) {
		pair := builds.Pair{From: both[0].Modules[modulePath], To: both[1].Modules[modulePath]}
		if !pair.Own() {
			pairs = append(pairs, pair)
		}
	}
	return pairs, nil
}

// hasEditedCopy reports whether the module in dir builds a dependency whose files in the repository differ.
func (e *Engine) hasEditedCopy(ctx context.Context, rng Range, dir string) (bool, error) {
	opts := Options{Scope: moddiff.ScopeGoMod, AllowIncomplete: true}
	var sides [2]side
	for i, source := range []*Source{rng.From, rng.To} {
		s, err := e.side(ctx, source, modfind.Place{Dir: dir}, opts)
		if err != nil || s.list == nil {
			return false, err
		}
		s, err = e.built(ctx, s, opts)
		if err != nil {
			return false, err
		}
		s.resolved, err = e.providers(ctx, s, opts)
		if err != nil {
			return false, err
		}
		sides[i] = s
	}
	pairs, err := e.locatePairs(ctx, sides[0], sides[1], opts)
	if err != nil {
		return false, err
	}
	for _, pair := range pairs {
		edited, err := pair.Edited(ctx)
		if edited || err != nil {
			return edited, err
		}
	}
	return false, nil
}

func newVendorWarning() moddiff.Warning {
	return moddiff.Warning{
		Code: moddiff.WarnEdited,
		What: span.Words("vendor/ is new to the build, and not all of it was compared with the published code"),
	}
}

func editWarning(pair builds.Pair) moddiff.Warning {
	place := pair.To.Place
	if place.Dir == "" {
		place = pair.From.Place
	}
	return moddiff.Warning{
		Code:   moddiff.WarnEdited,
		Module: pair.To.Path,
		What:   span.Format("the files of %s change in %s, which no row shows", span.Path(pair.To.Path), span.File(place.Dir)),
	}
}
