package compare

import (
	"context"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/text"
)

// releases returns those that match, newest first, and the directory whose tags they are.
// It fetches their go.mod files together.
func (r *Repository) releases(ctx context.Context, pattern string, opts Options) ([]gitsrc.Release, string, error) {
	glob := globOf(pattern)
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
		if s, err := r.tag(ctx, release.Tag); err == nil { // one that fails does so again when it is opened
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
