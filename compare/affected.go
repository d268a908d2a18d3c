package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/phrase"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// Affected is [Repository.AffectedIn] for one revision or pattern.
func (r *Repository) Affected(ctx context.Context, what, pattern string, opts Options) (*report.Affected, error) {
	return r.AffectedIn(ctx, what, []string{pattern}, opts)
}

// AffectedIn tells which of the revisions have what: an ID or alias of the vulnerability database, or
// MODULE@<VERSION. A revision is a name as for [Repository.Source], or a shell glob for releases or, if it matches
// none, for branches. One without go.mod has the status unknown, as has one that fails under [Options.AllowIncomplete].
func (r *Repository) AffectedIn(ctx context.Context, what string, revisions []string, opts Options) (*report.Affected, error) {
	if len(revisions) == 0 {
		revisions = []string{"*"}
	}
	opts, err := r.engine.withProgramsAmong(revisions, opts)
	if err != nil {
		return nil, err
	}
	q, err := r.engine.query(ctx, what)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(q.Paths(), func(path string) bool { return opts.keeps(path) }) {
		return nil, fmt.Errorf("%s is about %s, which the module patterns leave out", what, text.Line(strings.Join(q.Paths(), ", ")))
	}
	targets, err := r.targets(ctx, revisions, opts)
	if err != nil {
		return nil, err
	}
	resolved, err := r.resolveTargets(ctx, targets, r.engine.builtSides, opts)
	if err != nil {
		return nil, err
	}
	judged, err := inOrder(ctx, resolved, func(ctx context.Context, at resolution) (judgement, error) {
		return r.engine.judge(ctx, q, at, opts)
	})
	if err != nil {
		return nil, err
	}

	a := &report.Affected{Query: what, Scope: opts.scope(), Advisories: q.Advisories}
	for i, at := range resolved {
		a.Incomplete = a.Incomplete || len(at.warnings()) > 0
		a.Warnings = union(a.Warnings, slices.Concat(at.warnings(), judged[i].warnings))
		a.Lines = addToLines(a.Lines, targets[i], judged[i].worst(at))
	}
	for i := range a.Lines {
		sumUp(&a.Lines[i], targets)
		targets = targets[len(a.Lines[i].Releases):]
	}
	if len(q.Advisories) == 0 && !slices.ContainsFunc(a.Lines, hasModule) {
		a.Warnings = append(a.Warnings, neverRequired(span.Words("releases"), q.Paths()[0], resolved))
	}
	return a, nil
}

// builtSides returns a source's modules as go build would build them, in their workspace if one governs them.
func (e *Engine) builtSides(ctx context.Context, s *Source, opts Options) ([]side, error) {
	sides, err := e.sides(ctx, s, opts)
	if err != nil {
		return nil, err
	}
	return inOrder(ctx, sides, func(ctx context.Context, s side) (side, error) { return e.built(ctx, s, opts) })
}

// addToLines puts a release on the line of its minor version. Any other revision is a line of its own.
func addToLines(lines []report.ReleaseLine, t target, e report.Exposure) []report.ReleaseLine {
	line := report.ReleaseLine{Name: semver.MajorMinor(t.version)}
	if t.version == "" {
		line = report.ReleaseLine{Name: e.Release, Untagged: true}
	}
	if len(lines) == 0 || line.Untagged || lines[len(lines)-1].Name != line.Name {
		lines = append(lines, line)
	}
	last := &lines[len(lines)-1]
	last.Releases = append(last.Releases, e)
	return lines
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

// A judgement is a revision's status for each of a query's modules, in each of its own.
type judgement struct {
	exposures []report.Exposure
	warnings  []moddiff.Warning
}

func (e *Engine) judge(ctx context.Context, q *vulndb.Query, at resolution, opts Options) (judgement, error) {
	var j judgement
	keep := func(path string) bool { return opts.keeps(path) }
	paths := slices.DeleteFunc(q.Paths(), func(path string) bool { return !keep(path) })
	search := ownSearch{wanted: func(path string) bool { return slices.Contains(paths, path) }, history: true}
	subjectOf := func(s side) (vulndb.Subject, []moddiff.Warning, error) {
		if !slices.ContainsFunc(paths, vulndb.IsGo) {
			return s.subjectWithoutGo(ctx, search), nil, nil
		}
		return e.vulnSubject(ctx, s, search, opts)
	}

	isOwn := map[string]bool{}
	var platforms []string
	for _, whole := range at.sides {
		for _, s := range whole.withTagged().parts() {
			subject, warnings, err := subjectOf(s)
			if err != nil {
				return j, err
			}
			j.warnings, platforms = union(j.warnings, warnings), subject.Platforms
			for _, own := range subject.Own {
				isOwn[own.Path] = true
			}
			for _, found := range q.Judge(subject, keep) {
				if len(s.list.Missing) == 0 || isOwn[found.Module] || isListed(s.list, found) {
					j.exposures = append(j.exposures, s.notingTags(found))
				}
			}
		}
	}
	if at.source == nil || at.source.repository() == nil || len(opts.Modules) > 0 {
		return j, ctx.Err()
	}
	// A release of the repository is also one of its other modules.
	for _, path := range paths {
		if isOwn[path] || vulndb.IsGo(path) {
			continue
		}
		if dir := at.source.locate(path); dir != "" {
			own := at.source.repository().ownModule(ctx, at.source, path, dir, true)
			j.exposures = append(j.exposures, q.JudgeOwn(own, platforms))
		}
	}
	return j, ctx.Err()
}

// notingTags says in e which build tags it takes for s to be affected, if any.
func (s side) notingTags(e report.Exposure) report.Exposure {
	if tags := s.tagsThatBuild(e.Module); len(tags) > 0 && e.Status == report.StatusAffected {
		e.Reason = span.Format("it is built %s", phrase.OnlyWith(tags)).String()
	}
	return e
}

// worst returns the worst status that a revision has in any of its modules.
func (j judgement) worst(at resolution) report.Exposure {
	all := slices.Clone(j.exposures)
	if why := at.failure(); why != "" {
		all = append(all, report.Exposure{Status: report.StatusUnknown, Reason: strings.TrimPrefix(why, at.Name+": ")})
	}
	all = append(all, report.Exposure{Status: report.StatusAbsent})
	worstFirst := []report.Status{report.StatusAffected, report.StatusUnknown, report.StatusFixed, report.StatusAbsent}
	e := slices.MinFunc(all, func(a, b report.Exposure) int {
		byStatus := cmp.Compare(slices.Index(worstFirst, a.Status), slices.Index(worstFirst, b.Status))
		return cmp.Or(byStatus, cmp.Compare(distance(a), distance(b)))
	})
	e.Release, e.Commit = at.Name, at.Commit
	for _, other := range all { // also where a module decides, it matters by which Go the rest was fixed
		e.BuiltWith = cmp.Or(e.BuiltWith, other.BuiltWith)
	}
	return e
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

// sumUp sets a line's Status, FirstFixed and FixedBy. targets begins with the line's own.
func sumUp(line *report.ReleaseLine, targets []target) {
	newest := slices.IndexFunc(targets[:len(line.Releases)], func(t target) bool { return semver.Prerelease(t.version) == "" })
	line.Status, line.Newest = line.Releases[max(newest, 0)].Status, max(newest, 0)
	lastAffected := slices.IndexFunc(line.Releases, func(e report.Exposure) bool { return e.Status == report.StatusAffected })
	if lastAffected <= 0 {
		return
	}
	if next := line.Releases[lastAffected-1]; next.Status != report.StatusUnknown {
		line.FirstFixed = next.Release
		return
	}
	for _, e := range line.Releases[:lastAffected] {
		if e.Status != report.StatusUnknown {
			line.FixedBy = e.Release
		}
	}
}

func hasModule(line report.ReleaseLine) bool {
	return slices.ContainsFunc(line.Releases, func(e report.Exposure) bool { return e.Module != "" })
}
