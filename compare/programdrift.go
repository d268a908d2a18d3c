package compare

import (
	"cmp"
	"fmt"
	"go/version"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// programList returns what a program links, with the Go that built it as its toolchain.
func (s *Source) programList() *moddiff.BuildList {
	p := s.program
	list := &moddiff.BuildList{
		Path:      cmp.Or(p.Main.Path, "command-line-arguments"),
		Dir:       ".",
		Members:   p.Members,
		Scope:     moddiff.ScopeBuilt,
		Go:        strings.TrimPrefix(p.Go, "go"),
		Toolchain: p.Go,
		Modules:   p.Modules,
		Usage:     &moddiff.Usage{Modules: map[string]moddiff.ModuleUse{}},
	}
	warn := func(message string) {
		list.Warnings = append(list.Warnings, moddiff.Warning{Code: moddiff.WarnProgram, Message: text.Line(message)})
	}
	if p.Go == "" {
		warn(s.Name + " was built by no release of Go, so the vulnerabilities of Go itself cannot be looked up")
	}
	if len(p.Differences) > 0 {
		warn(s.Name + " is a universal file whose programs differ, and the list has the oldest version of each module: " +
			strings.Join(p.Differences, "; "))
	}
	use := moddiff.ModuleUse{Use: moddiff.UseBuilt}
	if dir := p.Dir(); dir != "" {
		use.Programs = []string{dir}
	}
	for _, m := range append([]moddiff.Module{p.Main}, p.Modules...) {
		list.Usage.Modules[m.Path] = use
	}
	return list
}

// compareWithProgram sets m.drift, where a side is a program. It returns notes for the user.
func (m *comparedModule) compareWithProgram(rng Range) (notes []string) {
	from, to := asLinked(rng.From, m.from.list, rng.To, m.to.resolved), asLinked(rng.To, m.to.list, rng.From, m.from.resolved)
	m.from.list, m.to.list, m.drift = from, to, moddiff.Compare(from, to)
	d := m.drift
	d.Go = moddiff.Change{}
	if !rng.From.isProgram() {
		d.Dir = from.Dir
	}
	for _, row := range d.Changed {
		old, _ := from.Lookup(row.Required())
		row.Relation = cmp.Or(row.Relation, old.Relation) // a program does not record it
	}
	d.Warnings = slices.DeleteFunc(d.Warnings, func(w moddiff.Warning) bool { return w.Code == moddiff.WarnGo })
	warn := func(code moddiff.WarningCode, module, format string, args ...any) {
		d.Warnings = append(d.Warnings, moddiff.Warning{Code: code, Module: module, Message: fmt.Sprintf(format, args...)})
	}
	if d.Toolchain.Changed() {
		warn(moddiff.WarnGo, "", "the Go that builds it changed: %s → %s", cmp.Or(d.Toolchain.From, "unknown"), cmp.Or(d.Toolchain.To, "unknown"))
	}
	for _, dep := range to.Modules {
		old, _ := from.Lookup(dep.Path)
		before, after := zipSum(rng.From, m.from.graph, dep.Path), zipSum(rng.To, m.to.graph, dep.Path)
		if code := codeOf(dep); code == codeOf(old) && before != after && before != "" && after != "" {
			warn(moddiff.WarnProgram, dep.Path, "%s %s is not the same code: its hash is %s at %s, and %s at %s",
				code.Path, code.Version, before, rng.From.Name, after, rng.To.Name)
		}
	}
	for _, ends := range [][2]*Source{{rng.From, rng.To}, {rng.To, rng.From}} {
		s, other := ends[0], ends[1]
		if !s.isProgram() {
			continue
		}
		if members := s.program.Members; len(members) > 1 && !m.From.Workspace && !m.To.Workspace {
			warn(moddiff.WarnProgram, "", "%s was built in a workspace, so it has no version of %s", s.Name, strings.Join(members[1:], ", "))
		}
		if built := s.program.Commit; built != "" && other.Commit != "" && built != other.Commit {
			notes = append(notes, fmt.Sprintf("%s was built at commit %s, but %s is %s", s.Name, text.Hash(built), other.Name, text.Hash(other.Commit)))
		}
	}
	if rng.From.isProgram() && rng.To.isProgram() {
		a, b := strings.Join(rng.From.program.Platforms(), " and "), strings.Join(rng.To.program.Platforms(), " and ")
		if a != b && a != "" && b != "" {
			notes = append(notes, fmt.Sprintf("%s is for %s, but %s is for %s", rng.From.Name, a, rng.To.Name, b))
		}
	}
	if from.Path != to.Path && !m.From.Workspace && !m.To.Workspace {
		notes = append(notes, fmt.Sprintf("%s is of the module %s, but %s is of %s", rng.From.Name, from.Path, rng.To.Name, to.Path))
	}
	return notes
}

// asLinked returns a side's list with no more in it than a program records, so that
// nothing else shows as drift. theirs is the other side's whole list.
func asLinked(s *Source, ours *moddiff.BuildList, other *Source, theirs *moddiff.BuildList) *moddiff.BuildList {
	list := *ours
	list.Modules, list.Replaces = slices.Clone(list.Modules), nil
	if s.isProgram() {
		if s.program.Main.Path == "" { // built from a list of files
			list.Path = theirs.Path
		}
		// A tool that the other side requires is the main module of its own program.
		if _, ok := theirs.Lookup(list.Path); ok && s.program.Main.Version != "" {
			list.Modules = append(list.Modules, s.program.Main)
			slices.SortFunc(list.Modules, func(a, b moddiff.Module) int { return strings.Compare(a.Path, b.Path) })
			list.Path = theirs.Path
		}
	} else {
		// The program's Go would build it too, unless go.mod asks for a later one.
		// A toolchain line does not count: GOTOOLCHAIN=local overrules it.
		list.Toolchain = other.program.Go
		if version.Compare("go"+list.Go, list.Toolchain) > 0 {
			list.Toolchain = "go" + list.Go
		}
		list.Go = strings.TrimPrefix(list.Toolchain, "go")
	}
	for _, dep := range list.Modules {
		if dep.Replace.Path != "" {
			list.Replaces = append(list.Replaces, moddiff.Replacement{Old: module.Version{Path: dep.Path}, New: dep.Replace})
		}
	}
	return &list
}

// codeOf returns the module whose zip holds m. It has no version for a directory.
func codeOf(m moddiff.Module) module.Version {
	return cmp.Or(m.Replace, module.Version{Path: m.Path, Version: m.Version})
}

// zipSum returns the hash that a side has for a built module, or "".
func zipSum(s *Source, graph *imports.Graph, path string) string {
	if s.isProgram() {
		return s.program.Sums[path]
	}
	if m := graph.Modules[path]; m != nil {
		return m.Sum
	}
	return ""
}
