package compare

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// An ownSearch says which of the project's own modules need a version, since finding one reads tags.
type ownSearch struct {
	wanted func(path string) bool

	// history is whether a revision that is not named as a release is worth a walk back to the last one.
	history bool
}

// mainModules returns those of a list's main modules that the search wants, without versions.
func (s *Source) mainModules(l *moddiff.BuildList, search ownSearch) []vulndb.OwnModule {
	var all []vulndb.OwnModule
	for _, member := range l.Members {
		if !search.wanted(member) {
			continue
		}
		dir := l.Dir
		if member != l.Path {
			dir = s.memberDir(l, member)
		}
		all = append(all, vulndb.OwnModule{Path: member, Dir: dir, Unreleased: true, Problem: "its version is not known"})
	}
	return all
}

// ownModules returns the project's modules in a list of s: the main ones, and those
// that are replaced by a directory of the repository which has tags of its own.
func (r *Repository) ownModules(ctx context.Context, s *Source, l *moddiff.BuildList, search ownSearch) []vulndb.OwnModule {
	all := s.mainModules(l, search)
	for i, own := range all {
		if own.Dir != "" {
			all[i] = r.ownModule(ctx, s, own.Path, own.Dir, search.history)
		}
	}
	for _, m := range l.Modules {
		isDirectory := m.Replace.Path != "" && m.Replace.Version == ""
		if !isDirectory || !search.wanted(m.Path) {
			continue
		}
		dir := path.Join(l.Dir, m.Replace.Path)
		if pathAt(s.tree.FS, dir) != m.Path {
			continue
		}
		if own := r.ownModule(ctx, s, m.Path, dir, search.history); own.Version != "" {
			all = append(all, own)
		}
	}
	return all
}

// memberDir returns the directory of a workspace's member, or "".
func (s *Source) memberDir(workspace *moddiff.BuildList, member string) string {
	for _, file := range workspace.Files {
		if path.Base(file) != "go.mod" {
			continue
		}
		if pathAt(s.tree.FS, path.Dir(file)) == member {
			return path.Dir(file)
		}
	}
	return ""
}

// locate returns the directory of the source's module that has this path, or "". Like the go
// command, it looks only where the end of the path leads, with and without a major version.
// root is the path of the module at the top of the source, if there is one.
func (s *Source) locate(modulePath, root string) string {
	prefix, _, _ := module.SplitPathVersion(modulePath)
	if rootPrefix, _, _ := module.SplitPathVersion(root); root != "" && !strings.HasPrefix(prefix+"/", rootPrefix+"/") {
		return "" // a directory with that module is a copy, and the repository's tags are no versions of it
	}
	dirs := []string{"."}
	for _, rest := range slices.Compact([]string{modulePath, prefix}) {
		for more := true; more; {
			dirs = append(dirs, rest)
			_, rest, more = strings.Cut(rest, "/")
		}
	}
	for _, dir := range dirs {
		if pathAt(s.tree.FS, dir) == modulePath {
			return dir
		}
	}
	return ""
}

// ownModule gives the module in dir its version, by its tags.
func (r *Repository) ownModule(ctx context.Context, s *Source, modulePath, dir string, history bool) vulndb.OwnModule {
	own := vulndb.OwnModule{Path: modulePath, Dir: dir, Unreleased: true}
	release, exact, err := r.lastRelease(ctx, s, dir, history)
	switch {
	case err != nil:
		own.Problem = "its tags cannot be read: " + text.Summary(err)
	case release.Tag == "":
		own.Problem = "it has no release tag of its own up to here"
	default:
		own.Version, own.Unreleased = release.Version, !exact
	}
	return own
}

// lastRelease returns the release of the module in dir that the source is or,
// under history, comes after. exact is whether the module is as it was released.
func (r *Repository) lastRelease(
	ctx context.Context, s *Source, dir string, history bool,
) (_ gitsrc.Release, exact bool, _ error) {
	if !history && !semver.IsValid(path.Base(s.Name)) {
		return gitsrc.Release{}, false, nil
	}
	releases, err := r.ownReleases(ctx, s, dir)
	if err != nil || len(releases) == 0 {
		return gitsrc.Release{}, false, err
	}
	commit, err := s.history().head(ctx)
	if err != nil {
		return gitsrc.Release{}, false, err
	}
	if release, ok := r.namedAs(ctx, s, releases, commit); ok {
		return release, true, nil
	}
	if !history {
		return gitsrc.Release{}, false, nil
	}
	release, err := r.releaseBefore(ctx, releases, dir, commit)
	if err != nil || release.Tag == "" {
		return release, false, err
	}
	if edited, err := s.history().firstEdit(ctx, commit, dir, false); edited != "" || err != nil {
		return release, false, err
	}
	tagged, err := r.tag(ctx, release.Tag)
	if err != nil {
		return release, false, err
	}
	then, errThen := r.git.FileID(ctx, tagged.Commit, dir)
	now, errNow := r.git.FileID(ctx, commit, dir)
	return release, then == now, errors.Join(errThen, errNow)
}

// ownReleases returns the releases of the module in dir, the lowest first.
// The repository's plain tags count for a subdirectory only if the root has no module to claim them.
func (r *Repository) ownReleases(ctx context.Context, s *Source, dir string) ([]gitsrc.Release, error) {
	releases, err := r.git.Releases(ctx, dir)
	if err != nil || len(releases) == 0 {
		return nil, err
	}
	first := releases[0]
	borrowed := first.Tag == first.Version && dir != "." && dir != semver.Major(first.Version)
	if borrowed && exists(s.tree.FS, "go.mod") {
		return nil, nil
	}
	return releases, nil
}

// namedAs returns the release whose version is in the source's name, if its tag is on commit.
func (r *Repository) namedAs(ctx context.Context, s *Source, releases []gitsrc.Release, commit string) (gitsrc.Release, bool) {
	i := slices.IndexFunc(releases, func(release gitsrc.Release) bool { return release.Version == path.Base(s.Name) })
	if i < 0 {
		return gitsrc.Release{}, false
	}
	tagged, _ := r.git.Resolve(ctx, "refs/tags/"+releases[i].Tag) // a tag of no commit is no release
	return releases[i], tagged == commit
}

// releaseBefore returns the highest of the releases among a commit's ancestors, or the zero
// Release. It tries the pre-releases of each further minor version until one has no ancestor among them.
func (r *Repository) releaseBefore(ctx context.Context, releases []gitsrc.Release, dir, commit string) (gitsrc.Release, error) {
	found, err := r.git.PreviousRelease(ctx, gitsrc.ReleaseQuery{Dir: dir, Commit: commit})
	if err != nil && !errors.Is(err, gitsrc.ErrNoRelease) {
		return gitsrc.Release{}, err
	}
	for _, release := range releases[slices.Index(releases, found)+1:] {
		if semver.Prerelease(release.Version) == "" {
			if semver.MajorMinor(release.Version) != semver.MajorMinor(found.Version) {
				break
			}
			continue
		}
		tagged, err := r.tag(ctx, release.Tag)
		if err != nil {
			return gitsrc.Release{}, err
		}
		isBefore, err := r.git.IsAncestor(ctx, tagged.Commit, commit)
		if err != nil {
			return gitsrc.Release{}, err
		}
		if isBefore {
			found = release
		}
	}
	return found, nil
}
