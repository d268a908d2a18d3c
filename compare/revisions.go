package compare

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/pathname"
	"github.com/moddiff/moddiff/internal/text"
)

// A target is one of the revisions that an argument REV or PATTERN stands for.
type target struct {
	name    string
	version string // if it is a release of the chosen module; name is then its tag
	ref     string // if it is a branch that a pattern matched: a name that no tag hides
}

// isPattern reports whether name is a shell glob. In a revision, git allows
// those characters only in a search, such as :/fix* or HEAD^{/fix*}.
func isPattern(name string) bool {
	isSearch := strings.ContainsAny(name, ":{")
	return strings.ContainsAny(name, "*?[") && !pathname.IsPath(name) && !isSearch
}

// globOf returns a shell's pattern as [path.Match] spells it.
func globOf(pattern string) string { return strings.ReplaceAll(pattern, "[!", "[^") }

func matchesNoRelease(err error) bool {
	return errors.Is(err, ErrNoMatch) || errors.Is(err, ErrNoReleases)
}

// matching returns the releases that match a shell glob or, if none does, the branches. The newest come first.
func (r *Repository) matching(ctx context.Context, pattern string, opts Options) ([]target, error) {
	releases, _, err := r.releases(ctx, pattern, opts)
	mayBeBranches := isPattern(pattern) && pattern != "*" // "*" is the default, and stands for every release
	if !mayBeBranches || !matchesNoRelease(err) {
		var all []target
		for _, release := range releases {
			all = append(all, target{name: release.Tag, version: release.Version})
		}
		return all, err
	}
	branches, branchErr := r.git.Branches(ctx)
	if branchErr != nil {
		return nil, errors.Join(err, branchErr)
	}
	if all := matchBranches(branches, pattern); len(all) > 0 {
		return all, nil
	}
	return nil, text.Errorf("%w", err).Advise("No branch matches %q either.", pattern)
}

// matchBranches returns the branches that a glob matches, the highest number first. A remote's
// branch also matches without the remote's name, unless there is a local one of that name.
func matchBranches(branches []gitsrc.Branch, pattern string) (all []target) {
	glob := globOf(pattern)
	matches := func(name string) bool {
		ok, _ := path.Match(glob, name) // a malformed one was refused for the releases
		return ok
	}
	local := map[string]bool{}
	for _, b := range branches { // the local ones come first
		isLocal := b.Remote == ""
		matchesByName := matches(b.Name) && !local[b.Name]
		switch {
		case isLocal && matchesByName:
			local[b.Name] = true
			all = append(all, target{name: b.Name, ref: "refs/heads/" + b.Name})
		case !isLocal && (matchesByName || matches(b.String())):
			all = append(all, target{name: b.String(), ref: "refs/remotes/" + b.String()})
		}
	}
	slices.SortStableFunc(all, func(a, b target) int { return compareNumbered(b.name, a.name) })
	return all
}

// compareNumbered orders names as people do: release-1.9 is before release-1.10.
func compareNumbered(a, b string) int {
	leadingDigits := func(s string) int { return len(s) - len(strings.TrimLeft(s, "0123456789")) }
	for a != "" && b != "" {
		if order := cmp.Compare(leadingDigits(a), leadingDigits(b)); order != 0 {
			return order
		}
		n := max(leadingDigits(a), 1) // two numbers of one length, or else one character
		if order := strings.Compare(a[:n], b[:n]); order != 0 {
			return order
		}
		a, b = a[n:], b[n:]
	}
	return strings.Compare(a, b)
}

// targets returns what the names stand for, each once: the releases, newest first, and then the rest as they were named.
func (r *Repository) targets(ctx context.Context, names []string, opts Options) ([]target, error) {
	var all []target
	seen := map[string]bool{}
	for _, name := range names {
		found, err := r.expand(ctx, name, opts)
		if err != nil {
			return nil, err
		}
		for _, t := range found {
			if !seen[t.name] {
				seen[t.name] = true
				all = append(all, t)
			}
		}
	}
	// A name that is no version is below all, and equal to any other.
	slices.SortStableFunc(all, func(a, b target) int { return semver.Compare(b.version, a.version) })
	return all, nil
}

// expand returns what one name stands for: the matches of a pattern, a release, or any other revision.
func (r *Repository) expand(ctx context.Context, name string, opts Options) ([]target, error) {
	if isPattern(name) {
		return r.matching(ctx, name, opts)
	}
	if semver.IsValid(path.Base(name)) && !pathname.IsPath(name) {
		releases, err := r.matching(ctx, name, opts)
		if !matchesNoRelease(err) {
			return releases, err
		}
	}
	_, err := r.Source(ctx, name) // so that a mistyped name fails here, and is not reported as unknown
	return []target{{name: name}}, err
}

// open returns a target's source.
func (t target) open(ctx context.Context, r *Repository) (*Source, error) {
	switch {
	case t.version != "":
		return r.tag(ctx, t.name)
	case t.ref == "":
		return r.Source(ctx, t.name)
	}
	commit, err := r.git.Resolve(ctx, t.ref)
	if err != nil {
		return nil, err
	}
	return r.named(ctx, t.name, commit), nil
}
