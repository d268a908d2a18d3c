// Package report writes answers as markdown, as tables and as JSON, and a
// checklist also as SARIF. It decides nothing, and text from repositories and
// servers stays text in every format.
package report

import (
	"io"
	"slices"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// A Report is everything that one comparison found.
type Report struct {
	Scope    moddiff.Scope
	From, To Revision
	Modules  []*moddiff.Drift

	// Merged has several Modules as one, if they were inspected or are those of a pull request.
	// The table and the comment then show it, so that one bump reads as one.
	Merged *moddiff.Drift

	// Workspaces has, for a checklist, what moved in each committed go.work and in none of the Modules.
	Workspaces []*moddiff.Drift

	// Warnings are about the range as a whole. Each module has its own.
	Warnings []moddiff.Warning

	// Failure says why the range could not be compared at all.
	// A report with one is incomplete.
	Failure error

	Explained    bool // the modules have Causes, and their rows Chain and Commits
	Inspected    bool // the rows that are not unused have an Inspection
	Imports      bool // the sides of the rows have a Use, unless it is unknown
	VulnsChecked bool // the modules have Vulns, so that none means none

	Checklist *Checklist // the release checklist, if it was run
	Why       []Why      // the answer about one module, if that was the question
}

// A Revision is one end of the range.
type Revision struct {
	Name   string // as the user would write it
	Commit string // the full hash; "" for the working tree or a published version
}

// drifts returns those of the modules, and then those of their workspaces.
func (r *Report) drifts() []*moddiff.Drift { return slices.Concat(r.Modules, r.Workspaces) }

// Complete reports whether every go.mod and all code that the comparison needed was available.
func (r *Report) Complete() bool {
	return r.Failure == nil && !slices.ContainsFunc(r.drifts(), func(d *moddiff.Drift) bool { return !d.Complete() })
}

// AllWarnings returns the report's warnings and then its modules', with one of
// code [moddiff.WarnIncomplete] for each thing that was unavailable.
func (r *Report) AllWarnings() []moddiff.Warning {
	all := slices.Clone(r.Warnings)
	if r.Failure != nil {
		all = append(all, moddiff.Warning{Code: moddiff.WarnIncomplete, Failure: text.Message(r.Failure)})
	}
	for _, d := range r.drifts() {
		all = append(all, d.Warnings...)
		for _, m := range d.Missing {
			all = append(all, moddiff.Warning{Code: moddiff.WarnIncomplete, Module: m.Module.Path, Failure: m.Error()})
		}
		for _, m := range d.MissingCode {
			all = append(all, moddiff.Warning{Code: moddiff.WarnIncomplete, Module: m.Module.Path, Failure: m.Err.Error()})
		}
	}
	return all
}

// Options say how to print. The zero value gives plain release notes.
type Options struct {
	// HeaderLevel is the level of the Dependencies heading; 0 means 2.
	HeaderLevel int

	// Omit names lists whose heading is left out. Their rows must be gone already.
	Omit []List

	Links LinkStyle

	// Private reports whether a module's path must not be sent to a public
	// site. Nil means that none is private.
	Private func(path string) bool

	// PullRequestURL returns the page of a pull request. Nil means unknown.
	PullRequestURL func(number int) string

	Go   bool // markdown also tells how the go and toolchain lines moved
	Fold bool // markdown has each list of rows in a <details>

	// Encode, if set, writes a JSON document in some other way. It gets a value
	// for [encoding/json], of which only the JSON names are stable.
	Encode func(w io.Writer, document any) error

	Width int  // of the terminal, for tables; 0 means unlimited
	Color bool // for tables
}

// List names one of a section's three lists.
type List string

// The lists, as their headings spell them.
const (
	Added   List = "Added"
	Changed List = "Changed"
	Removed List = "Removed"
)

// ListOf returns the list that a row belongs to.
func ListOf(row *moddiff.Row) List {
	switch {
	case row.From.Version == "":
		return Added
	case row.To.Version == "":
		return Removed
	}
	return Changed
}

type namedRows struct {
	name List
	rows []*moddiff.Row
}

// lists sorts rows into the lists that opts keeps.
func (opts Options) lists(rows []*moddiff.Row) []namedRows {
	lists := []namedRows{{name: Added}, {name: Changed}, {name: Removed}}
	for _, row := range rows {
		i := slices.IndexFunc(lists, func(l namedRows) bool { return l.name == ListOf(row) })
		lists[i].rows = append(lists[i].rows, row)
	}
	return slices.DeleteFunc(lists, func(l namedRows) bool { return slices.Contains(opts.Omit, l.name) })
}
