package policy

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/moddiff"
)

// A subject is a Module, indexed for the rules.
type subject struct {
	Module
	keep           func(path string) bool
	latest         latestFiles
	before         lineBefore
	files          fileChanges
	uncertain      map[string]bool                        // the required paths whose rows may be due to a missing go.mod
	skews          []hit                                  // set by findSkews
	uncertainMoves map[string]bool                        // the new paths of major moves that may be due to one
	requires       map[string]moddiff.Position            // at TO
	replaces       map[module.Version]moddiff.Replacement // at TO, by their left side
	replaceLines   map[moddiff.Position]bool              // at TO

	listsAllProviders func() bool // at TO
}

func newSubject(m Module, opts Options) *subject {
	s := &subject{
		Module:         m,
		keep:           opts.Keep,
		uncertain:      map[string]bool{},
		uncertainMoves: map[string]bool{},
		requires:       map[string]moddiff.Position{},
		replaceLines:   map[moddiff.Position]bool{},
		replaces:       map[module.Version]moddiff.Replacement{},
	}
	s.listsAllProviders = sync.OnceValue(func() bool { return listsAllProviders(m.To, m.ToFS) })
	if s.keep == nil {
		s.keep = func(string) bool { return true }
	}
	for _, row := range m.Drift.Rows() {
		if row.Uncertain {
			s.uncertain[row.Required()] = true
			if row.MovedTo != "" { // the old major version may well be there still
				s.uncertainMoves[row.MovedTo] = true
			}
		}
	}
	if m.To != nil {
		for _, r := range m.To.Requires {
			s.requires[r.Path] = r.Pos
		}
		for _, r := range m.To.Replaces {
			s.replaces[r.Old], s.replaceLines[r.Pos] = r, true
		}
	}
	return s
}

// A hit is a finding before the config is applied.
type hit struct {
	module   string
	version  string   // at TO, for an allowance to match
	required string   // the path that go.mod has for module; "" if that is no dependency
	aliases  []string // further names that an allowance may use
	message  string
	unproven bool             // it is a warning even if the rule is an error
	pos      moddiff.Position // by default, the line that decides on required
}

func rowHit(row *moddiff.Row, message string) hit {
	return hit{module: row.Path, version: row.To.Version, required: row.Required(), message: message}
}

// arrivals returns the rows that have a new version at TO.
func (s *subject) arrivals() []*moddiff.Row { return slices.Concat(s.Drift.Added, s.Drift.Changed) }

// onBothSides reports whether the module's own lines can be compared.
func (s *subject) onBothSides() bool { return s.From != nil && s.To != nil }

// selected returns the entry for a path at TO, or the zero Module.
func (s *subject) selected(required string) moddiff.Module {
	if s.To == nil {
		return moddiff.Module{}
	}
	m, _ := s.To.Lookup(required)
	return m
}

// adviseVersion says how to get a version of a required path built. It never advises
// a new replace, with which go install refuses the module.
func (s *subject) adviseVersion(required, version string) string {
	switch m := s.selected(required); {
	case m.Replace.Path != "":
		return fmt.Sprintf("run go mod edit -replace=%s=%s@%s", required, m.Replace.Path, version)
	case s.providesNothing(required): // go mod tidy would undo a go get
		return "upgrade the module that requires it"
	case m.Relation == moddiff.Transitive:
		return fmt.Sprintf("upgrade the module that requires it, or run go get %s@%s", required, version)
	}
	return fmt.Sprintf("run go get %s@%s", required, version)
}

// position returns the line that decides what is built for a path: its replace,
// else its require, else the file as a whole.
func (s *subject) position(required string) moddiff.Position {
	for _, old := range []module.Version{{Path: required, Version: s.selected(required).Version}, {Path: required}} {
		if r, ok := s.replaces[old]; ok {
			return r.Pos
		}
	}
	if pos, ok := s.requires[required]; ok {
		return pos
	}
	file := cmp.Or(s.To, s.From).GoPos
	file.Line = 0
	return file
}
