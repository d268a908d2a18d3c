package compare

import (
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// A side is one module of one source. Its lists are nil where there is no module.
type side struct {
	source *Source
	place  modfind.Place
	build  Build // how it is built: the options, and what they leave to the project's config

	list     *moddiff.BuildList // in the scope that was asked for, with its Usage if imports were read
	resolved *moddiff.BuildList // before what is not built was dropped
	graph    *imports.Graph     // nil unless imports were read

	published     module.Version    // zero unless it is a published version
	hasProgramsGo bool              // the list has the Go that built a program, on this side or the other
	recordedSums  map[string]string // the hashes that a program records, by module path
	universal     []side            // the programs of a universal file

	// workspace is the module as a committed go.work builds it, if the options judge that.
	// The graph is then the workspace's. With workspaceErr, that go.work is broken.
	workspace    *side
	workspaceErr error
	alone        *side // for a query: the module that this workspace was put in the place of

	unreadSettings []string // see [Engine.unreadSettings]; set if the options judge what go builds
}

// buildGaps returns a clause for each reason why go build may compile other code than the side's files tell.
func (s side) buildGaps() []string {
	if s.workspaceErr == nil {
		return s.unreadSettings
	}
	return append([]string{"its go.work cannot be used"}, s.unreadSettings...)
}

// buildWarnings returns a warning for each of those reasons.
func (s side) buildWarnings() (warnings []moddiff.Warning) {
	if s.workspaceErr != nil {
		warnings = append(warnings, brokenWorkspace(s.workspaceErr))
	}
	for _, clause := range s.unreadSettings {
		warnings = append(warnings, moddiff.Warning{
			Code: moddiff.WarnSettings,
			What: span.Format("%s, so go build may compile other code", span.Foreign(clause)),
		})
	}
	return warnings
}

// An end is where a module is in a source.
type end struct {
	source *Source
	place  modfind.Place
}

// side resolves one module, and reads its imports if the options need them.
func (e *Engine) side(ctx context.Context, s *Source, place modfind.Place, opts Options) (side, error) {
	sides, err := e.sidesOf(ctx, opts, end{s, place})
	if err != nil {
		return side{}, err
	}
	return sides[0], nil
}

// sidesOf is [Engine.side] for one module in one or two sources, the older first. They are built alike.
func (e *Engine) sidesOf(ctx context.Context, opts Options, ends ...end) ([]side, error) {
	stated, err := e.statedBuild(ctx, opts, ends)
	if err != nil {
		return nil, err
	}
	load := func(build Build) ([]side, error) {
		opts := opts
		opts.Build = build
		return inOrder(ctx, ends, func(ctx context.Context, at end) (side, error) {
			return at.source.kind.load(ctx, e, side{source: at.source, place: at.place, build: build}, opts)
		})
	}
	sides, err := load(stated.Build)
	if err != nil || !stated.hasPackages {
		return sides, err
	}

	// The config may be that of another module, or newer than these revisions.
	unmatched := unmatchedPatterns(sides, stated.Packages)
	if len(unmatched) == len(stated.Packages) {
		stated.Packages = nil
		sides, err = load(stated.Build)
		if err != nil {
			return nil, err
		}
	}
	newest := &sides[len(sides)-1]
	if stated.besideModule && newest.graph != nil {
		for _, pattern := range unmatched {
			newest.warn(stated.unmatchedWarning(pattern))
		}
	}
	return sides, nil
}

func (s *side) warn(w moddiff.Warning) {
	list := *s.list
	list.Warnings = append(slices.Clip(list.Warnings), w)
	s.list = &list
}

// parts returns a side for each program of a universal file, or else s alone.
func (s side) parts() []side {
	if len(s.universal) > 0 {
		return s.universal
	}
	return []side{s}
}

// resolveSide is the load of a kind that has go.mod files.
func (e *Engine) resolveSide(ctx context.Context, s side, opts Options) (side, error) {
	if opts.readsImports() {
		if err := opts.importOptions().Check(); err != nil {
			return side{}, err
		}
	}
	resolved, err := e.buildList(ctx, s.source, s.place, opts)
	if resolved == nil {
		return s, err
	}
	s.list, s.resolved = resolved, resolved
	if opts.Inspect || opts.Check != nil {
		s.unreadSettings = e.unreadSettings(s)
	}
	if opts.judgesWorkspace() {
		if err := e.loadWorkspace(ctx, &s, opts); err != nil {
			return side{}, err
		}
	}
	switch {
	case !opts.readsImports():
	case s.workspace != nil:
		s = s.withGraph(s.workspace.graph, opts.scope())
	default:
		graph, err := e.importGraph(ctx, s, "", opts)
		if err != nil {
			return side{}, err
		}
		s = s.withGraph(graph, opts.scope())
	}
	if opts.readsImports() && !opts.Vulns && opts.Build.predatesLanguage(resolved.Go) { // with Vulns, builtWith warns
		s.warn(skippedGo(strings.TrimPrefix(opts.Build.GoVersion, "go"), resolved.Go))
	}
	if !opts.judgesWorkspace() && (opts.readsImports() || opts.Vulns) {
		err = e.warnOfWorkspace(&s)
	}
	return s, err
}

// withGraph returns the side with what the imports say of its modules.
func (s side) withGraph(graph *imports.Graph, scope moddiff.Scope) side {
	list := *s.resolved
	list.Warnings = slices.Concat(list.Warnings, graph.Warnings)
	list.Usage = usageOf(graph, &list)
	if scope == moddiff.ScopeBuilt {
		// A module that unavailable code may build stays: to drop it would report it as removed.
		list.Scope = moddiff.ScopeBuilt
		list.Modules = keepModules(list.Modules, func(m moddiff.Module) bool { return graph.MayBeBuilt(m.Path) })
		list.Warnings = append(list.Warnings, leftOutByTags(graph, s.resolved, s.build.Tags)...)
	}
	for _, gap := range graph.Gaps {
		if !gap.Built {
			list.Warnings = append(list.Warnings, gapWarning(graph, gap))
		}
	}
	s.list, s.graph = &list, graph
	return s
}

// usageOf returns the uses of a list's modules. The graph may be that of the list's workspace.
func usageOf(graph *imports.Graph, list *moddiff.BuildList) *moddiff.Usage {
	usage := &moddiff.Usage{Modules: make(map[string]moddiff.ModuleUse, len(graph.Modules))}
	for _, m := range list.Modules {
		use := moddiff.UseUnused
		if graph.Mains[m.Path] != nil {
			use = moddiff.UseOther
		}
		if len(graph.Reached[m.Path]) > 0 {
			use = moddiff.UseBuilt
		}
		usage.Modules[m.Path] = moddiff.ModuleUse{Use: use}
	}
	for path, m := range graph.Modules {
		usage.Modules[path] = moddiff.ModuleUse{Use: m.Use, Programs: m.Programs, Chain: m.Chain}
	}
	for _, missing := range graph.Missing {
		m := module.Version{Path: missing.Module.Path, Version: missing.Module.Version}
		usage.Missing = append(usage.Missing, moddiff.MissingCode{Module: m, Err: missing})
	}
	for _, gap := range graph.Gaps {
		if gap.Built {
			missing := moddiff.MissingCode{Package: gap.Name, Err: errors.New(gapWarning(graph, gap).String())}
			usage.Missing = append(usage.Missing, missing)
		}
	}
	return usage
}

func gapWarning(graph *imports.Graph, gap imports.Gap) moddiff.Warning {
	w := moddiff.Warning{
		Code: moddiff.WarnImports,
		Pos:  moddiff.Position{Revision: graph.Tree.Name, File: graph.List.GoPos.File},
		What: span.Format("%s, so what it imports is not known", span.Foreign(gap.String())),
	}
	if gap.Kind == imports.GapSubmodule {
		w.Advice = span.Words("run git submodule update --init --recursive")
	}
	return w
}

// withUndecided adds, under [moddiff.ScopeBuilt], the modules that the other side
// keeps only because code is unavailable there. They then have a row only if they moved.
func (s side) withUndecided(other side) side {
	if s.graph == nil || other.graph == nil || !other.graph.Partial || s.list.Scope != moddiff.ScopeBuilt {
		return s
	}
	list := *s.list
	list.Modules = keepModules(s.resolved.Modules, func(m moddiff.Module) bool {
		undecided := other.graph.MayBeBuilt(m.Path) && len(other.graph.Reached[m.Path]) == 0
		return undecided || s.graph.MayBeBuilt(m.Path)
	})
	s.list = &list
	return s
}

// keepModules returns a copy of the modules, with only those for which keep is true.
func keepModules(modules []moddiff.Module, keep func(moddiff.Module) bool) []moddiff.Module {
	return slices.DeleteFunc(slices.Clone(modules), func(m moddiff.Module) bool { return !keep(m) })
}
