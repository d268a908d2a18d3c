package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/compare/internal/releasetag"
	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/pathname"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// A RangeSpec names a range. Its ends are names as for [Repository.Source].
type RangeSpec struct {
	From, To  string // without From, the previous release
	MergeBase bool   // start at the merge base of the two
	Release   string // the release that To is or will be, if its own name does not say
}

// A Range is what to compare. Only From and To are needed.
type Range struct {
	From, To *Source
	Release  string // To's name as a release, or ""
	Previous string // From's
	Dir      string // the directory whose tags are the releases of the chosen modules

	Warnings []moddiff.Warning // for the report: that the previous release is doubtful
	Likelier string            // then the tag that is likelier to be meant, or ""
}

// Range finds the ends of a range. With an error, it returns what it had found by then.
func (r *Repository) Range(ctx context.Context, spec RangeSpec, opts Options) (rng Range, err error) {
	if v := "v" + spec.Release; semver.Canonical(v) == v {
		spec.Release = v // as Keep a Changelog spells it
	}
	if spec.hasPath() {
		rng.From, rng.To, err = r.rangeOfFiles(ctx, spec)
	} else if r.isPublished(ctx, spec.From) {
		rng.From, rng.To, err = r.engine.publishedRange(ctx, spec)
	} else if spec.From == "" {
		rng.To, err = r.revision(ctx, spec.To)
	} else if rng.From, err = r.revision(ctx, spec.From); err == nil {
		rng.To, err = r.revision(ctx, spec.To)
	}
	if rng.Dir = "."; err == nil && !pathname.IsPath(spec.To) {
		rng.Dir, err = rng.To.releaseDir(ctx, opts)
	}
	switch {
	case err != nil:
	case spec.From == "":
		err = r.previousRelease(ctx, &rng, cmp.Or(spec.Release, spec.To))
	case spec.MergeBase:
		var base string
		if base, err = r.git.MergeBase(ctx, rng.From.Commit, rng.To.Commit); err == nil && base != rng.From.Commit {
			rng.From = r.Commit(ctx, base)
		}
	}
	if err == nil {
		rng.Release, rng.Previous = cmp.Or(spec.Release, rng.To.release()), rng.From.release()
	}
	return rng, err
}

// previousRelease starts rng at the release before rng.To, which has the given name.
func (r *Repository) previousRelease(ctx context.Context, rng *Range, name string) error {
	commit, err := rng.To.head(ctx)
	if err != nil {
		return fmt.Errorf("cannot look for the previous release: %w", err)
	}
	q := gitsrc.ReleaseQuery{Dir: rng.Dir, Commit: commit, Name: name}
	release, err := r.git.PreviousRelease(ctx, q)
	if errors.Is(err, gitsrc.ErrNoRelease) {
		err = text.Errorf("%s: %w", cmp.Or(name, rng.To.Name), err)
	}
	if err != nil {
		return err
	}
	rng.Warnings, rng.Likelier = releasetag.CheckPrevious(ctx, r.git, q, rng.To.tree.FS, release)
	rng.From, err = r.tag(ctx, release.Tag)
	return err
}

// release returns the tag or the published version by which the source was named, or "".
func (s *Source) release() string {
	name := strings.TrimPrefix(strings.TrimPrefix(s.Name, "refs/"), "tags/")
	name = name[strings.LastIndexByte(name, '@')+1:]
	if v := "v" + strings.TrimLeft(path.Base(name), "vV"); pathname.IsPath(s.Name) || semver.Canonical(v)+semver.Build(v) != v {
		return ""
	}
	return name
}
