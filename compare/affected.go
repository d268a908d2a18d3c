package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// Affected tells which of the releases that match a shell glob have what: an ID or
// alias of the vulnerability database, or MODULE@<VERSION. A release without
// go.mod has the status unknown, as has one that fails under [Options.AllowIncomplete].
func (r *Repository) Affected(ctx context.Context, what, pattern string, opts Options) (*report.Affected, error) {
	q, err := r.engine.query(ctx, what)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(q.Paths(), func(path string) bool { return opts.keeps(path) }) {
		return nil, fmt.Errorf("%s is about %s, which the module patterns leave out", what, text.Line(strings.Join(q.Paths(), ", ")))
	}
	releases, dir, err := r.releases(ctx, pattern, opts)
	if err != nil {
		return nil, err
	}
	resolved, err := r.resolveReleases(ctx, releases, opts)
	if err != nil {
		return nil, err
	}
	a := &report.Affected{Query: what, Scope: opts.scope(), Advisories: q.Advisories}
	for i, release := range releases {
		at := resolved[i]
		e := exposure(q, at, dir, release.Version, opts)
		e.Release, e.Commit = release.Tag, at.Commit
		a.Warnings = append(a.Warnings, at.warnings()...)
		if name := semver.MajorMinor(release.Version); len(a.Lines) == 0 || a.Lines[len(a.Lines)-1].Name != name {
			a.Lines = append(a.Lines, report.ReleaseLine{Name: name})
		}
		line := &a.Lines[len(a.Lines)-1]
		line.Releases = append(line.Releases, e)
	}
	a.Incomplete = len(a.Warnings) > 0
	for i := range a.Lines {
		sumUp(&a.Lines[i], releases)
		releases = releases[len(a.Lines[i].Releases):]
	}
	if len(q.Advisories) == 0 && !slices.ContainsFunc(a.Lines, hasModule) {
		a.Warnings = append(a.Warnings, neverRequired("releases", q.Paths()[0], resolved))
	}
	return a, nil
}

func (e *Engine) query(ctx context.Context, what string) (*vulndb.Query, error) {
	if strings.ContainsAny(what, "@/") {
		return vulndb.Below(what)
	}
	db, err := e.vulnDB()
	if err != nil {
		return nil, err
	}
	return db.Find(ctx, what)
}

// exposure returns the worst status that a release has in any of its modules.
// The module in dir is the one that has the release's version.
func exposure(q *vulndb.Query, at resolution, dir, version string, opts Options) report.Exposure {
	var all []report.Exposure
	for _, l := range at.lists {
		self := ""
		if l.Dir == dir {
			self = version
		}
		all = append(all, slices.DeleteFunc(q.Judge(l, self, func(path string) bool { return opts.keeps(path) }), func(e report.Exposure) bool {
			return len(l.Missing) > 0 && !isListed(l, e)
		})...)
	}
	if why := at.failure(); why != "" {
		all = append(all, report.Exposure{Status: report.StatusUnknown, Reason: strings.TrimPrefix(why, at.Name+": ")})
	}
	all = append(all, report.Exposure{Status: report.StatusAbsent})
	worstFirst := []report.Status{report.StatusAffected, report.StatusUnknown, report.StatusFixed, report.StatusAbsent}
	return slices.MinFunc(all, func(a, b report.Exposure) int {
		return cmp.Or(cmp.Compare(slices.Index(worstFirst, a.Status), slices.Index(worstFirst, b.Status)), cmp.Compare(distance(a), distance(b)))
	})
}

// distance orders equal statuses: what is or may be built comes first, and last
// Go itself, whose line is only a minimum.
func distance(e report.Exposure) int {
	nearestFirst := []moddiff.Use{moddiff.UseBuilt, "", moddiff.UseTest, moddiff.UseTool, moddiff.UseOther, moddiff.UseUnused}
	if vulndb.IsGo(e.Module) {
		return len(nearestFirst)
	}
	return slices.Index(nearestFirst, e.Use)
}

// isListed reports whether go.mod itself names the version, so that a missing file is unlikely to raise it.
func isListed(l *moddiff.BuildList, e report.Exposure) bool {
	return vulndb.IsGo(e.Module) ||
		slices.ContainsFunc(l.Requires, func(r moddiff.Requirement) bool { return r.Path == e.Module && r.Version == e.Version })
}

// sumUp sets a line's Status and FirstFixed. releases begins with the line's own.
func sumUp(line *report.ReleaseLine, releases []gitsrc.Release) {
	newest := slices.IndexFunc(releases[:len(line.Releases)], func(r gitsrc.Release) bool { return semver.Prerelease(r.Version) == "" })
	line.Status = line.Releases[max(newest, 0)].Status
	lastAffected := slices.IndexFunc(line.Releases, func(e report.Exposure) bool { return e.Status == report.StatusAffected })
	for _, e := range line.Releases[:max(lastAffected, 0)] {
		if e.Status != report.StatusUnknown {
			line.FirstFixed = e.Release
		}
	}
}

func hasModule(line report.ReleaseLine) bool {
	return slices.ContainsFunc(line.Releases, func(e report.Exposure) bool { return e.Module != "" })
}

// neverRequired keeps a mistyped path from passing for good news.
func neverRequired(places, path string, resolved []resolution) moddiff.Warning {
	var paths []string
	for _, at := range resolved {
		for _, l := range at.lists {
			for _, m := range l.Modules {
				paths = append(paths, m.Path)
			}
		}
	}
	slices.Sort(paths)
	w := moddiff.Warning{Code: moddiff.WarnAbsent, Module: path, Message: "none of these " + places + " has the module " + path}
	if near := text.Nearest(path, slices.Compact(paths), 3); len(near) > 0 {
		w.Message += "; the nearest are " + strings.Join(near, ", ")
	}
	return w
}
