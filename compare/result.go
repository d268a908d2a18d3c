package compare

import (
	"iter"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/compare/internal/policy"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// A Result is the report of a range, and what is known beside it.
type Result struct {
	Report *report.Report
	Notes  []string // what was decided on the caller's behalf, a line each

	// PullRequestURL is for [report.Options]. It is nil unless commits were found and the remote is known.
	PullRequestURL func(number int) string

	engine    *Engine
	rng       Range
	opts      Options
	modules   []comparedModule // as Report.Modules, before they are merged
	checklist *policy.Result
}

func (e *Engine) newResult(rng Range, opts Options) *Result {
	empty := &report.Report{
		Scope:        opts.scope(),
		From:         rng.From.Revision,
		To:           rng.To.Revision,
		Warnings:     slices.Clone(rng.Warnings),
		Explained:    opts.explains(),
		VulnsChecked: opts.Vulns,
		Imports:      opts.Imports || opts.Inspect,
		Inspected:    opts.Inspect,
	}
	return &Result{Report: empty, engine: e, rng: rng, opts: opts}
}

// Differs reports whether the report has a row or, where it was inspected, built code that changes or may change.
func (r *Result) Differs() bool { return slices.ContainsFunc(r.Report.Modules, driftDiffers) }

func driftDiffers(d *moddiff.Drift) bool {
	return len(d.Rows())+len(d.NewlyBuilt)+len(d.Rebuilt)+len(d.Gaps) > 0
}

// A comparedModule is one module or workspace on both sides of a range.
type comparedModule struct {
	modfind.Pair
	from, to   side
	drift      *moddiff.Drift
	addsVendor bool // for the checklist: TO builds from vendor/, and FROM did not
	compiled   bool // a side is a program

	release, releaseDir string // as in the [Range]

	allRows    []*moddiff.Row  // before any filter
	unfiltered *moddiff.Drift  // for the checklist: the drift before the filters, or nil if there are none
	workspace  *comparedModule // for the checklist: as a committed go.work builds it, or nil
}

// dependencies returns the entries of both build lists.
func (m comparedModule) dependencies() (all []moddiff.Module) {
	for _, l := range []*moddiff.BuildList{m.from.list, m.to.list} {
		if l != nil {
			all = append(all, l.Modules...)
		}
	}
	return all
}

// Warnings returns the report's warnings, without those that a rule of its checklist covers.
func (r *Result) Warnings() []moddiff.Warning {
	all := r.Report.AllWarnings()
	if r.checklist == nil {
		return all
	}
	return slices.DeleteFunc(all, policy.HasRule)
}

// Lists yields both build lists of each of the report's modules, unfiltered.
// A side that lacks the module has nil. Merged modules yield the entries of all their lists.
func (r *Result) Lists() iter.Seq2[*moddiff.BuildList, *moddiff.BuildList] {
	return func(yield func(from, to *moddiff.BuildList) bool) {
		var from, to []*moddiff.BuildList
		for _, m := range r.modules {
			from = append(from, m.from.list)
			to = append(to, m.to.list)
		}
		if len(r.Report.Modules) < len(r.modules) {
			from, to = []*moddiff.BuildList{mergedList(from)}, []*moddiff.BuildList{mergedList(to)}
		}
		for i := range from {
			if !yield(from[i], to[i]) {
				return
			}
		}
	}
}

// Filter returns a function that tells whether the options let a row of that list and
// path through. As in the report, a fork also matches by the paths that it replaces.
func (r *Result) Filter() func(list report.List, path string) bool {
	replaced := map[string][]string{}
	for _, m := range r.modules {
		for _, dep := range m.dependencies() {
			if dep.Replace.Version != "" {
				replaced[dep.Replace.Path] = append(replaced[dep.Replace.Path], dep.Path)
			}
		}
	}
	return func(list report.List, path string) bool {
		return !slices.Contains(r.opts.Omit, list) && r.opts.keeps(append([]string{path}, replaced[path]...)...)
	}
}
