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

// checkProgramPackage fails if one end of a range is a program whose package the other lacks.
func checkProgramPackage(sides []side, rng Range) error {
	lacksPackage := func(s side) bool { return s.graph != nil && len(s.graph.Unmatched) > 0 }
	if !slices.ContainsFunc(sides, lacksPackage) {
		return nil
	}
	for _, at := range programEnds(rng) {
		if at.program.Package != "" {
			return text.Errorf("%s was built from the package %q, but that matches no package at %s", at.name, at.program.Package, at.other.Name).
				Advise("Compare it with a revision or a directory that has the package.")
		}
	}
	return nil
}

// A programEnd is an end of a range that is a compiled program.
type programEnd struct {
	name    string
	program *program.Program
	other   *Source
}

// programEnds returns none, one or both ends of a range, the older first.
func programEnds(rng Range) []programEnd {
	var ends []programEnd
	if p := programOf(rng.From); p != nil {
		ends = append(ends, programEnd{rng.From.Name, p, rng.To})
	}
	if p := programOf(rng.To); p != nil {
		ends = append(ends, programEnd{rng.To.Name, p, rng.From})
	}
	return ends
}

// compareWithProgram sets m.drift, where a side is a program. It returns notes for the user.
func (m *comparedModule) compareWithProgram(rng Range) []string {
	m.compiled = true
	m.from, m.to = m.from.asLinked(m.to), m.to.asLinked(m.from)
	d := moddiff.Compare(m.from.list, m.to.list)
	m.drift = d
	d.Go = moddiff.Change{}
	if programOf(rng.From) == nil {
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
	d.Warnings = append(d.Warnings, m.programWarnings(rng)...)
	return m.programNotes(rng)
}

func (m *comparedModule) hasWorkspace() bool { return m.From.Workspace || m.To.Workspace }

func (m *comparedModule) programWarnings(rng Range) []moddiff.Warning {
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
			span.Name(before), span.Name(rng.From.Name), span.Name(after), span.Name(rng.To.Name))
		warnings = append(warnings, moddiff.Warning{Code: moddiff.WarnProgram, Module: dep.Path, What: what})
	}
	for _, at := range programEnds(rng) {
		if len(at.program.Members) <= 1 || m.hasWorkspace() {
			continue
		}
		what := span.Format("%s was built in a workspace, so it has no version of %s",
			span.Name(at.name), phrase.Identifiers(at.program.Members[1:]))
		warnings = append(warnings, moddiff.Warning{Code: moddiff.WarnProgram, What: what})
	}
	return warnings
}

// programNotes says in what the two sides may not be meant for each other.
func (m *comparedModule) programNotes(rng Range) []string {
	var notes []string
	ends := programEnds(rng)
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
func (s side) asLinked(other side) side {
	list := *s.list
	list.Modules = slices.Clone(list.Modules)
	if p := programOf(s.source); p != nil {
		adoptMainModule(&list, p, other.resolved)
	} else {
		adoptGo(&list, programOf(other.source))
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
	if p := programOf(s.source); p != nil {
		return p.Sums[path]
	}
	if m := s.graph.Modules[path]; m != nil {
		return m.Sum
	}
	return ""
}
