package gitsrc

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/gitsrc/internal/ancestry"
	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/gitsrc/internal/remote"
	"github.com/moddiff/moddiff/internal/cache"
	"github.com/moddiff/moddiff/internal/text"
)

// ErrNoRelease is in the error of [Repo.PreviousRelease] when no release comes before.
var ErrNoRelease = errors.New("no previous release")

// A Release is a tag that names a version of a module.
type Release struct {
	Tag     string // such as "sub/v1.2.3"
	Version string // such as "v1.2.3"
}

// Releases returns the releases and pre-releases of the module in dir, the lowest first.
// dir has slashes, and is "." or "" for the root.
//
// They are the tags dir/vX.Y.Z. If there are none and dir is sub/vN, they are the tags
// sub/vN.Y.Z. Otherwise they are the repository's tags vX.Y.Z. Only canonical versions count.
func (r *Repo) Releases(ctx context.Context, dir string) ([]Release, error) {
	line, err := r.releaseList(ctx, releaseKey{dir: path.Clean(dir), withRemote: r.lacksTags(ctx) || r.origin().singleBranch})
	return slices.Clone(line), err
}

type releaseKey struct {
	dir        string
	withRemote bool
	stable     bool // without pre-releases
}

// A releaseList is the releases of one module, the lowest first.
type releaseList []Release

func (r *Repo) releaseList(ctx context.Context, key releaseKey) (releaseList, error) {
	if line, ok := r.tags.releases.Load(key); ok {
		return line.(releaseList), nil
	}
	tags, err := r.tagNames(ctx, key.withRemote)
	if err != nil {
		return nil, err
	}
	var line releaseList
	for _, prefix := range tagPrefixes(key.dir) {
		first, _ := slices.BinarySearch(tags, prefix)
		for _, tag := range tags[first:] {
			if !strings.HasPrefix(tag, prefix) {
				break
			}
			if version, ok := versionOf(tag, prefix); ok {
				line = append(line, Release{tag, version})
			}
		}
		if line != nil {
			break
		}
	}
	slices.SortFunc(line, func(a, b Release) int { return semver.Compare(a.Version, b.Version) })
	if key.stable {
		line = slices.DeleteFunc(line, func(r Release) bool { return strings.Contains(r.Version, "-") })
	}
	r.tags.releases.Store(key, line)
	return line, nil
}

// tagPrefixes returns how the tags of the module in dir may begin, the most specific first.
func tagPrefixes(dir string) []string {
	if dir == "." {
		return []string{"v"}
	}
	if _, major, ok := module.SplitPathVersion("m/" + dir); ok && major != "" {
		return []string{dir + "/v", dir + ".", "v"}
	}
	return []string{dir + "/v", "v"}
}

func versionOf(tag, prefix string) (string, bool) {
	rest, ok := strings.CutPrefix(tag, prefix)
	version := path.Base(prefix) + rest
	return version, ok && semver.Canonical(version) == version
}

// A ReleaseQuery names the commit whose previous release is wanted.
type ReleaseQuery struct {
	// Dir is the module's directory, as for [Repo.Releases].
	Dir string
	// Commit is the full hash of the later side.
	Commit string
	// Name is what the user called that side. If it is a version or a release tag of the module
	// ("v1.2.3", "sub/v1.2.3", "refs/tags/v1.2.3"), Commit is that release. The tag need not exist yet.
	Name string
}

func (q ReleaseQuery) shortName() string {
	return strings.TrimPrefix(strings.TrimPrefix(q.Name, "refs/"), "tags/")
}

// PreviousRelease returns the release to compare a commit with:
//
//   - for a commit that is not named as a release, the highest release among it and its ancestors;
//   - for vX.Y.Z, the highest lower release of X.Y;
//   - failing that, as for vX.Y.0, in the highest lower minor line the highest
//     release that is an ancestor, or else that line's first release.
//
// Pre-releases count only for a pre-release. If there is no answer, the error is [ErrNoRelease].
func (r *Repo) PreviousRelease(ctx context.Context, q ReleaseQuery) (Release, error) {
	ids, err := parseHashes(q.Commit)
	if err != nil {
		return Release{}, err
	}
	dir := path.Clean(q.Dir)
	name := q.shortName()
	version := namedVersion(dir, name)
	if !r.objects.Has(ids[0]) && r.layout != nil && !r.lacksTags(ctx) { // fetching it brings in the remote's tags
		if _, err := r.commit(ctx, ids[0], remote.Need{Kind: remote.Snapshots}); err != nil {
			return Release{}, err
		}
	}
	// A single branch comes with the tags of its ancestors.
	key := releaseKey{dir: dir, withRemote: r.lacksTags(ctx) || version != "" && r.origin().singleBranch}
	line, err := r.releaseList(ctx, key)
	if err != nil {
		return Release{}, err
	}
	key.stable = true
	stable, err := r.releaseList(ctx, key)
	if err != nil {
		return Release{}, err
	}
	if r.versionNamed(ctx, line, q, ids[0]) == "" {
		release, err := r.highestAncestor(ctx, stable, ids[0])
		if err != nil || release.Tag != "" {
			return release, err
		}
		example := path.Join(dir, "v1.2.3")
		return Release{}, text.Errorf("%w: no ancestor of %.12s has a tag such as %s", ErrNoRelease, q.Commit, example)
	}
	lower := line[:line.search(version)]
	if semver.Prerelease(version) == "" {
		lower = stable[:stable.search(version)]
	}
	if len(lower) == 0 {
		return Release{}, text.Errorf("%w: no tag is lower than %s", ErrNoRelease, name)
	}
	highest := lower[len(lower)-1]
	minor := semver.MajorMinor(highest.Version)
	lower = lower[lower.search(minor+".0-0"):]
	if minor == semver.MajorMinor(version) || len(lower) == 1 {
		return highest, nil
	}
	release, err := r.highestAncestor(ctx, lower[1:], ids[0])
	if err == nil && release.Tag == "" {
		release = lower[0]
	}
	return release, err
}

// versionNamed returns the version of the module, whose releases are line, that q names commit as, or "".
func (r *Repo) versionNamed(ctx context.Context, line releaseList, q ReleaseQuery, commit object.ID) string {
	name := q.shortName()
	version := namedVersion(path.Clean(q.Dir), name)
	if version != "" && name == version && r.tagsAnotherModule(ctx, line, version, commit) {
		return ""
	}
	return version
}

// namedVersion returns the version of the module in dir that name stands for, or "".
func namedVersion(dir, name string) string {
	for _, prefix := range tagPrefixes(dir) {
		if version, ok := versionOf(name, prefix); ok {
			return version
		}
	}
	return ""
}

// tagsAnotherModule reports whether a bare version is the repository's
// tag on commit, and so no release of a module that has tags of its own.
func (r *Repo) tagsAnotherModule(ctx context.Context, line releaseList, version string, commit object.ID) bool {
	tagged := func(tag string) bool {
		id, err := r.Resolve(ctx, tagPrefix+tag)
		return err == nil && id == commit.String()
	}
	if len(line) == 0 || line[0].Tag == line[0].Version || !tagged(version) {
		return false
	}
	i := line.search(version)
	return i == len(line) || line[i].Version != version || !tagged(line[i].Tag)
}

// search returns the number of releases that are lower than version.
func (l releaseList) search(version string) int {
	i, _ := slices.BinarySearchFunc(l, version, func(r Release, v string) int { return semver.Compare(r.Version, v) })
	return i
}

// highestAncestor returns the highest release among tip and its ancestors, or the zero Release.
// The answer is mostly near the top, so the batches of candidates start small.
func (r *Repo) highestAncestor(ctx context.Context, line releaseList, tip object.ID) (Release, error) {
	for size := 4; len(line) > 0; size = min(4*size, ancestry.MaxCandidates) {
		var batch []Release
		var commits []object.ID
		for ; len(line) > 0 && len(batch) < size; line = line[:len(line)-1] {
			release := line[len(line)-1]
			id, err := (&resolver{Repo: r, rev: tagPrefix + release.Tag, mayFetch: true}).resolve(ctx)
			if errors.Is(err, errNotCommit) {
				continue
			} else if err != nil {
				return Release{}, err
			}
			batch = append(batch, release)
			commits = append(commits, id)
		}
		i, err := r.firstAncestor(ctx, tip, commits)
		if err != nil {
			return Release{}, fmt.Errorf("cannot tell which releases are ancestors of %.12s: %w", tip, err)
		}
		if i >= 0 {
			return batch[i], nil
		}
	}
	return Release{}, nil
}

// firstAncestor is ancestry.FirstAncestor with a cache. The hashes
// determine the answer, unless the repository has replace refs or grafts.
func (r *Repo) firstAncestor(ctx context.Context, tip object.ID, candidates []object.ID) (int, error) {
	const kind, minReads = "ancestor", 50 // commits, which take as long to read as an entry to write
	answers := cache.Open(r.opts.CacheDir)
	if r.rewrite.any() {
		answers = cache.Open("")
	}
	key := fmt.Sprint(tip, candidates)
	if data, ok := answers.Get(kind, key); ok {
		if i, err := strconv.Atoi(string(data)); err == nil && i < len(candidates) {
			return i, nil
		}
	}
	g := &graph{repo: r}
	i, err := ancestry.FirstAncestor(ctx, g, tip, candidates)
	if err == nil && g.reads >= minReads {
		answers.Put(kind, key, []byte(strconv.Itoa(i)))
	}
	return i, err
}
