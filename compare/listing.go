package compare

import (
	"context"
	"slices"

	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// Listing returns a source's build lists as the options narrow them and, under
// [Options.Vulns], the vulnerabilities that are open in each.
func (e *Engine) Listing(ctx context.Context, s *Source, opts Options) (*report.Listing, error) {
	opts, err := opts.withPrograms(s)
	if err != nil {
		return nil, err
	}
	sides, err := e.sides(ctx, s, opts)
	if err != nil {
		return nil, err
	}
	listing := &report.Listing{Revision: s.Revision, Scope: opts.scope(), Imports: opts.Imports, VulnsChecked: opts.Vulns}
	for _, found := range sides {
		listed, warnings, err := e.listedModule(ctx, found, opts)
		if err != nil {
			return nil, err
		}
		listing.Modules = append(listing.Modules, listed)
		listing.Warnings = slices.Concat(listing.Warnings, warnings, incompleteWarnings(found.list))
	}
	return listing, nil
}

// listedModule returns one module of a listing, and the warnings about it.
func (e *Engine) listedModule(ctx context.Context, s side, opts Options) (report.ListedModule, []moddiff.Warning, error) {
	narrowed := *s.list
	narrowed.Modules = keepModules(narrowed.Modules, func(m moddiff.Module) bool { return opts.keeps(m.Path, m.Replace.Path) })
	warnings := opts.keptWarnings(narrowed.Warnings)
	if !opts.Vulns {
		return report.ListedModule{List: &narrowed}, warnings, nil
	}
	listed, doubts, err := e.openVulns(ctx, s, opts)
	if err != nil {
		return report.ListedModule{}, nil, err
	}
	listed.List = &narrowed
	for _, w := range doubts {
		if w.Code == moddiff.WarnVulnUnknown {
			listed.Unjudged = union(listed.Unjudged, []string{w.Module})
		}
	}
	return listed, append(warnings, doubts...), nil
}

// incompleteWarnings returns one for each thing that a list lacks, as a report words them.
func incompleteWarnings(l *moddiff.BuildList) []moddiff.Warning {
	lacking := &moddiff.Drift{Missing: l.Missing, MissingCode: missingCode(l)}
	r := report.Report{Modules: []*moddiff.Drift{lacking}}
	return r.AllWarnings()
}

func missingCode(l *moddiff.BuildList) []moddiff.MissingCode {
	if l.Usage == nil {
		return nil
	}
	return l.Usage.Missing
}
