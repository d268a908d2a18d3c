package compare

import (
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/compare/internal/plan"
	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/goversion"
	"github.com/moddiff/moddiff/internal/pathname"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// Plan returns, for each module of each revision, the smallest bumps that close its imported vulnerabilities or,
// if only has any IDs or aliases, those. Revisions are as for [Repository.AffectedIn]; none is the working tree.
// It always reads the imports and the whole build list, and writes to none of the project's files.
// [Options.Inspect] adds the rules that need it to the check of each step.
func (r *Repository) Plan(ctx context.Context, revisions, only []string, opts Options) (*report.Plans, error) {
	if opts.Workspace {
		return nil, text.Errorf("a plan is for a module, and not for a workspace as a whole").
			Advise("Choose its modules: each is judged as its go.work builds it.")
	}
	isNoRevision := func(name string) bool { return pathname.IsPath(name) || r.isPublished(ctx, name) }
	if i := slices.IndexFunc(revisions, isNoRevision); i >= 0 {
		return nil, text.Errorf("%s is no revision of the repository, so there is no go.mod to plan for", revisions[i]).
			Advise("Name a branch, a tag or a commit.")
	}
	if len(revisions) == 0 {
		revisions = []string{""}
	}
	opts.Scope = moddiff.ScopeAll
	opts.Imports = true
	opts.Vulns = true
	opts.Check = &Check{Preset: "patch", isOfPlan: true}

	named, err := r.engine.entriesNamed(ctx, only, opts)
	if err != nil {
		return nil, err
	}
	targets, err := r.targets(ctx, revisions, opts)
	if err != nil {
		return nil, err
	}
	resolved, err := r.resolveTargets(ctx, targets, r.engine.sides, opts)
	if err != nil {
		return nil, err
	}
	parts, err := inOrder(ctx, resolved, func(ctx context.Context, at resolution) (*report.Plans, error) {
		return r.engine.planRevision(ctx, at, named, opts)
	})
	if err != nil {
		return nil, err
	}
	all := &report.Plans{Only: named.ids, Filtered: len(opts.Include)+len(opts.Exclude) > 0}
	for _, part := range parts {
		all.Plans = append(all.Plans, part.Plans...)
		all.Warnings = union(all.Warnings, part.Warnings)
		all.Incomplete = all.Incomplete || part.Incomplete
	}
	return all, nil
}

// namedEntries are those that a plan is asked for. If there are none, it is for all that are imported.
type namedEntries struct {
	ids     []string // sorted
	modules []string // the paths that they cover
}

// entriesNamed returns the entries that have these IDs or aliases.
func (e *Engine) entriesNamed(ctx context.Context, names []string, opts Options) (namedEntries, error) {
	db, err := e.vulnDB()
	if err != nil {
		return namedEntries{}, err
	}
	var named namedEntries
	for _, name := range names {
		q, err := db.Find(ctx, name, "")
		if err != nil {
			return namedEntries{}, err
		}
		if err := opts.checkKeepsAny(name, q); err != nil {
			return namedEntries{}, err
		}
		for _, advisory := range q.Advisories {
			named.ids = sortedUnion(named.ids, []string{advisory.ID})
		}
		named.modules = union(named.modules, q.Paths())
	}
	return named, nil
}

func (e *Engine) planRevision(ctx context.Context, at resolution, only namedEntries, opts Options) (*report.Plans, error) {
	all := &report.Plans{Warnings: at.warnings()}
	all.Incomplete = len(all.Warnings) > 0
	if at.noModule {
		all.Warnings = append(all.Warnings, moddiff.Warning{
			Code: moddiff.WarnAbsent,
			What: span.Format("there is no plan for %s: %s", span.Name(at.Name), span.Foreign(at.failure())),
		})
	}
	var chosen []*modulePlan
	for _, s := range dependentsFirst(at.sides) {
		m, err := e.newModulePlan(ctx, s, only.ids, opts)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, m)
	}
	if err := searchAll(ctx, chosen); err != nil {
		return nil, err
	}
	for _, m := range chosen {
		one, warnings, err := m.result(ctx, chosen, only)
		if err != nil {
			return nil, err
		}
		one.Incomplete = len(at.warnings()) > 0 || m.unjudged != nil
		all.Plans = append(all.Plans, one)
		all.Warnings = union(all.Warnings, warnings)
		isUnavailable := func(open report.OpenVuln) bool { return open.Reason == report.OpenUnavailable }
		all.Incomplete = all.Incomplete || one.Incomplete || slices.ContainsFunc(one.Open, isUnavailable)
	}
	return all, nil
}

// newModulePlan returns a side's, before the search. The entries of only are planned for even if the config allows them.
func (e *Engine) newModulePlan(ctx context.Context, s side, only []string, opts Options) (*modulePlan, error) {
	config, err := e.findConfig(ctx, opts.Check, []end{{s.source, s.place}})
	if err != nil {
		return nil, err
	}
	today := opts.today()
	allows := func(m vulndb.Match) bool {
		return !slices.Contains(only, m.ID) && config.AllowsVuln(m.ID, m.Aliases, m.Module, m.Version, today)
	}
	m := &modulePlan{planner: &planner{engine: e, side: s, opts: opts, allows: allows}}
	if len(only) > 0 {
		m.isNamed = func(entry plan.Entry) bool { return slices.Contains(only, entry.ID) }
	}
	return m, nil
}

// result returns what the search found, with the commands and the cost of each step.
func (m *modulePlan) result(
	ctx context.Context, chosen []*modulePlan, only namedEntries,
) (report.Plan, []moddiff.Warning, error) {
	p, s, found := m.planner, m.side, m.found
	packagesMatter := len(only.ids) == 0 // a named entry counts whether or not it is imported
	result := report.Plan{
		Revision: s.source.Revision,
		Module:   s.list.Path,
		Dir:      s.place.Dir,
		Go:       s.list.Go,
		Narrowed: len(s.build.Platforms) > 0 || packagesMatter && len(s.build.Packages) > 0,
		Open:     leftOpen(found, only.ids),
	}
	beyond, err := p.beyondBumps(ctx, only)
	if err != nil {
		return report.Plan{}, nil, err
	}
	result.Toolchain = beyond.toolchain
	result.Open = append(result.Open, beyond.open...)
	var effects []report.SiblingEffect // of the steps so far
	for _, step := range found.Steps {
		next, err := p.after(ctx, step.Bumps)
		if err != nil {
			return report.Plan{}, nil, err
		}
		described, err := p.describe(ctx, step, next, chosen, only)
		if err != nil {
			return report.Plan{}, nil, err
		}
		described.Introduces = append(described.Introduces, vulnsOf(m.comingBack(step.Stage, chosen))...)
		described.Siblings = m.effectsOn(chosen, step)
		effects = append(effects, described.Siblings...)
		described.Go = m.goLineAfter(effects, chosen, described.Go)
		if goversion.RaisesLanguage(step.After.Go, described.Go) {
			described.NeedsGo = described.Go
		}
		result.Steps = append(result.Steps, described)
		p = next
	}
	if s.workspaceErr != nil {
		beyond.warnings = append(beyond.warnings, brokenWorkspace(s.workspaceErr))
	}
	if m.unjudged != nil {
		beyond.warnings = append(beyond.warnings, moddiff.Warning{
			Code: moddiff.WarnWorkspace,
			What: span.Format("cannot tell what the other modules' steps bring into %s: %s",
				span.Path(s.list.Path), span.Foreign(causeOnOneLine(m.unjudged))),
		})
	}
	return result, beyond.warnings, nil
}

// describe returns a step, which leads from p to next, with its commands and its cost.
func (p *planner) describe(
	ctx context.Context, step plan.Step, next *planner, chosen []*modulePlan, only namedEntries,
) (report.Step, error) {
	edits := p.edits(next, chosen)
	commands, err := edits.Commands()
	if err != nil {
		return report.Step{}, err
	}
	opts := p.opts
	opts.Modules = []string{edits.Module.Dir}
	opts.Skip = nil
	opts.Include, opts.Exclude = nil, nil // they choose what to fix, and hide no cost
	checked, err := p.engine.check(ctx, Range{From: p.side.source, To: next.side.source, Dir: p.side.place.Dir}, opts)
	if err != nil {
		return report.Step{}, err
	}
	beyond, err := next.beyondBumps(ctx, only)
	if err != nil {
		return report.Step{}, err
	}
	described := report.Step{
		Go:         step.After.Go,
		NeedsGo:    step.NeedsGo,
		BuildWith:  beyond.toolchain.BuildWith,
		Bumps:      step.Bumps.Sorted(),
		Unused:     edits.Unused,
		Commands:   commands,
		Fixes:      vulnsOf(step.Fixes),
		Avoids:     vulnsOf(step.Avoids),
		Introduces: vulnsOf(step.Introduces),
		BuiltMoves: builtMoves(p.side, next.side),
		NotChecked: checked.checklist.LookupFailed,
	}
	for _, code := range step.Forced {
		described.Followed = append(described.Followed, module.Version{Path: code, Version: step.Bumps[code]})
	}
	described.Findings = slices.DeleteFunc(checked.checklist.Findings, func(f report.Finding) bool { return f.Rule == "open" })
	return described, nil
}

// builtMoves counts the modules that begin or cease to be built, or are built from other code.
func builtMoves(before, after side) (n int) {
	was, now := before.builtCode(), after.builtCode()
	for path, code := range now {
		if was[path] != code {
			n++
		}
	}
	for path := range was {
		if _, stays := now[path]; !stays {
			n++
		}
	}
	return n
}

// builtCode returns the code of each module that is built, by the module's path.
func (s side) builtCode() map[string]module.Version {
	list := s.asBuilt().list
	built := map[string]module.Version{}
	for _, m := range list.Modules {
		if list.Usage.Of(m.Path).Use == moddiff.UseBuilt {
			built[m.Path] = codeOf(m)
		}
	}
	return built
}

func vulnsOf(entries []plan.Entry) (vulns []moddiff.Vuln) {
	for _, e := range entries {
		v := e.Vuln
		v.FixedIn = ""
		vulns = append(vulns, v)
	}
	return vulns
}

// leftOpen returns what a plan does not close, of what it was asked about and of what its steps introduce.
func leftOpen(found *plan.Plan, only []string) (open []report.OpenVuln) {
	isIntroduced := map[plan.Key]bool{}
	for _, step := range found.Steps {
		for _, e := range step.Introduces {
			isIntroduced[e.Key()] = true
		}
	}
	for _, e := range found.End().Entries {
		isNamed := slices.Contains(only, e.ID)
		isAskedAbout := (len(only) == 0 || isNamed) && !e.IsFiltered
		if !isAskedAbout && !isIntroduced[e.Key()] {
			continue
		}
		left := report.OpenVuln{Vuln: e.Vuln, Version: e.Version}
		switch cause := found.Unavailable[e.Key()]; {
		case e.Allowed:
			left.Reason = report.OpenAllowed
		case e.IsReplaced():
			left.Reason, left.Replacement = report.OpenReplaced, e.Replacement
		case !e.Imported && !isNamed:
			left.Reason = report.OpenNotImported
		case cause != nil:
			left.Reason = report.OpenUnavailable
			left.Cause = causeOnOneLine(cause)
		case found.Refused[e.Key()]:
			left.Reason = report.OpenNoFix
			left.Cause = "its fix, " + e.FixedIn + ", is retracted or excluded"
			left.FixElsewhere = e.FixElsewhere()
		case e.FixedIn != "":
			left.Reason, left.Cause = report.OpenNoFix, "no version closes it together with the others"
		default:
			left.Reason = report.OpenNoFix
			left.FixElsewhere = e.FixElsewhere()
		}
		open = append(open, left)
	}
	return open
}

// causeOnOneLine returns an error's summary and details.
func causeOnOneLine(err error) string {
	if unavailable, ok := errors.AsType[*plan.UnavailableError](err); ok {
		err = unavailable.Err
	}
	parts := append([]string{text.Summary(err)}, text.Explain(err).Details...)
	return strings.Join(strings.Fields(strings.Join(parts, "; ")), " ")
}
