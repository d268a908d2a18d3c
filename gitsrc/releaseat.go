package gitsrc

import (
	"context"
	"errors"
	"path"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/gitsrc/internal/object"
)

// ReleaseAt returns the release that q.Commit is, or the zero Release. It also returns that
// if q.Name is a version of the module: then the name says which release the commit is.
//
// Of several tags on the commit, those that the clone has come first, since CI fetches
// only the one that was pushed. Then a release comes before a pre-release, and then the highest.
func (r *Repo) ReleaseAt(ctx context.Context, q ReleaseQuery) (Release, error) {
	return r.releaseAt(ctx, q, r.lacksTags(ctx))
}

// LocalReleaseAt is [Repo.ReleaseAt] without asking a clone's remote, unless a revision came from there.
func (r *Repo) LocalReleaseAt(ctx context.Context, q ReleaseQuery) (Release, error) {
	return r.releaseAt(ctx, q, r.layout != nil && r.origin().newer.Load())
}

func (r *Repo) releaseAt(ctx context.Context, q ReleaseQuery, withRemote bool) (Release, error) {
	ids, err := parseHashes(q.Commit)
	if err != nil {
		return Release{}, err
	}
	commit := ids[0]
	dir := path.Clean(q.Dir)
	line, err := r.releaseList(ctx, releaseKey{dir: dir, withRemote: withRemote})
	if err != nil {
		return Release{}, err
	}
	if r.versionNamed(ctx, line, q, commit) != "" {
		return Release{}, nil
	}
	local, err := r.tagNames(ctx, false)
	if err != nil {
		return Release{}, err
	}

	// The candidates go by rank, the highest first in each, so that few tags are read for a recent release.
	var ranks [4][]Release
	for _, release := range slices.Backward(line) {
		rank := 0
		if _, isLocal := slices.BinarySearch(local, release.Tag); !isLocal {
			rank += 2
		}
		if semver.Prerelease(release.Version) != "" {
			rank++
		}
		ranks[rank] = append(ranks[rank], release)
	}
	for _, release := range slices.Concat(ranks[:]...) {
		id, err := r.tagTarget(ctx, release.Tag)
		if _, unknown := errors.AsType[*UnknownRevisionError](err); unknown && ctx.Err() == nil {
			continue // it names no commit
		}
		if err != nil {
			return Release{}, err
		}
		if id == commit {
			return release, nil
		}
	}
	return Release{}, nil
}

// tagTarget returns the object behind a tag, without reading it if the list of tags tells.
func (r *Repo) tagTarget(ctx context.Context, tag string) (object.ID, error) {
	if ref := r.tags.listed(tagPrefix + tag); ref.Peeled != "" && !r.rewrite.any() {
		return ref.Peeled, nil
	}
	return (&resolver{Repo: r, rev: tagPrefix + tag, mayFetch: true}).resolve(ctx)
}
