package compare

import (
	"context"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// beyondBumps is what no move of a dependency closes: the entries of Go, and those of the project's own code.
type beyondBumps struct {
	toolchain report.Toolchain
	open      []report.OpenVuln
	warnings  []moddiff.Warning
}

func (p *planner) beyondBumps(ctx context.Context, only namedEntries) (beyondBumps, error) {
	db, err := p.engine.vulnDB()
	if err != nil {
		return beyondBumps{}, err
	}
	s := p.side.asBuilt()
	listed, warnings, err := p.engine.openVulns(ctx, s, p.opts)
	if err != nil {
		return beyondBumps{}, err
	}
	isWanted := func(v moddiff.Vuln) bool {
		if len(only.ids) > 0 {
			return slices.Contains(only.ids, v.ID)
		}
		s.annotate(&v, p.opts)
		isUsed := v.Imported == nil || *v.Imported || v.Module == "toolchain" // which runs, and is never imported
		return isUsed && !p.allows(vulndb.Match{Vuln: v}) && p.opts.keeps(v.Module)
	}
	beyond := beyondBumps{toolchain: report.Toolchain{BuiltWith: listed.BuiltWith}}
	for _, w := range warnings {
		_, isDependency := s.list.Lookup(w.Module) // one that is replaced, which the plan lists
		isOfOthers := w.Module != "" && len(only.ids) > 0 && !slices.Contains(only.modules, w.Module)
		if !isDependency && !isOfOthers {
			beyond.warnings = append(beyond.warnings, w)
		}
	}
	for _, v := range listed.Vulns {
		isGo := vulndb.IsGo(v.Module)
		switch {
		case !isGo && !v.Own, !isWanted(v):
		case isGo && v.FixedIn != "":
			beyond.toolchain.Fixes = sortedUnion(beyond.toolchain.Fixes, []string{v.ID})
		default:
			beyond.open = append(beyond.open, report.OpenVuln{Vuln: v, Reason: report.OpenNoFix})
		}
	}
	if len(beyond.toolchain.Fixes) > 0 {
		beyond.toolchain.BuildWith, err = db.GoWithout(ctx, listed.BuiltWith.Version, listed.Platforms, isWanted)
	}
	return beyond, err
}
