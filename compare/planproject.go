package compare

import (
	"cmp"
	"context"
	"path"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/compare/internal/plan"
	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/internal/memo"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// A planner answers the questions of package plan about one module of one source.
type planner struct {
	engine *Engine
	side   side    // its workspace is set if a go.work governs it
	opts   Options // without Imports, every entry of a module that go.mod lists counts as imported
	allows func(vulndb.Match) bool

	moves moves // those that led to it, if it is from [planner.after]

	next     memo.Recent[string, *planner] // by their bumps
	excluded exclusions
	alone    memo.Map[modfind.Place, side] // its own side, from [planner.withoutWorkspace]
}

func (p *planner) project() plan.Project {
	return plan.Project{
		Select:   p.selected,
		Load:     p.loaded,
		Releases: p.releases,
		GoLine:   p.goLine,
		After: func(ctx context.Context, bumps plan.Bumps) (plan.Project, error) {
			next, err := p.after(ctx, bumps)
			if err != nil {
				return plan.Project{}, err
			}
			return next.project(), nil
		},
	}
}

func (p *planner) selected(ctx context.Context, bumps plan.Bumps) (*plan.State, error) {
	source, _, err := p.bumped(ctx, p.side.source, bumps)
	if err != nil {
		return nil, asUnavailable(ctx, err)
	}
	s, err := p.sideOf(ctx, source, false)
	if err != nil {
		return nil, asUnavailable(ctx, err)
	}
	return p.state(ctx, s)
}

func (p *planner) loaded(ctx context.Context, bumps plan.Bumps) (*plan.State, error) {
	next, err := p.after(ctx, bumps)
	if err != nil {
		return nil, asUnavailable(ctx, err)
	}
	state, err := p.importedState(ctx, next.side)
	if err != nil {
		return nil, err
	}
	state.Added = plan.Bumps{}
	for _, r := range next.side.list.Requires {
		state.Added[r.Path] = r.Version
	}
	for _, r := range p.side.list.Requires {
		delete(state.Added, r.Path)
	}
	return state, nil
}

// importedState is [planner.state] with what is imported.
func (p *planner) importedState(ctx context.Context, s side) (*plan.State, error) {
	state, err := p.state(ctx, s)
	if err != nil {
		return nil, err
	}
	state.Uses = func(code string) bool {
		built := s.asBuilt()
		return slices.ContainsFunc(built.list.Modules, func(m moddiff.Module) bool {
			return codeOf(m).Path == code && built.usesModule(m.Path)
		})
	}
	state.Imports = func(e plan.Entry) bool {
		isImported, _ := s.mayImport(e.Match, p.opts)
		return isImported
	}
	for i := range state.Entries {
		e := &state.Entries[i]
		e.Imported, e.IsAssumed = s.mayImport(e.Match, p.opts)
	}
	return state, nil
}

// mayImport reports whether a package of an entry is built. Where that is not known, it assumes so.
func (s side) mayImport(m vulndb.Match, opts Options) (isImported, isAssumed bool) {
	if m.IsReplaced() {
		return false, false
	}
	s = s.asBuilt()
	if s.graph == nil {
		isListed := func(r moddiff.Requirement) bool { return r.Path == m.Module }
		isReplacement := func(r moddiff.Replacement) bool { return r.New.Path == m.Module }
		isInGoMod := slices.ContainsFunc(s.list.Requires, isListed) || slices.ContainsFunc(s.list.Replaces, isReplacement)
		return isInGoMod, isInGoMod
	}
	s.annotate(&m.Vuln, opts)
	if m.Imported == nil {
		return true, true
	}
	return *m.Imported, false
}

func (p *planner) state(ctx context.Context, s side) (*plan.State, error) {
	db, err := p.engine.vulnDB()
	if err != nil {
		return nil, err
	}
	list := s.asBuilt().list
	matches, err := db.Matches(ctx, vulndb.Subject{List: list, Platforms: s.build.Platforms})
	if err != nil {
		return nil, err
	}
	state := &plan.State{Go: cmp.Or(s.list.Go, impliedGo), Versions: make(map[string]string, len(list.Modules))}
	if s.workspace != nil {
		state.WorkGo = list.NeededGo()
	}
	isFiltered := map[string]bool{}
	for _, m := range list.Modules {
		code := codeOf(m)
		state.Versions[code.Path] = code.Version
		if !p.opts.keeps(m.Path, m.Replace.Path) {
			isFiltered[m.Path] = true
			isFiltered[code.Path] = true
		}
	}
	for _, m := range matches {
		state.Entries = append(state.Entries, plan.Entry{Match: m, Allowed: p.allows(m), IsFiltered: isFiltered[m.Module]})
	}
	return state, nil
}

// after returns the planner of the module as the bumps and go mod tidy leave it.
func (p *planner) after(ctx context.Context, bumps plan.Bumps) (*planner, error) {
	if len(bumps) == 0 {
		return p, nil
	}
	return p.next.Get(ctx, bumps.String(), func() (*planner, error) {
		s, made, err := p.bumpedAndTidied(ctx, bumps)
		if err != nil {
			return nil, err
		}
		return &planner{engine: p.engine, side: s, opts: p.opts, allows: p.allows, moves: made}, nil
	})
}

// sideOf returns the module in a source that has bumps. It fails if that lacks more than the planner's own side does.
func (p *planner) sideOf(ctx context.Context, source *Source, readsImports bool) (side, error) {
	opts := Options{Build: p.side.build, Imports: readsImports, AllowIncomplete: p.opts.AllowIncomplete, Check: &Check{}}
	s, err := p.engine.resolveSide(ctx, side{source: source, place: p.side.place, build: p.side.build}, opts)
	if err != nil {
		return side{}, err
	}
	was, now := p.side.asBuilt(), s.asBuilt()
	for _, missing := range now.list.Missing {
		if !slices.ContainsFunc(was.list.Missing, func(m *moddiff.MissingError) bool { return m.Module == missing.Module }) {
			return side{}, missing
		}
	}
	for _, missing := range missingCode(now.list) {
		isSame := func(m moddiff.MissingCode) bool { return m.Module == missing.Module && m.Package == missing.Package }
		if !slices.ContainsFunc(missingCode(was.list), isSame) {
			return side{}, missing.Err
		}
	}
	return s, nil
}

func (p *planner) releases(ctx context.Context, modulePath string) (plan.Releases, error) {
	excluded, err := p.excluded.of(ctx, p.side.asBuilt())
	if err != nil {
		return plan.Releases{}, err
	}
	releases, err := p.engine.releasesOf(ctx, modulePath, excluded)
	return releases, asUnavailable(ctx, err)
}

// releasesOf returns the versions that a bump of a module has to choose from.
func (e *Engine) releasesOf(ctx context.Context, modulePath string, excluded map[module.Version]bool) (plan.Releases, error) {
	versions, err := e.source.Versions(ctx, modulePath)
	if err != nil {
		return plan.Releases{}, text.Errorf("cannot list the versions of %s: %w", modulePath, err)
	}
	refuses := func(version string) bool {
		isInvalid := module.Check(modulePath, version) != nil || module.CanonicalVersion(version) != version
		return isInvalid || versions.Retracted(version) || excluded[module.Version{Path: modulePath, Version: version}]
	}
	return plan.Releases{Listed: versions.Tagged, Refuses: refuses}, nil
}

// exclusions reads the exclude lines of one source once, and not for each of its dependencies.
type exclusions struct {
	byPlace memo.Map[modfind.Place, map[module.Version]bool]
}

func (x *exclusions) of(ctx context.Context, s side) (map[module.Version]bool, error) {
	return x.byPlace.Get(ctx, s.place, func() (map[module.Version]bool, error) { return excludedBy(s.source, s.place) })
}

// excludedBy returns the versions that a place's go.mod files exclude.
func excludedBy(s *Source, place modfind.Place) (map[module.Version]bool, error) {
	dirs := []string{place.Dir}
	if place.Workspace {
		dirs = modfind.Members(s.tree.FS, place.Dir)
	}
	excluded := map[module.Version]bool{}
	for _, dir := range dirs {
		f, err := s.tree.ParseGoMod(path.Join(dir, "go.mod"))
		if err != nil {
			return nil, err
		}
		for _, exclude := range f.Exclude {
			excluded[exclude.Mod] = true
		}
	}
	return excluded, nil
}

func (p *planner) goLine(ctx context.Context, m module.Version) (string, error) {
	data, err := p.engine.source.GoMod(ctx, m, "")
	if err != nil {
		return "", asUnavailable(ctx, text.Errorf("cannot get the go.mod of %s %s: %w", m.Path, m.Version, err))
	}
	f, err := modfile.ParseLax(m.String()+"/go.mod", data, nil)
	if err != nil || f.Go == nil {
		return "", asUnavailable(ctx, err)
	}
	return f.Go.Version, nil
}

// asUnavailable lets a search go on after an error that a new version caused. Tampering ends it.
func asUnavailable(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil || isTampered(err) {
		return err
	}
	return &plan.UnavailableError{Err: err}
}
