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
		l := found.list
		narrowed, warnings := *l, slices.Clone(l.Warnings)
		narrowed.Modules = slices.DeleteFunc(slices.Clone(l.Modules), func(m moddiff.Module) bool { return !opts.keeps(m.Path, m.Replace.Path) })
		warnings = slices.DeleteFunc(warnings, func(w moddiff.Warning) bool { return w.Module != "" && !opts.keeps(w.Module) })
		var m report.ListedModule
		if opts.Vulns {
			var unknown []moddiff.Warning
			m, unknown, err = e.openVulns(ctx, found, opts)
			if err != nil {
				return nil, err
			}
			warnings = append(warnings, unknown...)
			for _, w := range unknown {
				if w.Code == moddiff.WarnVulnUnknown {
					m.Unjudged = union(m.Unjudged, []string{w.Module})
				}
			}
		}
		m.List = &narrowed
		r := report.Report{Modules: []*moddiff.Drift{{Warnings: warnings, Missing: l.Missing, MissingCode: missingCode(l)}}}
		listing.Modules, listing.Warnings = append(listing.Modules, m), append(listing.Warnings, r.AllWarnings()...)
	}
	return listing, nil
}

func missingCode(l *moddiff.BuildList) []moddiff.MissingCode {
	if l.Usage == nil {
		return nil
	}
	return l.Usage.Missing
}
