package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/layout"
	"github.com/moddiff/moddiff/cmd/moddiff/internal/releasetag"
	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/text"
)

// rangeHelp ends the help of every command that takes a range.
const rangeHelp = `RANGE is FROM TO, FROM..TO, FROM...TO (from their merge base) or FROM alone,
with any revisions that git accepts. Without TO, it is the working tree. Without
FROM, it is the previous release. PATH@VERSION VERSION compares two published
versions of a module, and needs no repository.`

// A span is a range with both ends resolved.
type span struct{ from, to *revision }

// A rangeSpec is a range as the user wrote it. An end that was left out is "".
type rangeSpec struct {
	from, to  string
	mergeBase bool
}

// parseRange combines the arguments with --from and --to.
func parseRange(args []string, fromFlag, toFlag string) (rangeSpec, error) {
	var spec rangeSpec
	for _, arg := range args {
		if arg == "" {
			return spec, errors.New("a revision is empty")
		}
		if _, _, dots := cutRange(arg); dots != "" && len(args) > 1 {
			return spec, fmt.Errorf("%s is a whole range, but there is another revision beside it", arg)
		}
	}
	switch len(args) {
	case 0:
	case 1:
		from, to, dots := cutRange(args[0])
		if spec.from = from; dots != "" {
			if from == "" && to == "" {
				return spec, fmt.Errorf("the range %s has no revision", dots)
			}
			spec = rangeSpec{cmp.Or(from, "HEAD"), cmp.Or(to, "HEAD"), dots == "..."} // as git reads an open end
		}
	case 2:
		spec.from, spec.to = args[0], args[1]
	default:
		return spec, fmt.Errorf("a range has two ends, but there are %d revisions", len(args))
	}
	if spec.from != "" && fromFlag != "" {
		return spec, fmt.Errorf("FROM is given twice: as %s, and as --from %s", spec.from, fromFlag)
	}
	if spec.to != "" && toFlag != "" {
		return spec, fmt.Errorf("TO is given twice: as %s, and as --to %s", spec.to, toFlag)
	}
	spec.from, spec.to = cmp.Or(spec.from, fromFlag), cmp.Or(spec.to, toFlag)
	return spec, nil
}

// cutRange splits s around its first ".." or "...". Dots in braces, as in
// HEAD^{/wait...}, and in a search such as :/wait... belong to the revision.
func cutRange(s string) (from, to, dots string) {
	depth := 0
	for i := 0; i < len(s) && !strings.HasPrefix(s, ":/"); i++ {
		switch {
		case s[i] == '{' && (depth > 0 || i > 0 && (s[i-1] == '^' || s[i-1] == '@')):
			depth++
		case s[i] == '}' && depth > 0:
			depth--
		case depth == 0 && strings.HasPrefix(s[i:], "..."):
			return s[:i], s[i+3:], "..."
		case depth == 0 && strings.HasPrefix(s[i:], ".."):
			return s[:i], s[i+2:], ".."
		}
	}
	return s, "", ""
}

// span resolves the range in args, --from and --to.
func (a *app) span(ctx context.Context, args []string) (span, error) {
	spec, err := parseRange(args, a.flags.from, a.flags.to)
	if err != nil {
		return span{}, fmt.Errorf("%w\nWrite FROM TO, FROM..TO or FROM...TO.", err)
	}
	if a.isPublished(ctx, spec.from) {
		return a.publishedSpan(ctx, spec)
	}
	if err := a.openRepository(ctx); err != nil {
		return span{}, err
	}
	var s span
	if spec.from != "" {
		if s.from, err = a.revision(ctx, spec.from); err != nil {
			return span{}, err
		}
	}
	if s.to, err = a.revision(ctx, spec.to); err != nil {
		return span{}, err
	}
	a.noteOtherModulesTag(cmp.Or(spec.to, spec.from), s.to)
	switch {
	case spec.from == "":
		if s.from, err = a.previousRelease(ctx, s.to, cmp.Or(a.flags.release, spec.to)); err == nil {
			a.console.notef("comparing with %s, the previous release", s.from.Name)
		}
	case spec.mergeBase:
		var base string
		if base, err = a.repo.MergeBase(ctx, s.from.Commit, s.to.Commit); err == nil && base != s.from.Commit {
			s.from = a.commitRevision(ctx, text.Hash(base), base)
		}
	}
	return s, err
}

// noteOtherModulesTag speaks up when a tag such as sub/v1.2.0 is used on the root module.
func (a *app) noteOtherModulesTag(tag string, at *revision) {
	dir, version := path.Split(tag)
	if dir == "" || !semver.IsValid(version) || len(a.flags.modules) > 0 || a.base.start != "." {
		return
	}
	if other, _ := layout.PathOf(at.tree.FS, dir); other != "" {
		a.console.notef("comparing the root module; for %s, add --module %s", other, path.Clean(dir))
	}
}

// previousRelease finds the release before to, which goes by the given name.
func (a *app) previousRelease(ctx context.Context, to *revision, name string) (*revision, error) {
	dir, err := a.releaseDir(ctx, to)
	if err != nil {
		return nil, err
	}
	commit, err := a.head(ctx, to)
	if err != nil {
		return nil, fmt.Errorf("cannot look for the previous release: %w", err)
	}
	q := gitsrc.ReleaseQuery{Dir: dir, Commit: commit, Name: name}
	release, err := a.repo.PreviousRelease(ctx, q)
	if errors.Is(err, gitsrc.ErrNoRelease) {
		return nil, fmt.Errorf("%s: %w\nName the revision to compare with: moddiff FROM [TO], or --from.", cmp.Or(name, to.Name), err)
	}
	if err != nil {
		return nil, err
	}
	rev, err := a.tagRevision(ctx, release.Tag)
	if err == nil {
		rev.doubts = releasetag.CheckPrevious(ctx, a.repo, q, to.tree.FS, release)
	}
	return rev, err
}

func (a *app) tagRevision(ctx context.Context, tag string) (*revision, error) {
	commit, err := a.repo.Resolve(ctx, "refs/tags/"+tag)
	if err != nil {
		return nil, err
	}
	return a.commitRevision(ctx, tag, commit), nil
}
