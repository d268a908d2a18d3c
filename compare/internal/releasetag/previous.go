// Package releasetag judges a module's release tags: whether the previous
// release is the one that users upgrade from, and which release holds backports.
package releasetag

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// How far below a release to look. Stray tags are few, so a release that follows
// one is among the next lower ones.
const (
	maxLower   = 16
	maxFetched = 3 // of those, how many are worth a request to a remote
)

// CheckPrevious returns a warning if previous, the answer of
// [gitsrc.Repo.PreviousRelease] to q, is doubtful, and the likelier tag if there is one.
// files are those of the later side.
// History that is unavailable raises no doubt.
func CheckPrevious(
	ctx context.Context, repo *gitsrc.Repo, q gitsrc.ReleaseQuery, files fs.FS, previous gitsrc.Release,
) (_ []moddiff.Warning, likelier string) {
	all, err := repo.Releases(ctx, q.Dir)
	i := slices.Index(all, previous)
	if err != nil || i < 0 {
		return nil, ""
	}
	c := checker{repo: repo, commit: q.Commit, version: versionOf(q.Name)}
	// The go command also looks for v2 and up in a subdirectory of that name.
	c.retracts = append(retractions(files, q.Dir), retractions(files, path.Join(q.Dir, semver.Major(previous.Version)))...)
	candidates := append([]gitsrc.Release{previous}, finalsNewestFirst(all[:i])...)
	why := c.doubt(ctx, candidates)
	if why.IsZero() {
		return nil, ""
	}
	warning := moddiff.Warning{
		Code: moddiff.WarnPrevious,
		What: span.Format("the previous release, %s, %s", span.Name(previous.Tag), why),
	}
	return []moddiff.Warning{warning}, c.likelier(ctx, candidates[1:])
}

type checker struct {
	repo     *gitsrc.Repo
	commit   string // of the later side
	version  string // of the later side, or "" if it is no release
	retracts []*modfile.Retract
}

// doubt says what speaks against the first of releases, which descend. It is empty if nothing does.
func (c checker) doubt(ctx context.Context, releases []gitsrc.Release) span.Text {
	r := releases[0]
	if c.isRetracted(r.Version) {
		return span.Words("is retracted")
	}
	commit, err := tagCommit(ctx, c.repo, r.Tag)
	if err != nil {
		return span.Text{}
	}
	if c.continues(r) {
		isAncestor, err := c.repo.IsAncestor(ctx, commit.ID, c.commit)
		if err == nil && !isAncestor {
			return span.Format("is no ancestor of %s", span.Version(c.version))
		}
	}
	if lower := c.lowerFollower(ctx, commit, releases); lower != "" {
		return span.Format("looks like a stray tag, since the lower %s follows it", span.Name(lower))
	}
	return span.Text{}
}

func (c checker) isRetracted(version string) bool {
	return slices.ContainsFunc(c.retracts, func(x *modfile.Retract) bool {
		return semver.Compare(x.Low, version) <= 0 && semver.Compare(version, x.High) <= 0
	})
}

// continues reports whether the later side is of the same minor line as r.
func (c checker) continues(r gitsrc.Release) bool {
	return semver.MajorMinor(r.Version) == semver.MajorMinor(c.version)
}

// lowerFollower returns the tag of a lower release that descends from the first of releases, which is at commit.
// It returns "" if it finds none.
func (c checker) lowerFollower(ctx context.Context, commit gitsrc.Commit, releases []gitsrc.Release) string {
	r := releases[0]
	sameLine := c.continues(r)
	for i, lower := range releases[1:min(len(releases), 1+maxLower)] {
		if i >= maxFetched && c.repo.WorkTree() == "" {
			break // it may be a URL, where nothing is local
		}
		// Another line's highest release stands for it, and a line that the later side continues is no stray one.
		line := semver.MajorMinor(lower.Version)
		ofAnotherLine := line != semver.MajorMinor(r.Version)
		isHighestOfLine := line != semver.MajorMinor(releases[i].Version)
		if ofAnotherLine && (sameLine || !isHighestOfLine) {
			continue
		}
		if sameLine || i >= maxFetched {
			if _, err := c.repo.ResolveLocal(ctx, "refs/tags/"+lower.Tag); err != nil {
				continue
			}
		}
		other, err := tagCommit(ctx, c.repo, lower.Tag)
		if err != nil || other.ID == commit.ID || other.Time.Before(commit.Time) {
			continue
		}
		if follows, _ := c.repo.IsAncestor(ctx, commit.ID, other.ID); follows {
			return lower.Tag
		}
	}
	return ""
}

// likelier returns the tag of the first of releases that is an ancestor and
// beyond doubt, or else of the first that is beyond doubt, or "". As for the previous
// release, a release skips no line: one without an ancestor counts from its start.
func (c checker) likelier(ctx context.Context, releases []gitsrc.Release) (tag string) {
	var last gitsrc.Release // beyond doubt, but no ancestor
	for i, r := range releases[:min(len(releases), 4*maxLower)] {
		if c.version != "" && last.Tag != "" && semver.MajorMinor(r.Version) != semver.MajorMinor(last.Version) {
			return last.Tag
		}
		commit, err := tagCommit(ctx, c.repo, r.Tag)
		if err != nil || !c.doubt(ctx, releases[i:]).IsZero() {
			continue
		}
		if ok, _ := c.repo.IsAncestor(ctx, commit.ID, c.commit); ok {
			return r.Tag
		}
		tag = cmp.Or(tag, r.Tag)
		last = r
	}
	return tag
}

// retractions returns the retract lines of the go.mod in dir. Resolving that
// file is what reports its faults.
func retractions(files fs.FS, dir string) []*modfile.Retract {
	data, err := fs.ReadFile(files, path.Join(dir, "go.mod"))
	if err != nil || !strings.Contains(string(data), "retract") {
		return nil
	}
	f, err := modfile.ParseLax("go.mod", data, nil)
	if err != nil {
		return nil
	}
	return f.Retract
}

// versionOf returns the version in a name such as refs/tags/sub/v1.2.3, or "".
func versionOf(name string) string {
	if v := path.Base(name); semver.Canonical(v) == v {
		return v
	}
	return ""
}

// finalsNewestFirst reverses ascending releases, and drops the pre-releases.
func finalsNewestFirst(releases []gitsrc.Release) (finals []gitsrc.Release) {
	for _, r := range slices.Backward(releases) {
		if semver.Prerelease(r.Version) == "" {
			finals = append(finals, r)
		}
	}
	return finals
}

func tagCommit(ctx context.Context, repo *gitsrc.Repo, tag string) (gitsrc.Commit, error) {
	id, err := repo.Resolve(ctx, "refs/tags/"+tag)
	if err != nil {
		return gitsrc.Commit{}, err
	}
	return repo.Commit(ctx, id)
}
