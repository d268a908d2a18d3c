package moddiff

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/mod/module"
)

// Use is what a module provides packages to. It is "" if that was not asked,
// or if code that is unavailable could change it.
type Use string

// The kinds of use. A module has the first that applies.
const (
	UseBuilt  Use = "built"  // the chosen packages, on a chosen platform
	UseTest   Use = "test"   // the tests of the main module
	UseTool   Use = "tool"   // a tool line, or a file under the build tag "tools"
	UseOther  Use = "other"  // another package of the main module, another platform, or another tag
	UseUnused Use = "unused" // nothing
)

// Compare orders uses from built to unused. One that is not known could be built, and follows that.
func (u Use) Compare(other Use) int {
	order := []Use{UseBuilt, "", UseTest, UseTool, UseOther, UseUnused}
	return cmp.Compare(slices.Index(order, u), slices.Index(order, other))
}

// Use returns the first, in the order of [Use.Compare], of the uses on the row's sides.
func (r *Row) Use() Use {
	if r.To.Version == "" || r.From.Version != "" && r.From.Use.Compare(r.To.Use) < 0 {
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

// An ImportChain is a shortest way from one of the main module's packages to a package of another module.
type ImportChain struct {
	Packages []string // each imports the next; the tests of one are "PATH (test)"
	Limits   Limits   // where this chain is built
	Module   Limits   // where this or any other chain gives the module its use
}

// Limits say where something is built. The zero value is everywhere that was asked about.
type Limits struct {
	Platforms []string // sorted GOOS/GOARCH pairs
	Except    []string // the rest of those that were asked about
	Cgo       *bool    // only with cgo, or only without
}

// String returns a phrase such as "only on linux/arm64, windows, and only with cgo", or "".
// A system stands for all of its platforms that were asked about.
func (l Limits) String() string {
	var words []string
	switch on, off := bySystem(l.Platforms, l.Except), bySystem(l.Except, l.Platforms); {
	case len(on) == 0:
	case len(off) < len(on) && len(off) > 0 && len(on) > 3:
		words = append(words, "on all but "+strings.Join(off, ", "))
	default:
		words = append(words, "only on "+strings.Join(on, ", "))
	}
	if l.Cgo != nil {
		words = append(words, map[bool]string{true: "only with cgo", false: "only without cgo"}[*l.Cgo])
	}
	return strings.Join(words, ", and ")
}

// bySystem names a system in place of its platforms, if there are several and none is among the others.
func bySystem(platforms, others []string) (names []string) {
	count := func(platforms []string, system string) (n int) {
		for _, p := range platforms {
			if strings.HasPrefix(p, system+"/") {
				n++
			}
		}
		return n
	}
	for _, name := range platforms {
		if system, _, _ := strings.Cut(name, "/"); count(platforms, system) > 1 && count(others, system) == 0 {
			name = system
		}
		names = append(names, name)
	}
	return slices.Compact(names)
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
	set := func(row *Row, side *Side, u *Usage) (programs []string) {
		if side.Version == "" {
			return nil
		}
		use := u.Of(side.selected(row.Path).Path)
		side.Use = use.Use
		return use.Programs
	}
	for _, row := range d.Rows() {
		row.Programs.From, row.Programs.To = set(row, &row.From, from), set(row, &row.To, to)
	}
}
