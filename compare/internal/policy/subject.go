package policy

import (
	"cmp"
	"slices"
	"sync"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/compare/internal/inspect/sums"
	"github.com/moddiff/moddiff/compare/internal/inspect/vendored"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// A subject is a Module, indexed for the rules.
type subject struct {
	Module
	preset Preset
	keep   func(path string) bool
	latest latestFiles // shared by all subjects

	uncertain      map[string]bool // the required paths whose rows may be due to a missing go.mod
	uncertainMoves map[string]bool // the new paths of major moves that may be due to one

	// At TO:
	requires          map[string]moddiff.Position
	replaces          map[module.Version]moddiff.Replacement // by their left side
	replaceLines      map[moddiff.Position]bool
	listsAllProviders func() bool

	// Each of these is set by the load of one rule.
	before      lineBefore
	changedSums []sums.Change
	vendor      vendored.Result
	consumers   consumerFaults
	open        openResult
	skews       []hit
}

func newSubject(m Module, latest latestFiles, opts Options) *subject {
	s := &subject{
		Module:         m,
		preset:         opts.Preset,
		keep:           opts.Keep,
		latest:         latest,
		uncertain:      map[string]bool{},
		uncertainMoves: map[string]bool{},
		requires:       map[string]moddiff.Position{},
		replaceLines:   map[moddiff.Position]bool{},
		replaces:       map[module.Version]moddiff.Replacement{},
	}
	s.listsAllProviders = sync.OnceValue(func() bool { return listsAllProviders(m.To, m.ToFS) })
	if s.keep == nil {
		s.keep = keepAll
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
			_, isKnown := s.requires[r.Path]
			if !isKnown || r.Version == s.selected(r.Path).Version { // in a workspace, one member's line decides
				s.requires[r.Path] = r.Pos
			}
		}
		for _, r := range m.To.Replaces {
			s.replaces[r.Old] = r
			s.replaceLines[r.Pos] = true
		}
	}
	return s
}

// arrivals returns the rows that have a new version at TO.
func (s *subject) arrivals() []*moddiff.Row { return slices.Concat(s.Drift.Added, s.Drift.Changed) }

// onBothSides reports whether the module's own lines can be compared.
func (s *subject) onBothSides() bool { return s.From != nil && s.To != nil }

// hasFiles reports whether both ends are more than a build list.
func (s *subject) hasFiles() bool { return s.FromFS != nil && s.ToFS != nil }

// filesDiffer is [Result.FilesDiffer] for one subject.
func (s *subject) filesDiffer() bool { return len(s.changedSums) > 0 || s.vendor.Touched }

// at returns a place in one of TO's files.
func (s *subject) at(file string, line int) moddiff.Position {
	return moddiff.Position{Revision: s.To.GoPos.Revision, File: file, Line: line}
}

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
func (s *subject) adviseVersion(required, version string) span.Text {
	m := s.selected(required)
	switch {
	case m.Replace.Path != "":
		return span.Format("run go mod edit -replace=%s=%s", span.Path(required), query(m.Replace.Path, version))
	case s.providesNothing(required): // go mod tidy would undo a go get
		return span.Words("upgrade the module that requires it")
	case m.Relation == moddiff.Transitive:
		return span.Format("upgrade the module that requires it, or run go get %s", query(required, version))
	}
	return span.Format("run go get %s", query(required, version))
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
