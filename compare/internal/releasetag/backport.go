package releasetag

import (
	"context"
	"path"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/gitsrc"
)

// LastOfLineBefore returns the tag of the highest release below q.Name's minor
// line whose commit is not newer than q.Commit, or "" if there is none.
// An empty q.Commit is the working tree, which is newer than any commit.
func LastOfLineBefore(ctx context.Context, repo *gitsrc.Repo, q gitsrc.ReleaseQuery) (string, error) {
	all, err := repo.Releases(ctx, q.Dir)
	if err != nil {
		return "", err
	}
	var to gitsrc.Commit
	if q.Commit != "" {
		if to, err = repo.Commit(ctx, q.Commit); err != nil {
			return "", err
		}
	}
	line := semver.MajorMinor("v" + strings.TrimPrefix(path.Base(q.Name), "v"))
	for _, r := range finalsNewestFirst(all) {
		if semver.Compare(r.Version, line) >= 0 {
			continue
		}
		commit, err := tagCommit(ctx, repo, r.Tag)
		if err != nil {
			return "", err
		}
		if q.Commit == "" || !commit.Time.After(to.Time) {
			return r.Tag, nil
		}
	}
	return "", nil
}
