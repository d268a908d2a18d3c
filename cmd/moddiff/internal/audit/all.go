package audit

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
	"golang.org/x/sync/errgroup"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/changelog"
	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/report"
)

// width is how many sections are worked on at once.
const width = 8

// A Changelog is a file with the name that its user gave it.
type Changelog struct {
	Name string
	*changelog.File
}

// releases are the tags of a repository, and among them those of the chosen modules.
type releases struct {
	git       *gitsrc.Repo
	here      compare.Range // from HEAD to the working tree
	dir       string
	tags      []string
	byVersion map[string]string
}

// tag returns the tag of a release as notes name it, or "".
func (r *releases) tag(name string) string {
	dir, version := path.Split(name)
	if tag := r.byVersion[version]; dir == "" && tag != "" || tag == name {
		return tag
	}
	bare := strings.TrimPrefix(name, "v") // as some projects tag
	if r.hasTag(bare) && semver.IsValid(name) {
		return bare
	}
	return ""
}

func (r *releases) hasTag(name string) bool {
	_, found := slices.BinarySearch(r.tags, name)
	return found
}

// All audits every section of the files. A release that cannot be resolved is skipped.
func (a *Auditor) All(ctx context.Context, files []Changelog) (*report.Audit, error) {
	r, err := a.releases(ctx)
	if err != nil {
		return nil, err
	}
	byFile := make([][]*claim, len(files))
	for i, file := range files {
		for _, release := range file.Releases(r.tags) {
			byFile[i] = append(byFile[i], claimsOf(file, release, r)...)
		}
	}
	claims := slices.Concat(byFile...)
	if err := a.judgeAll(ctx, claims, r); err != nil {
		return nil, err
	}

	meets := func(why obstacle) bool {
		return slices.ContainsFunc(claims, func(c *claim) bool { return c.obstacle == why })
	}
	if meets(lacksModule) && !meets(noObstacle) {
		// A release may be older than its module. A module that is not there today either is a mistake in the options.
		if _, err := a.engine.Compare(ctx, r.here, a.opts); errors.As(err, new(*compare.NoModuleError)) {
			return nil, err
		}
	}
	audit := &report.Audit{Scope: a.opts.Scope, Incomplete: meets(unresolved)}
	for i, file := range files {
		audit.Sections = append(audit.Sections, results(file, byFile[i])...)
	}
	return audit, nil
}

func (a *Auditor) judgeAll(ctx context.Context, claims []*claim, r *releases) error {
	pending := slices.DeleteFunc(slices.Clone(claims), func(c *claim) bool { return c.obstacle != noObstacle })
	var commits []string
	for _, c := range pending {
		if commit, err := r.git.Resolve(ctx, "refs/tags/"+c.result.Release); err == nil { // judge meets an error again
			commits = append(commits, commit)
		}
	}
	r.git.Prefetch(ctx, commits, []string{path.Join(r.dir, "go.mod"), path.Join(r.dir, "go.sum")})

	var group errgroup.Group
	group.SetLimit(width)
	for _, c := range pending {
		group.Go(func() error { return a.judge(ctx, c, r) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func (a *Auditor) releases(ctx context.Context) (*releases, error) {
	here, err := a.repo.Range(ctx, compare.RangeSpec{From: "HEAD"}, a.opts)
	if err != nil {
		return nil, err
	}
	git, err := a.repo.Git(ctx)
	if err != nil {
		return nil, err
	}
	tags, err := git.Tags(ctx)
	if err != nil {
		return nil, err
	}
	all, err := git.Releases(ctx, here.Dir)
	if err != nil {
		return nil, err
	}
	r := &releases{git: git, here: here, dir: here.Dir, tags: tags, byVersion: map[string]string{}}
	for _, release := range all {
		r.byVersion[release.Version] = release.Tag
	}
	return r, nil
}
