package moddiff

import (
	"cmp"
	"slices"

	"golang.org/x/mod/module"
)

// Use is what a module provides packages to. It is "" if that was not asked,
// or if code that is unavailable could change it.
type Use string

// The kinds of use, each with what imports the module. A module has the first that applies.
const (
	UseBuilt  Use = "built"  // the chosen packages, on a chosen platform
	UseTest   Use = "test"   // the tests of the main module
	UseTool   Use = "tool"   // a tool line, or a file under the build tag "tools"
	UseOther  Use = "other"  // another package of the main module, another platform, or another tag
	UseUnused Use = "unused" // nothing
)

// Compare orders uses from built to unused. An unknown use could be UseBuilt, so it comes second.
func (u Use) Compare(other Use) int {
	order := []Use{UseBuilt, "", UseTest, UseTool, UseOther, UseUnused}
	return cmp.Compare(slices.Index(order, u), slices.Index(order, other))
}

// Use returns the first, in the order of [Use.Compare], of the uses on the row's sides.
func (r *Row) Use() Use {
	switch {
	case r.To.Version == "":
		return r.From.Use
	case r.From.Version == "":
		return r.To.Use
	case r.From.Use.Compare(r.To.Use) < 0:
		return r.From.Use
	}
	return r.To.Use
}

// Usage is what the imports of a revision's code say about its build list.
type Usage struct {
	Modules map[string]ModuleUse // by the path that go.mod files ask for
	Missing []MissingCode        // only if an incomplete answer was allowed
}

// Of returns the use of a module, which is zero if u is nil or lacks it.
func (u *Usage) Of(path string) ModuleUse {
	if u == nil {
		return ModuleUse{}
	}
	return u.Modules[path]
}

// A ModuleUse is how one module of a build list is used.
type ModuleUse struct {
	Use      Use
	Programs []string    // the sorted directories, from the main module's, of the chosen main packages that link it
	Chain    ImportChain // how it comes to have its use; zero if it has none, or is unused
}

// MissingCode is code that was unavailable.
type MissingCode struct {
	Module  module.Version // as it was required
	Package string         // in place of Module: the project's own package, or its submodule's directory, that is not there
	Err     error          // names it, and has the causes
}

// addUses gives the rows what the lists know about their use.
func (d *Drift) addUses(from, to *Usage) {
	if from == nil && to == nil {
		return
	}
	for _, u := range []*Usage{from, to} {
		if u != nil {
			d.MissingCode = append(d.MissingCode, u.Missing...)
		}
	}
	for _, row := range d.Rows() {
		before := row.From.useIn(from, row.Path)
		row.From.Use = before.Use
		row.Programs.From = before.Programs

		after := row.To.useIn(to, row.Path)
		row.To.Use = after.Use
		row.Programs.To = after.Programs
	}
}

// useIn returns the use of one side of the row with that path. It is zero if the side lacks the module.
func (s Side) useIn(u *Usage, path string) ModuleUse {
	if s.Version == "" {
		return ModuleUse{}
	}
	return u.Of(s.selected(path).Path)
}
