package compare

import (
	"cmp"
	"context"
	"errors"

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

	// With has requirements, each MODULE@VERSION, @latest or @patch. The range then starts at From, where "" is the
	// working tree, and ends at the same with those, as after go get. Of several modules, those that depend on one get it.
	With []string

	// FindRelease sets [Range.Release] by the tags on To's commit, which is always done without From.
	FindRelease bool
}

// A Range is what to compare. Only From and To are needed.
type Range struct {
	From, To *Source
	Release  string // To's name as a release, or ""
	Previous string // From's
	Dir      string // the directory whose tags are the releases of the chosen modules

	Warnings []moddiff.Warning // for the report: that the previous release is doubtful
	Likelier string            // then the tag that is likelier to be meant, or ""

	// Edited is a file that keeps the working tree from being the release that is checked out, or "".
	// It is looked for only if From is the previous release.
	Edited string
}

// Range finds the ends of a range. With an error, it returns what it had found by then.
//
// Unless spec.Release says otherwise, a To that is a release's commit is that release. So is the
// working tree at one, unless a go.mod, a go.sum, a source file or vendor/ differs from the commit.
func (r *Repository) Range(ctx context.Context, spec RangeSpec, opts Options) (Range, error) {
	if v := "v" + spec.Release; semver.Canonical(v) == v {
		spec.Release = v // as Keep a Changelog spells it
	}
	if len(spec.With) > 0 {
		return r.rangeWith(ctx, spec, opts)
	}
	rng := Range{Dir: "."}
	var err error
	rng.From, rng.To, err = r.namedEnds(ctx, spec)
	if err != nil {
		return rng, err
	}
	if !pathname.IsPath(spec.To) {
		rng.Dir, err = rng.To.releaseDir(ctx, opts)
		if err != nil {
			return rng, err
		}
	}
	rng.Release = cmp.Or(spec.Release, rng.To.kind.release())
	if spec.From == "" {
		err = r.startAtPreviousRelease(ctx, &rng, spec, opts)
	} else {
		err = r.startAtFrom(ctx, &rng, spec, opts)
	}
	if err != nil {
		return rng, err
	}
	rng.Previous = rng.From.kind.release()
	return rng, nil
}

// namedEnds returns the sources that spec names. from is nil if it is to be the previous release.
func (r *Repository) namedEnds(ctx context.Context, spec RangeSpec) (from, to *Source, err error) {
	if spec.hasPath() {
		return r.rangeOfFiles(ctx, spec)
	}
	if r.isPublished(ctx, spec.From) {
		return r.engine.publishedRange(ctx, spec)
	}
	if spec.From != "" {
		from, err = r.revision(ctx, spec.From)
		if err != nil {
			return nil, nil, err
		}
	}
	to, err = r.revision(ctx, spec.To)
	return from, to, err
}

// startAtFrom completes a range whose start was named.
func (r *Repository) startAtFrom(ctx context.Context, rng *Range, spec RangeSpec, opts Options) error {
	if spec.MergeBase {
		base, err := r.git.MergeBase(ctx, rng.From.Commit, rng.To.Commit)
		if err != nil {
			return err
		}
		if base != rng.From.Commit {
			rng.From = r.Commit(ctx, base)
		}
	}
	if !spec.FindRelease || rng.Release != "" {
		return nil
	}
	commit, err := rng.To.history().head(ctx)
	if err != nil {
		return nil //nolint:nilerr // a path, or a branch without commits, is no release
	}
	if commit == rng.From.Commit {
		return nil // the range is what follows the release, and must not be taken for its notes
	}
	release, err := r.git.LocalReleaseAt(ctx, gitsrc.ReleaseQuery{Dir: rng.Dir, Commit: commit})
	if err != nil || release.Tag == "" {
		return err
	}
	edited, err := rng.To.history().firstEdit(ctx, commit, rng.Dir, opts.Workspace)
	if edited == "" {
		rng.Release = release.Tag
	}
	return err
}

// startAtPreviousRelease starts rng at the release before rng.To.
func (r *Repository) startAtPreviousRelease(ctx context.Context, rng *Range, spec RangeSpec, opts Options) error {
	commit, err := rng.To.history().head(ctx)
	if err != nil {
		return text.Errorf("cannot look for the previous release: %w", err)
	}
	q := gitsrc.ReleaseQuery{Dir: rng.Dir, Commit: commit, Name: cmp.Or(spec.Release, spec.To)}
	if spec.Release == "" {
		tag, err := r.endAtRelease(ctx, rng, q, opts)
		if err != nil {
			return err
		}
		q.Name = cmp.Or(tag, q.Name)
	}
	release, err := r.git.PreviousRelease(ctx, q)
	if errors.Is(err, gitsrc.ErrNoRelease) {
		return text.Errorf("%s: %w", cmp.Or(q.Name, rng.To.Name), err)
	}
	if err != nil {
		return err
	}
	rng.Warnings, rng.Likelier = releasetag.CheckPrevious(ctx, r.git, q, rng.To.tree.FS, release)
	for i := range rng.Warnings {
		rng.Warnings[i].Advice = r.engine.advice(Doubt{Code: moddiff.WarnPrevious, Likelier: rng.Likelier})
	}
	rng.From, err = r.tag(ctx, release.Tag)
	return err
}

// endAtRelease returns the tag of the release that rng.To is without being named so, or "".
// The tag then takes the place of rng.To, so that all that is said under its name is read from its commit.
func (r *Repository) endAtRelease(ctx context.Context, rng *Range, q gitsrc.ReleaseQuery, opts Options) (string, error) {
	release, err := r.git.ReleaseAt(ctx, q)
	if err != nil || release.Tag == "" {
		return "", err
	}
	rng.Edited, err = rng.To.history().firstEdit(ctx, q.Commit, rng.Dir, opts.Workspace)
	if err != nil || rng.Edited != "" {
		return "", err
	}
	if rng.Release == "" { // else it was named by another module's tag, whose notes may be meant
		rng.Release = release.Tag
		rng.To = r.named(ctx, release.Tag, q.Commit)
	}
	return release.Tag, nil
}

// rangeOfFiles finds the ends of a range of which one or both are paths.
func (r *Repository) rangeOfFiles(ctx context.Context, spec RangeSpec) (from, to *Source, err error) {
	switch {
	case spec.From == "":
		return nil, nil, text.Errorf("%s is a path, which has no previous release", spec.To).
			Advise("Name what to compare it with: moddiff FROM %s.", spec.To)
	case spec.MergeBase:
		return nil, nil, text.Errorf("a path has no history, and so no merge base").
			Advise("Write FROM TO.")
	}
	from, err = r.Source(ctx, spec.From)
	if err != nil {
		return nil, nil, err
	}
	to, err = r.Source(ctx, spec.To)
	if err != nil {
		return nil, nil, err
	}
	return from, to, nil
}

func (spec RangeSpec) hasPath() bool { return pathname.IsPath(spec.From) || pathname.IsPath(spec.To) }
