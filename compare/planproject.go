package compare

import (
	"context"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/compare/internal/plan"
	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/internal/goversion"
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

	sources memo.Map[string, *Source]  // by their bumps
	next    memo.Map[string, *planner] // likewise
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
	source, err := p.bumped(ctx, bumps)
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
	state, err := p.state(ctx, next.side)
	if err != nil {
		return nil, err
	}
	state.Imports = func(e plan.Entry) bool { return next.side.mayImport(e.Match, p.opts) }
	for i, e := range state.Entries {
		state.Entries[i].Imported = state.Imports(e)
	}
	return state, nil
}

// mayImport reports whether a package of an entry is built, or may be for all that is known.
func (s side) mayImport(m vulndb.Match, opts Options) bool {
	if m.IsReplaced() {
		return false
	}
	s = s.asBuilt()
	if s.graph == nil {
		isListed := func(r moddiff.Requirement) bool { return r.Path == m.Module }
		isReplacement := func(r moddiff.Replacement) bool { return r.New.Path == m.Module }
		return slices.ContainsFunc(s.list.Requires, isListed) || slices.ContainsFunc(s.list.Replaces, isReplacement)
	}
	s.annotate(&m.Vuln, opts)
	return m.Imported == nil || *m.Imported
}

func (p *planner) state(ctx context.Context, s side) (*plan.State, error) {
	db, err := p.engine.vulnDB()
	if err != nil {
		return nil, err
	}
	list := s.asBuilt().list
	matches, err := db.Matches(ctx, vulndb.Subject{List: list, Platforms: s.build.Platforms}, p.opts.keeps)
	if err != nil {
		return nil, err
	}
	state := &plan.State{Go: s.list.Go, Versions: map[string]string{}}
	for _, m := range list.Modules {
		code := codeOf(m)
		state.Versions[code.Path] = code.Version
	}
	for _, m := range matches {
		state.Entries = append(state.Entries, plan.Entry{Match: m, Allowed: p.allows(m)})
	}
	return state, nil
}

// after returns the planner of the module as the bumps and go mod tidy leave it.
func (p *planner) after(ctx context.Context, bumps plan.Bumps) (*planner, error) {
	if len(bumps) == 0 {
		return p, nil
	}
	return p.next.Get(ctx, bumps.String(), func() (*planner, error) {
		source, err := p.bumped(ctx, bumps)
		if err != nil {
			return nil, err
		}
		s, err := p.tidied(ctx, source)
		if err != nil {
			return nil, err
		}
		return &planner{engine: p.engine, side: s, opts: p.opts, allows: p.allows}, nil
	})
}

// tidied lists in go.mod the modules that now provide packages. That ends their
// pruning, so their requirements may raise versions, which may import yet others.
func (p *planner) tidied(ctx context.Context, source *Source) (side, error) {
	for {
		s, err := p.sideOf(ctx, source, p.opts.Imports)
		if err != nil {
			return side{}, err
		}
		unlisted := s.unlistedProviders()
		if len(unlisted) == 0 {
			return s, nil
		}
		source, err = p.engine.withBumps(ctx, source, s.place, unlisted, p.opts)
		if err != nil {
			return side{}, err
		}
	}
}

func (s side) unlistedProviders() (unlisted []bump) {
	if !goversion.PrunesGraph(s.list.Go) {
		return nil
	}
	isListed := map[string]bool{}
	for _, r := range s.list.Requires {
		isListed[r.Path] = true
	}
	for _, m := range s.list.Modules {
		use := s.list.Usage.Of(m.Path).Use
		if !isListed[m.Path] && use != "" && use != moddiff.UseUnused {
			unlisted = append(unlisted, bump{path: m.Path, version: m.Version})
		}
	}
	return unlisted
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

// bumped returns the source with the bumps. Requirements come first, as they may bring in a module that is pinned.
func (p *planner) bumped(ctx context.Context, bumps plan.Bumps) (*Source, error) {
	if len(bumps) == 0 {
		return p.side.source, nil
	}
	return p.sources.Get(ctx, bumps.String(), func() (*Source, error) {
		var requires, replaces []bump
		for _, m := range bumps.Sorted() {
			pins := p.pinsOf(m.Path)
			if len(pins) == 0 {
				requires = append(requires, bump{path: m.Path, version: m.Version})
			}
			for _, pin := range pins {
				replaces = append(replaces, bump{path: pin.Old.Path, version: m.Version, replace: true})
			}
		}
		source, err := p.engine.withBumps(ctx, p.side.source, p.side.place, requires, p.opts)
		if err != nil || len(replaces) == 0 {
			return source, err
		}
		source, err = p.engine.applyBumps(ctx, source, p.side.asBuilt().place, replaces, p.opts)
		if err != nil {
			return nil, err
		}
		return p.engine.settle(ctx, source, p.side.place, p.opts)
	})
}

// pinsOf returns the replace lines that decide which version of some code is built.
func (p *planner) pinsOf(code string) (pins []moddiff.Replacement) {
	list := p.side.asBuilt().list
	for _, r := range list.Replaces {
		if r.New.Path != code || r.New.Version == "" {
			continue
		}
		m, isListed := list.Lookup(r.Old.Path)
		applies := m.Replace == r.New && (r.Old.Version == "" || r.Old.Version == m.Version)
		wouldApply := !isListed && r.Old == module.Version{Path: code}
		if applies || wouldApply {
			pins = append(pins, r)
		}
	}
	return pins
}

func (p *planner) releases(ctx context.Context, modulePath string) (plan.Releases, error) {
	versions, err := p.engine.source.Versions(ctx, modulePath)
	if err != nil {
		return plan.Releases{}, asUnavailable(ctx, text.Errorf("cannot list the versions of %s: %w", modulePath, err))
	}
	excluded, err := excludedBy(p.side.source, p.side.place)
	if err != nil {
		return plan.Releases{}, err
	}
	refuses := func(version string) bool {
		isInvalid := module.Check(modulePath, version) != nil || module.CanonicalVersion(version) != version
		return isInvalid || versions.Retracted(version) || excluded[module.Version{Path: modulePath, Version: version}]
	}
	return plan.Releases{Listed: versions.Tagged, Refuses: refuses}, nil
}

// excludedBy returns the versions that a module's go.mod excludes.
func excludedBy(s *Source, place modfind.Place) (map[module.Version]bool, error) {
	excluded := map[module.Version]bool{}
	_, err := s.tree.EditGoMod(placeFile(place), func(f *modfile.File) error {
		for _, exclude := range f.Exclude {
			excluded[exclude.Mod] = true
		}
		return nil
	})
	return excluded, err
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
