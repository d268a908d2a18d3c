package compare

import (
	"bytes"
	"io/fs"
	"iter"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/compare/internal/policy"
	"github.com/moddiff/moddiff/internal/revfs"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// A Result is the report of a range, and what is known beside it.
type Result struct {
	Report *report.Report
	Notes  []string // what was decided on the caller's behalf, a line each

	// PullRequestURL is for [report.Options]. It is nil unless commits were found and the remote is known.
	PullRequestURL func(number int) string

	rng       Range
	opts      Options
	modules   []comparedModule // as Report.Modules, before they are merged
	checklist *policy.Result
}

type comparedModule struct {
	modfind.Pair
	from, to side
	drift    *moddiff.Drift
	compiled bool // a side is a program

	allRows   []*moddiff.Row  // before any filter
	workspace *comparedModule // for the checklist: as a committed go.work builds it, or nil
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
	return slices.DeleteFunc(r.Report.AllWarnings(), func(w moddiff.Warning) bool { return r.checklist != nil && policy.HasRule(w) })
}

// Lists yields both build lists of each of the report's modules, unfiltered.
// A side that lacks the module has nil. Merged modules yield the entries of all their lists.
func (r *Result) Lists() iter.Seq2[*moddiff.BuildList, *moddiff.BuildList] {
	return func(yield func(from, to *moddiff.BuildList) bool) {
		var from, to []*moddiff.BuildList
		for _, m := range r.modules {
			from, to = append(from, m.from.list), append(to, m.to.list)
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

// Identical reports whether both sides have the same bytes in every file that a
// build list depends on, line ends aside, and in those that the checklist read.
func (r *Result) Identical() bool {
	if slices.ContainsFunc(r.Report.Warnings, func(w moddiff.Warning) bool { return w.Code == moddiff.WarnOtherModules }) {
		return false
	}
	if len(r.Report.Workspaces) > 0 || slices.ContainsFunc(r.Report.Modules, (*moddiff.Drift).HasNews) {
		return false
	}
	if r.checklist != nil && r.checklist.FilesDiffer {
		return false
	}
	read := func(s *Source, name string) []byte {
		data, _ := fs.ReadFile(s.tree.FS, name) // what mattered was read before
		return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	from, _ := r.rng.From.tree.FS.(revfs.FS)
	to, _ := r.rng.To.tree.FS.(revfs.FS)
	differs := func(name string) bool {
		if from != nil && to != nil {
			before, _ := from.FileID(name)
			if after, _ := to.FileID(name); before == after {
				return false
			}
		}
		return !bytes.Equal(read(r.rng.From, name), read(r.rng.To, name))
	}
	return !slices.ContainsFunc(r.modules, func(m comparedModule) bool {
		if m.drift.BuiltWith.From.Version != m.drift.BuiltWith.To.Version {
			return true
		}
		return m.compiled || m.from.list == nil || m.to.list == nil || len(m.drift.Rows()) > 0 || !slices.Equal(m.from.list.Files, m.to.list.Files) ||
			slices.ContainsFunc(m.to.list.Files, differs)
	})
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
