package audit

import (
	"cmp"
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
	bare, _ := strings.CutPrefix(name, "v") // as some projects tag
	if _, found := slices.BinarySearch(r.tags, bare); found && semver.IsValid(name) {
		return bare
	}
	return ""
}

// A claim is a release's section, for the range that its notes name.
type claim struct {
	file    Changelog
	release changelog.Release
	since   string // a version, or "" for the previous release
	noTag   string // the version from which the notes count, if it has no tag
	result  report.AuditedSection
	covered []int // the lines of the sections that were judged
	failed  bool
}

// All audits every section of the files. A release that cannot be resolved is skipped.
func (a *Auditor) All(ctx context.Context, files []Changelog) (*report.Audit, error) {
	r, err := a.releases(ctx)
	if err != nil {
		return nil, err
	}
	claims := make([][]*claim, len(files))
	var commits []string
	for i, file := range files {
		for _, release := range file.Releases(r.tags) {
			claims[i] = append(claims[i], claimsOf(file, release, r)...)
		}
		for _, c := range claims[i] {
			if c.result.Reason == "" {
				commit, _ := r.git.Resolve(ctx, "refs/tags/"+c.result.Release) // judge meets the error again
				commits = append(commits, commit)
			}
		}
	}
	r.git.Prefetch(ctx, slices.DeleteFunc(commits, func(c string) bool { return c == "" }), []string{path.Join(r.dir, "go.mod"), path.Join(r.dir, "go.sum")})

	var group errgroup.Group
	group.SetLimit(width)
	for _, c := range slices.Concat(claims...) {
		if c.result.Reason == "" {
			group.Go(func() error { return a.judge(ctx, c, r) })
		}
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	if !hasVerdict(claims) && slices.ContainsFunc(slices.Concat(claims...), func(c *claim) bool { return c.result.Reason == noModule }) {
		// A release may be older than its module. A module that is not there today either is a mistake in the options.
		if _, err := a.engine.Compare(ctx, r.here, a.opts); errors.As(err, new(*compare.NoModuleError)) {
			return nil, err
		}
	}
	audit := &report.Audit{Scope: a.opts.Scope}
	for i, file := range files {
		audit.Sections = append(audit.Sections, results(file, claims[i])...)
		audit.Incomplete = audit.Incomplete || slices.ContainsFunc(claims[i], func(c *claim) bool { return c.failed })
	}
	return audit, nil
}

func hasVerdict(claims [][]*claim) bool {
	return slices.ContainsFunc(slices.Concat(claims...), func(c *claim) bool { return c.covered != nil })
}

func (a *Auditor) releases(ctx context.Context) (*releases, error) {
	here, err := a.repo.Range(ctx, compare.RangeSpec{From: "HEAD"}, a.opts)
	if err != nil {
		return nil, err
	}
	r := &releases{here: here, dir: here.Dir, byVersion: map[string]string{}}
	if r.git, err = a.repo.Git(ctx); err != nil {
		return nil, err
	}
	if r.tags, err = r.git.Tags(ctx); err != nil {
		return nil, err
	}
	all, err := r.git.Releases(ctx, r.dir)
	for _, release := range all {
		r.byVersion[release.Version] = release.Tag
	}
	return r, err
}

// claimsOf returns what a release's notes claim. One that cannot be judged has its reason.
func claimsOf(file Changelog, release changelog.Release, r *releases) (claims []*claim) {
	result := report.AuditedSection{Release: release.Names[0], File: file.Name, Line: release.Line, Verdict: report.VerdictSkipped}
	since := file.Claims(release)
	_, isTag := slices.BinarySearch(r.tags, result.Release)
	switch i := slices.IndexFunc(release.Names, func(name string) bool { return r.tag(name) != "" }); {
	case i < 0 && isTag:
		result.Reason = "a release of another module"
	case i < 0:
		result.Reason = "no tag"
	case len(since) == 0:
		result.Release, result.Reason = r.tag(release.Names[i]), noSection
	default:
		result.Release = r.tag(release.Names[i])
	}
	if result.Reason != "" {
		return []*claim{{file: file, release: release, result: result}}
	}
	for _, version := range since {
		c := &claim{file: file, release: release, result: result}
		switch {
		case semver.Compare(version, "v"+strings.TrimPrefix(path.Base(result.Release), "v")) >= 0: // a slip of the pen
		case r.tag(version) == "":
			c.noTag = version
		default:
			c.since = version
		}
		if !slices.ContainsFunc(claims, func(other *claim) bool { return other.since == c.since }) {
			claims = append(claims, c)
		}
	}
	return claims
}

// results returns a file's verdicts by line. Every section is among them, also one that no release took for its own.
func results(file Changelog, claims []*claim) (all []report.AuditedSection) {
	// Notes may make several claims, of which only some have a section of their own.
	judged, hasSection := map[int]bool{}, map[int]bool{}
	for _, c := range slices.Backward(claims) {
		if len(c.covered) > 0 && !judged[c.covered[0]] {
			all, hasSection[c.release.Line] = append(all, c.result), true
			for _, line := range c.covered {
				judged[line] = true
			}
		}
	}
	for _, c := range claims {
		if c.covered == nil && (c.result.Reason != noSection || !hasSection[c.release.Line]) {
			all, hasSection[c.release.Line] = append(all, c.result), true
		}
	}
	for _, line := range file.SectionLines() {
		s := report.AuditedSection{File: file.Name, Line: line, Verdict: report.VerdictSkipped, Reason: "no heading names its release"}
		if i, _ := slices.BinarySearchFunc(claims, line, func(c *claim, line int) int { return c.release.Line - line - 1 }); i > 0 {
			if c := claims[i-1]; c.covered == nil && c.result.Reason != noSection {
				continue // it is skipped with its release
			}
			s.Reason = "of another module, range or release than the heading above it names"
		}
		if !judged[line] {
			all = append(all, s)
		}
	}
	if len(all) == 0 {
		all = append(all, report.AuditedSection{File: file.Name, Line: 1, Verdict: report.VerdictSkipped, Reason: noSection})
	}
	slices.SortStableFunc(all, func(a, b report.AuditedSection) int { return a.Line - b.Line })
	return all
}
