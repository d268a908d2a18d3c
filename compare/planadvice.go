package compare

import (
	"context"
	"maps"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/plan"
	"github.com/moddiff/moddiff/compare/internal/policy"
	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/internal/goversion"
	"github.com/moddiff/moddiff/moddiff"
)

// remedies returns the bumps that close each vulnerability which the range introduces. It plans for one
// dependency at a time. If a version that a plan needs is unavailable there is no remedy, and the
// checklist advises the fix that the database names.
func (e *Engine) remedies(ctx context.Context, m comparedModule, opts Options) (map[policy.VulnKey]policy.Remedy, error) {
	introduced := m.introducedWithFix()
	hasGraph := m.to.list != nil && !m.compiled && opts.resolvedScope() == moddiff.ScopeAll
	if len(introduced) == 0 || !hasGraph || m.To.Workspace || opts.Check.isOfPlan {
		return nil, nil
	}
	opts.Imports = m.to.graph != nil
	allowsNone := func(vulndb.Match) bool { return false }
	p := &planner{engine: e, side: m.to, opts: opts, allows: allowsNone}
	whole, err := p.sideOf(ctx, m.to.source, opts.Imports) // the scope may have narrowed m.to
	if err != nil {
		return nil, unlessUnavailable(ctx, err)
	}
	p.side = whole

	paths := slices.Sorted(maps.Keys(introduced))
	plans, err := inOrder(ctx, paths, func(ctx context.Context, path string) (*plan.Plan, error) {
		return plan.Search(ctx, p.project(), func(e plan.Entry) bool {
			return e.Module == path && slices.Contains(introduced[path], e.ID)
		})
	})
	if err != nil {
		return nil, unlessUnavailable(ctx, err)
	}
	remedies := map[policy.VulnKey]policy.Remedy{}
	for i, path := range paths {
		for _, id := range introduced[path] {
			if remedy, ok := remedyOf(plans[i], plan.Key{ID: id, Module: path}); ok {
				remedies[policy.VulnKey{ID: id, Module: path}] = remedy
			}
		}
	}
	return remedies, nil
}

// introducedWithFix returns, by module, the IDs that the move brings into dependencies, and that have a fix.
func (m comparedModule) introducedWithFix() map[string][]string {
	vulns := m.drift.Vulns
	if m.workspace != nil {
		vulns = slices.Concat(vulns, m.workspace.drift.Vulns)
	}
	ids := map[string][]string{}
	for _, v := range vulns {
		if !v.Fixed && !v.Own && !vulndb.IsGo(v.Module) && v.FixedIn != "" {
			ids[v.Module] = append(ids[v.Module], v.ID)
		}
	}
	return ids
}

// remedyOf sums up the steps of a plan, as far as the one that closes an entry.
// If none does, an empty remedy is known only where the fix is retracted or excluded.
func remedyOf(found *plan.Plan, key plan.Key) (_ policy.Remedy, isKnown bool) {
	isWanted := func(e plan.Entry) bool { return e.Key() == key }
	var remedy policy.Remedy
	bumps := plan.Bumps{}
	for _, step := range found.Steps {
		maps.Copy(bumps, step.Bumps)
		for _, e := range step.Introduces {
			remedy.Introduces = sortedUnion(remedy.Introduces, []string{e.ID})
		}
		if !slices.ContainsFunc(step.Fixes, isWanted) {
			continue
		}
		delete(bumps, key.Module)
		remedy.Version = step.After.Versions[key.Module]
		remedy.Others = bumps.Sorted()
		if goversion.RaisesLanguage(found.Start.Go, step.After.Go) {
			remedy.Go = step.After.Go
		}
		return remedy, remedy.Version != ""
	}
	return policy.Remedy{}, found.Refused[key]
}

// unlessUnavailable returns err if it must end the run, and nil if it only means that something is unavailable.
func unlessUnavailable(ctx context.Context, err error) error {
	if ctx.Err() != nil || isTampered(err) {
		return err
	}
	return nil
}
