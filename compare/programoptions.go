package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/program"
	"github.com/moddiff/moddiff/internal/pathname"
	"github.com/moddiff/moddiff/moddiff"
)

// A ProgramError reports an option that cannot be answered with a compiled program as a side.
type ProgramError struct {
	// Option is a field of [Options] or of [Build], such as "Causes"; or "Show";
	// or "NoPackages" or "NoPlatforms" for one that is needed.
	Option string
	reason string
}

func (e *ProgramError) Error() string { return e.reason }

// withPrograms returns the options as the programs among the sources demand
// them: only what is built counts, and another side is built as the program was.
func (o Options) withPrograms(sources ...*Source) (Options, error) {
	asked := o
	programs := programsAmong(sources...)
	builds := len(programs) < len(sources)
	for _, k := range programs {
		p := k.program
		if option, reason := asked.unanswerable(p, builds); option != "" {
			return o, newProgramError(k.name, option, reason)
		}
		o.Scope = moddiff.ScopeBuilt
		o.Build = Build{}
		if builds {
			o.Build = asked.buildLike(p)
		}
		o.Build.isProgramsBuild = true
		if p.Go == "" { // a warning says so
			o.Exclude = append(slices.Clip(o.Exclude), "stdlib", "toolchain")
		}
	}
	return o, nil
}

func newProgramError(name, option, reason string) *ProgramError {
	return &ProgramError{Option: option, reason: name + " is a compiled program, " + reason}
}

// withProgramsAmong is withPrograms for the names of sources.
func (e *Engine) withProgramsAmong(names []string, opts Options) (Options, error) {
	sources := make([]*Source, len(names)) // nil is no program
	for i, name := range names {
		if !pathname.IsPath(name) {
			continue
		}
		s, err := e.File(name)
		if err != nil {
			return opts, err
		}
		sources[i] = s
	}
	return opts.withPrograms(sources...)
}

const noPackages = "which records the modules that it links, but not their packages or files"

// unanswerable returns the option that p cannot answer, and why. builds is whether another side has code.
func (o Options) unanswerable(p *program.Program, builds bool) (option, reason string) {
	const noGraph = "which records the modules that it links, but not what requires them"
	b := o.Build
	other := func(asked []string, recorded ...string) bool {
		return slices.ContainsFunc(asked, func(s string) bool { return !slices.Contains(recorded, s) })
	}
	switch {
	case o.Check != nil:
		return "Check", "and the checklist needs a go.mod: " +
			"a program has no go line, and does not tell which requirements are direct"
	case o.Why != "":
		return "Why", noGraph + " or imports them"
	case o.Inspect:
		return "Inspect", noPackages
	case o.Causes || o.Commits:
		return "Causes", noGraph + ", and has no history"
	case o.Scope == moddiff.ScopeGoMod || o.Scope == moddiff.ScopeDirect:
		return "Scope", "which records the modules that it links, but not the lines of its go.mod"
	case !builds && o.Workspace:
		return "Workspace", "which has one list of modules"
	case !builds && len(o.Modules) > 0:
		return "Modules", "which has one list of modules"
	case p.Package != "" && other(b.Packages, p.Package, localPattern(p)):
		return "Packages", fmt.Sprintf("built from the package %q", p.Package)
	case knowsPlatform(p) && other(b.Platforms, p.Platforms()...):
		return "Platforms", "built for " + strings.Join(p.Platforms(), " and ")
	case p.Go != "" && b.GoVersion != "" && b.GoVersion != p.Go:
		return "GoVersion", "built by " + p.Go
	case p.Platform != "" && other(b.Tags, p.Tags...):
		return "Tags", "built without those tags"
	case p.Cgo != nil && b.Cgo != nil && *p.Cgo != *b.Cgo:
		return "Cgo", fmt.Sprintf("built with cgo set to %t", *p.Cgo)
	case builds && p.Package == "" && len(b.Packages) == 0:
		return "NoPackages", "built from a list of files, so it does not record the package that the other side should build"
	case builds && p.Platform == "" && len(b.Platforms) == 0:
		return "NoPlatforms", "built before Go 1.18, so it does not record the platform that the other side should be built for"
	case builds && !knowsPlatform(p) && len(b.Platforms) == 0:
		return "NoPlatforms", fmt.Sprintf("built for %q, which is not a port of today's Go", p.Platform)
	}
	return "", ""
}

// knowsPlatform reports whether p records its platforms, and all are ports of today's Go.
func knowsPlatform(p *program.Program) bool {
	isUnknown := func(platform string) bool { return !slices.Contains(imports.Platforms(), platform) }
	return len(p.Platforms()) > 0 && !slices.ContainsFunc(p.Platforms(), isUnknown)
}

// localPattern names p's package from its module's directory, which also holds across a new major version.
func localPattern(p *program.Program) string {
	switch dir := p.Dir(); dir {
	case "":
		return p.Package
	case ".":
		return dir
	default:
		return "./" + dir
	}
}

// buildLike returns how p was built. The options supply what it does not record.
func (o Options) buildLike(p *program.Program) Build {
	b := o.Build
	b.Tags = slices.Concat(b.Tags, p.Tags)
	b.Cgo = cmp.Or(p.Cgo, b.Cgo)
	if p.Go != "" {
		b.GoVersion = p.Go
		b.isProgramsGo = true
	}
	if knowsPlatform(p) {
		b.Platforms = p.Platforms()
	}
	switch {
	case p.Package == "":
	case o.Workspace || p.Main.Version != "": // its module may be a member, or a dependency
		b.Packages = []string{p.Package}
	default:
		b.Packages = []string{localPattern(p)}
	}
	return b
}
