package compare

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/compare/internal/builds"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// Listing returns a source's build lists as the options narrow them and, under
// [Options.Vulns], the vulnerabilities that are open in each. [Options.Inspect] adds the licences.
func (e *Engine) Listing(ctx context.Context, s *Source, opts Options) (*report.Listing, error) {
	opts, err := opts.withPrograms(s)
	if err != nil {
		return nil, err
	}
	listing := &report.Listing{
		Revision:     s.Revision,
		Scope:        opts.scope(),
		Imports:      opts.Imports || opts.Inspect,
		Inspected:    opts.Inspect,
		VulnsChecked: opts.Vulns,
	}
	// A licence is that of the version beside it, and not of the one that a go.work builds.
	opts.Imports, opts.Inspect = listing.Imports, false
	sides, err := e.sides(ctx, s, opts)
	if err != nil {
		return nil, err
	}
	for _, found := range sides {
		listed, warnings, err := e.listedModule(ctx, found, opts)
		if err != nil {
			return nil, err
		}
		if listing.Inspected {
			if err := e.addLicenses(ctx, &listed, builds.Of(found.graph), opts); err != nil {
				return nil, err
			}
		}
		listing.Modules = append(listing.Modules, listed)
		listing.Warnings = slices.Concat(listing.Warnings, warnings, incompleteWarnings(listed.List))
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
	closer := &closer{engine: e, side: s, listed: listed}
	listed.MoveTo, err = closer.versions(ctx)
	if err != nil {
		return report.ListedModule{}, nil, err
	}
	for _, w := range doubts {
		if w.Code == moddiff.WarnVulnUnknown {
			listed.Unjudged = union(listed.Unjudged, []string{w.Module})
		}
	}
	return listed, append(warnings, doubts...), nil
}

// addLicenses names the licences of each listed dependency that has a use.
func (e *Engine) addLicenses(ctx context.Context, listed *report.ListedModule, build builds.Build, opts Options) error {
	var used []*builds.Module
	for _, d := range listed.List.Modules {
		if m := build.Modules[d.Path]; m != nil && m.Place.Use != "" && m.Place.Use != moddiff.UseUnused {
			used = append(used, m)
		}
	}
	type outcome struct {
		names   []string // nil if there is nothing to say
		missing error
	}
	outcomes, err := inOrder(ctx, used, func(ctx context.Context, m *builds.Module) (outcome, error) {
		names, err := e.licenseNames(ctx, m)
		if opts.AllowIncomplete && errors.Is(err, ErrNoCode) {
			return outcome{missing: err}, nil
		}
		return outcome{names: names}, err
	})
	if err != nil {
		return err
	}
	listed.Licenses = map[string][]string{}
	for i, m := range used {
		switch found := outcomes[i]; {
		case found.missing != nil:
			addMissingCode(listed.List, m.Module, found.missing)
		case found.names != nil:
			listed.Licenses[m.Path] = found.names
		}
	}
	return nil
}

// licenseNames returns the names of a module's licences, which are empty if it has no
// licence file. They are then nil for a module of the project's own, which has the project's terms.
func (e *Engine) licenseNames(ctx context.Context, m *builds.Module) (names []string, _ error) {
	err := e.readLegalFiles(ctx, m, func(files legalFiles) error {
		found, err := files.licenses()
		if err != nil {
			return err
		}
		if len(found) == 0 && files.lacksZip {
			return errVendorOnly
		}
		terms, err := e.licenses.Terms(found)
		names = terms.Names()
		if names == nil && !m.Own {
			names = []string{}
		}
		return err
	})
	return names, err
}

// addMissingCode notes in a list, without changing the usage that it shares, that a module's code is unavailable.
func addMissingCode(l *moddiff.BuildList, m moddiff.Module, err error) {
	missing := moddiff.MissingCode{Module: module.Version{Path: m.Path, Version: m.Version}, Err: err}
	if slices.ContainsFunc(l.Usage.Missing, func(other moddiff.MissingCode) bool { return other.Module == missing.Module }) {
		return
	}
	usage := *l.Usage
	usage.Missing = append(slices.Clip(usage.Missing), missing)
	l.Usage = &usage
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
