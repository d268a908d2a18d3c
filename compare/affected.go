package compare

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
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
	if err := opts.checkKeepsAny(what, q); err != nil {
		return nil, err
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
		return r.engine.judgeAsBuilt(ctx, q, at, opts)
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

// checkKeepsAny fails if the module patterns leave out all that a query is about.
func (o Options) checkKeepsAny(what string, q *vulndb.Query) error {
	if slices.ContainsFunc(q.Paths(), func(path string) bool { return o.keeps(path) }) {
		return nil
	}
	paths := text.Line(strings.Join(q.Paths(), ", "))
	return fmt.Errorf("%s is about %s, which the module patterns leave out", what, paths)
}

// builtSides returns a source's modules as go build would build them, in their workspace if one governs them.
func (e *Engine) builtSides(ctx context.Context, s *Source, opts Options) ([]side, error) {
	opts.Vulns = true // so that the config's platforms count
	sides, err := e.sides(ctx, s, opts)
	if err != nil {
		return nil, err
	}
	return inOrder(ctx, sides, func(ctx context.Context, s side) (side, error) {
		built, err := e.built(ctx, s, opts)
		if err != nil || s.list == nil {
			return built, err
		}
		built.unreadSettings = e.unreadSettings(s)
		if built.place != s.place {
			built.alone = &s
		}
		return built, nil
	})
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
	return db.Find(ctx, what, "To look for versions anyway, name 'MODULE@<VERSION'.")
}

// sumUp sets a line's Status, FirstFixed and FixedBy. targets begins with the line's own.
func sumUp(line *report.ReleaseLine, targets []target) {
	newest := slices.IndexFunc(targets[:len(line.Releases)], func(t target) bool { return semver.Prerelease(t.version) == "" })
	line.Newest = max(newest, 0) // a line may have only pre-releases
	line.Status = line.Releases[line.Newest].Status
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
