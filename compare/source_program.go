package compare

import (
	"cmp"
	"context"
	"strings"
	"testing/fstest"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/compare/internal/program"
	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// A compiledProgram is the kind of a Go binary. It has a list of modules, but no files and no graph.
// It also limits the options and the other side of a range: see programoptions.go and programdrift.go.
type compiledProgram struct {
	plainFiles // there are none
	name       string
	program    *program.Program
}

func programSource(name string, p *program.Program) *Source {
	return newSource(compiledProgram{name: name, program: p}, &moddiff.Tree{Name: name, FS: fstest.MapFS{}})
}

// programsAmong returns those of the sources that are programs, in order. A source may be nil.
// A call asks this at its entry: for its options, and for the [pairing] of its range.
func programsAmong(sources ...*Source) []compiledProgram {
	var programs []compiledProgram
	for _, s := range sources {
		if s == nil {
			continue
		}
		if k, ok := s.kind.(compiledProgram); ok {
			programs = append(programs, k)
		}
	}
	return programs
}

func (k compiledProgram) load(_ context.Context, _ *Engine, s side, _ Options) (side, error) {
	s = k.fill(s)
	for _, p := range k.program.Parts {
		part := compiledProgram{name: k.name, program: p}
		s.universal = append(s.universal, part.fill(side{source: programSource(k.name, p)}))
	}
	return s, nil
}

// fill returns the side with what the program records.
func (k compiledProgram) fill(s side) side {
	s.list = k.list()
	s.resolved = s.list
	s.build.Platforms = k.program.Platforms()
	s.hasProgramsGo = true
	s.recordedSums = k.program.Sums
	return s
}

// list returns what a program links, with the Go that built it as its toolchain.
func (k compiledProgram) list() *moddiff.BuildList {
	p := k.program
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
	warn := func(what span.Text) {
		list.Warnings = append(list.Warnings, moddiff.Warning{Code: moddiff.WarnProgram, What: what})
	}
	name := span.Name(k.name)
	if p.Go == "" {
		warn(span.Format("%s was built by no release of Go, so the vulnerabilities of Go itself cannot be looked up", name))
	}
	if len(p.Differences) > 0 {
		warn(span.Format("%s is a universal file whose programs differ, and the list has the oldest version of each module: %s",
			name, span.Foreign(strings.Join(p.Differences, "; "))))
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

// ownModules returns the program's main module, unless l has it as a dependency.
func (k compiledProgram) ownModules(_ context.Context, _ *Source, l *moddiff.BuildList, _ ownSearch) []vulndb.OwnModule {
	main := k.program.Release
	if main.Path == "" || l.Path != k.program.Main.Path {
		return nil
	}
	own := vulndb.OwnModule{Path: main.Path, Dir: l.Dir, Version: main.Version}
	if own.Version == "" {
		own.Unreleased = true
		own.Problem = "the program does not record its own version"
	}
	return []vulndb.OwnModule{own}
}

func (k compiledProgram) checkEditable() error {
	return text.Errorf("%s is a compiled program, which has no go.mod to take a requirement", text.Name(k.name)).
		Advise("Name the revision that it was built from.")
}

func (compiledProgram) release() string     { return "" }
func (k compiledProgram) layout() layout    { return programLayout{modulePath: k.program.Main.Path} }
func (compiledProgram) history() gitHistory { return noHistory{} }

// A programLayout is one module, which decides the module of the other side.
type programLayout struct {
	plainLayout
	modulePath string
}

func (programLayout) precedence() precedence { return byProgram }

func (l programLayout) find(ctx context.Context, search moduleSearch) ([]modfind.Pair, error) {
	ours := modfind.Place{Dir: "."}
	other := search.other()
	if other == nil {
		return search.pair(ours, ours), nil
	}
	theirs, err := other.layout().counterpart(ctx, other, l.modulePath, search.opts)
	return search.pair(ours, theirs), err
}

func (programLayout) counterpart(context.Context, *Source, string, Options) (modfind.Place, error) {
	return modfind.Place{Dir: "."}, nil
}
