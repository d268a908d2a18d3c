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

// isPattern reports whether name is a shell glob. Git allows its characters only in a search, such as :/fix* or HEAD^{/fix*}.
func isPattern(name string) bool {
	return strings.ContainsAny(name, "*?[") && !pathname.IsPath(name) && !strings.ContainsAny(name, ":{")
}

// matching returns the releases that match a shell glob or, if none does, the branches. The newest come first.
func (r *Repository) matching(ctx context.Context, pattern string, opts Options) ([]target, error) {
	releases, _, err := r.releases(ctx, pattern, opts)
	noRelease := errors.Is(err, ErrNoMatch) || errors.Is(err, ErrNoReleases)
	if !noRelease || pattern == "*" || !isPattern(pattern) { // "*" is the default, and stands for every release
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
	return nil, err
}

// matchBranches returns the branches that a glob matches, the highest number first. A remote's
// branch also matches without the remote's name, unless there is a local one of that name.
func matchBranches(branches []gitsrc.Branch, pattern string) (all []target) {
	glob := strings.ReplaceAll(pattern, "[!", "[^") // the shell's spelling
	matches := func(name string) bool {
		ok, _ := path.Match(glob, name) // a malformed one was refused for the releases
		return ok
	}
	local := map[string]bool{}
	for _, b := range branches { // the local ones come first
		switch {
		case b.Remote == "" && matches(b.Name):
			local[b.Name] = true
			all = append(all, target{name: b.Name, ref: "refs/heads/" + b.Name})
		case b.Remote != "" && (matches(b.String()) || matches(b.Name) && !local[b.Name]):
			all = append(all, target{name: b.String(), ref: "refs/remotes/" + b.String()})
		}
	}
	slices.SortStableFunc(all, func(a, b target) int { return compareNumbered(b.name, a.name) })
	return all
}

// compareNumbered orders names as people do: release-1.9 is before release-1.10.
func compareNumbered(a, b string) int {
	digits := func(s string) int { return len(s) - len(strings.TrimLeft(s, "0123456789")) }
	for a != "" && b != "" {
		if order := cmp.Compare(digits(a), digits(b)); order != 0 {
			return order
		}
		n := max(digits(a), 1)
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

func (r *Repository) expand(ctx context.Context, name string, opts Options) ([]target, error) {
	if isPattern(name) {
		return r.matching(ctx, name, opts)
	}
	if semver.IsValid(path.Base(name)) && !pathname.IsPath(name) {
		releases, err := r.matching(ctx, name, opts)
		if !errors.Is(err, ErrNoMatch) && !errors.Is(err, ErrNoReleases) {
			return releases, err
		}
	}
	_, err := r.Source(ctx, name) // a mistyped name is no revision of unknown status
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

// releases returns those that match, newest first, and the directory whose tags they are.
// It fetches their go.mod files together.
func (r *Repository) releases(ctx context.Context, pattern string, opts Options) ([]gitsrc.Release, string, error) {
	glob := strings.ReplaceAll(pattern, "[!", "[^") // the shell's spelling
	if _, err := path.Match(glob, ""); err != nil {
		return nil, "", text.Errorf("the pattern %q is malformed", pattern).
			Advise("Write a shell glob, such as 'v1.29.*'.")
	}
	now, err := r.revision(ctx, "")
	if err != nil {
		return nil, "", err
	}
	dir, err := now.releaseDir(ctx, opts)
	if err != nil {
		return nil, "", err
	}
	all, err := r.git.Releases(ctx, dir)
	if err != nil {
		return nil, "", err
	}
	if len(all) == 0 {
		return nil, "", ErrNoReleases
	}
	var matching []gitsrc.Release
	var commits []string
	for _, release := range slices.Backward(all) {
		byTag, _ := path.Match(glob, release.Tag)
		byVersion, _ := path.Match(glob, release.Version)
		if !byTag && !byVersion {
			continue
		}
		matching = append(matching, release)
		if s, err := r.tag(ctx, release.Tag); err == nil { // the caller meets the error again
			commits = append(commits, s.Commit)
		}
	}
	if len(matching) == 0 {
		return nil, "", noMatch(pattern, all)
	}
	r.git.Prefetch(ctx, commits, moduleFiles(dir, opts))
	return matching, dir, nil
}

// noMatch is the error for a pattern that matches none of the releases, which ascend.
func noMatch(pattern string, all []gitsrc.Release) error {
	var names, globs []string
	for _, release := range all {
		name := release.Version
		if strings.Contains(pattern, "/") {
			name = release.Tag
		}
		dir := strings.TrimSuffix(name, release.Version)
		names = append(names, name)
		globs = append(globs, dir+semver.MajorMinor(release.Version)+".*", dir+semver.Major(release.Version)+".*")
	}
	near := text.Nearest(pattern, names, 3)
	if len(near) == 0 {
		near = text.Nearest(pattern, globs, 3)
	}
	nearest := ""
	if len(near) > 0 {
		nearest = " The nearest are " + strings.Join(near, ", ") + "."
	}
	lowest, highest := all[0].Tag, all[len(all)-1].Tag
	return text.Errorf("%w %q", ErrNoMatch, pattern).
		Advise("The releases go from %s to %s.%s", lowest, highest, nearest)
}
