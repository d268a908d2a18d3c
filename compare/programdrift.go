package compare

import (
	"cmp"
	"fmt"
	"go/version"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/compare/internal/program"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/phrase"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// A programPairing compares the ends of a range by what they link, since one or both are compiled programs.
type programPairing struct {
	rng  Range
	ends []programEnd // the older first
}

// A programEnd is an end of a range that is a compiled program.
type programEnd struct {
	compiledProgram
	other   *Source
	isNewer bool
}

// programs returns the program at each end of the range. One of them may be nil.
func (p programPairing) programs() (older, newer *program.Program) {
	for _, at := range p.ends {
		if at.isNewer {
			newer = at.program
		} else {
			older = at.program
		}
	}
	return older, newer
}

func (p programPairing) checkHasFiles() error {
	return newProgramError(p.ends[0].name, "Show", noPackages)
}

// checkSides fails if the other end lacks a program's package.
func (p programPairing) checkSides(sides []side) error {
	lacksPackage := func(s side) bool { return s.graph != nil && len(s.graph.Unmatched) > 0 }
	if !slices.ContainsFunc(sides, lacksPackage) {
		return nil
	}
	for _, at := range p.ends {
		if at.program.Package != "" {
			return text.Errorf("%s was built from the package %q, but that matches no package at %s",
				at.name, at.program.Package, at.other.Name).
				Advise("Compare it with a revision or a directory that has the package.")
		}
	}
	return nil
}

func (p programPairing) compare(m *comparedModule) []string {
	older, newer := p.programs()
	m.compiled = true
	m.from, m.to = m.from.asLinked(older, newer, m.to), m.to.asLinked(newer, older, m.from)
	d := moddiff.Compare(m.from.list, m.to.list)
	m.drift = d
	d.Go = moddiff.Change{}
	if older == nil {
		d.Dir = m.from.list.Dir
	}
	for _, row := range d.Changed {
		old, _ := m.from.list.Lookup(row.Required())
		row.Relation = cmp.Or(row.Relation, old.Relation) // a program does not record it
	}

	// A program has no go line, and records its tags.
	d.Warnings = slices.DeleteFunc(d.Warnings, func(w moddiff.Warning) bool {
		return w.Code == moddiff.WarnGo || w.Code == moddiff.WarnTags
	})
	d.Warnings = append(d.Warnings, p.warnings(m)...)
	return p.notes(m)
}

func (m *comparedModule) hasWorkspace() bool { return m.From.Workspace || m.To.Workspace }

func (p programPairing) warnings(m *comparedModule) []moddiff.Warning {
	var warnings []moddiff.Warning
	if built := m.drift.Toolchain; built.Changed() {
		from, to := cmp.Or(built.From, "unknown"), cmp.Or(built.To, "unknown")
		what := span.Format("the Go that builds it changed: %s → %s", span.Version(from), span.Version(to))
		warnings = append(warnings, moddiff.Warning{Code: moddiff.WarnGo, What: what})
	}
	for _, dep := range m.to.list.Modules {
		old, _ := m.from.list.Lookup(dep.Path)
		code := codeOf(dep)
		before, after := m.from.zipSum(dep.Path), m.to.zipSum(dep.Path)
		if code != codeOf(old) || before == "" || after == "" || before == after {
			continue
		}
		what := span.Format("%s %s is not the same code: its hash is %s at %s, and %s at %s",
			span.Path(code.Path), span.Version(code.Version),
			span.Name(before), span.Name(p.rng.From.Name), span.Name(after), span.Name(p.rng.To.Name))
		warnings = append(warnings, moddiff.Warning{Code: moddiff.WarnProgram, Module: dep.Path, What: what})
	}
	for _, at := range p.ends {
		if len(at.program.Members) <= 1 || m.hasWorkspace() {
			continue
		}
		what := span.Format("%s was built in a workspace, so it has no version of %s",
			span.Name(at.name), phrase.Identifiers(at.program.Members[1:]))
		warnings = append(warnings, moddiff.Warning{Code: moddiff.WarnProgram, What: what})
	}
	return warnings
}

// notes says in what the two sides may not be meant for each other.
func (p programPairing) notes(m *comparedModule) []string {
	var notes []string
	rng, ends := p.rng, p.ends
	for _, at := range ends {
		built, other := at.program.Commit, at.other.Commit
		if built != "" && other != "" && built != other {
			notes = append(notes, fmt.Sprintf("%s was built at commit %s, but %s is %s",
				at.name, text.Hash(built), at.other.Name, text.Hash(other)))
		}
	}
	if len(ends) == 2 {
		from := strings.Join(ends[0].program.Platforms(), " and ")
		to := strings.Join(ends[1].program.Platforms(), " and ")
		if from != "" && to != "" && from != to {
			notes = append(notes, fmt.Sprintf("%s is for %s, but %s is for %s", rng.From.Name, from, rng.To.Name, to))
		}
	}
	if from, to := m.from.list.Path, m.to.list.Path; from != to && !m.hasWorkspace() {
		notes = append(notes, fmt.Sprintf("%s is of the module %s, but %s is of %s", rng.From.Name, from, rng.To.Name, to))
	}
	return notes
}

// asLinked returns the side with no more in its list than a program records, so that nothing else shows as drift.
// ours is the program of this side, and theirs that of the other. One of them may be nil.
func (s side) asLinked(ours, theirs *program.Program, other side) side {
	list := *s.list
	list.Modules = slices.Clone(list.Modules)
	if ours != nil {
		adoptMainModule(&list, ours, other.resolved)
	} else {
		adoptGo(&list, theirs)
	}
	list.Replaces = nil
	for _, dep := range list.Modules {
		if dep.Replace.Path != "" {
			list.Replaces = append(list.Replaces, moddiff.Replacement{Old: module.Version{Path: dep.Path}, New: dep.Replace})
		}
	}
	s.list = &list
	s.hasProgramsGo = true
	return s
}

// adoptMainModule gives a program's list the main module of the other side, if its own is none or is a dependency there.
func adoptMainModule(list *moddiff.BuildList, p *program.Program, theirs *moddiff.BuildList) {
	if p.Main.Path == "" { // built from a list of files
		list.Path = theirs.Path
	}
	// A tool that the other side requires is the main module of its own program.
	if _, ok := theirs.Lookup(list.Path); ok && p.Main.Version != "" {
		list.Modules = append(list.Modules, p.Main)
		slices.SortFunc(list.Modules, func(a, b moddiff.Module) int { return strings.Compare(a.Path, b.Path) })
		list.Path = theirs.Path
	}
}

// adoptGo gives a list the Go of a program, which would build it too, unless go.mod
// asks for a later one. A toolchain line does not count: GOTOOLCHAIN=local overrules it.
func adoptGo(list *moddiff.BuildList, p *program.Program) {
	list.Toolchain = p.Go
	if version.Compare("go"+list.Go, list.Toolchain) > 0 {
		list.Toolchain = "go" + list.Go
	}
	list.Go = strings.TrimPrefix(list.Toolchain, "go")
}

// zipSum returns the hash that a side has for a built module, or "".
func (s side) zipSum(path string) string {
	if s.graph == nil {
		return s.recordedSums[path]
	}
	if m := s.graph.Modules[path]; m != nil {
		return m.Sum
	}
	return ""
}
