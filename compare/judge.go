package compare

import (
	"cmp"
	"context"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/phrase"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// A judgement is a revision's status for each of a query's modules, in each of its own.
type judgement struct {
	exposures []report.Exposure
	warnings  []moddiff.Warning
	alone     *judgement // that of the modules without their go.work, if one governs any
}

// judgeAsBuilt is [Engine.judge], and also finds what the modules would be without their go.work.
func (e *Engine) judgeAsBuilt(ctx context.Context, q *vulndb.Query, at resolution, opts Options) (judgement, error) {
	j, err := e.judge(ctx, q, at, opts)
	isGoverned := func(s side) bool { return s.alone != nil }
	if err != nil || !slices.ContainsFunc(at.sides, isGoverned) {
		return j, err
	}
	at.sides = slices.Clone(at.sides)
	for i, s := range at.sides {
		if isGoverned(s) {
			at.sides[i] = *s.alone
		}
	}
	alone, err := e.judge(ctx, q, at, opts)
	j.alone = &alone
	return j, err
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
		j.warnings = union(j.warnings, whole.buildWarnings())
		for _, s := range whole.withTagged().parts() {
			subject, warnings, err := subjectOf(s)
			if err != nil {
				return j, err
			}
			j.warnings = union(j.warnings, warnings)
			platforms = subject.Platforms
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
		if dir := at.source.locate(path, at.rootPath()); dir != "" {
			own := at.source.repository().ownModule(ctx, at.source, path, dir, true)
			j.exposures = append(j.exposures, q.JudgeOwn(own, platforms))
		}
	}
	return j, ctx.Err()
}

// rootPath returns the path of the module at the top of the source, or "". It reads no file if that module is resolved.
func (at resolution) rootPath() string {
	for _, s := range at.sides {
		if s.list != nil && s.list.Dir == "." && slices.Contains(s.list.Members, s.list.Path) { // which a workspace does not
			return s.list.Path
		}
	}
	return pathAt(at.source.tree.FS, ".")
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
	if why := describeFailure(withoutRevision(at.cause())); why != "" {
		all = append(all, report.Exposure{Status: report.StatusUnknown, Reason: why})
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
	if j.alone != nil {
		e = notingWorkspace(e, j.alone.worst(at))
	}
	return e
}

// notingWorkspace says in e if the release has another status without its go.work, as importers and go install build it.
func notingWorkspace(e, alone report.Exposure) report.Exposure {
	if e.Status == alone.Status {
		return e
	}
	decided := span.Format("go.work decides this, and without it the status is %s", span.Name(string(alone.Status)))
	e.Reason = span.Join("; ", span.Foreign(e.Reason), decided).String()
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
	namesVersion := func(r moddiff.Requirement) bool { return r.Path == e.Module && r.Version == e.Version }
	return vulndb.IsGo(e.Module) || slices.ContainsFunc(l.Requires, namesVersion)
}
