package compare

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/plan"
	"github.com/moddiff/moddiff/internal/goversion"
	"github.com/moddiff/moddiff/moddiff"
)

// impliedGo is the language of a go.mod without a go line. The go command would write its own version there.
const impliedGo = "1.16"

// moves are the edits of go.mod and go.work files that get some bumps built.
type moves struct {
	requires []module.Version
	replaces []moddiff.Replacement // each line with its new right side
}

// bumped returns a source with the bumps in the planner's module, and the moves that make them.
//
// A replace line for one version pins a module only while that version is required, and
// one move can end or begin that for another. So it goes on until each bump is built.
func (p *planner) bumped(ctx context.Context, source *Source, bumps plan.Bumps) (*Source, moves, error) {
	if len(bumps) == 0 {
		return source, moves{}, nil
	}
	var made moves
	list := p.side.asBuilt().list
	for _, code := range bumps.Sorted() {
		made.add(code, pinsOf(list, code.Path))
	}
	for {
		moved, err := p.moved(ctx, source, made)
		if err != nil {
			return nil, moves{}, err
		}
		list, err = p.engine.wholeList(ctx, moved, p.side.asBuilt().place, p.opts)
		if err != nil {
			return nil, moves{}, err
		}
		if !made.catchUp(list, bumps) {
			return moved, made, nil
		}
	}
}

// bumpedAndTidied returns the module after the bumps and go mod tidy, which can also raise a version past its pin.
func (p *planner) bumpedAndTidied(ctx context.Context, bumps plan.Bumps) (side, moves, error) {
	source, made, err := p.bumped(ctx, p.side.source, bumps)
	if err != nil {
		return side{}, moves{}, err
	}
	for {
		s, err := p.tidied(ctx, source, bumps)
		if err != nil || !made.catchUp(s.asBuilt().list, bumps) {
			return s, made, err
		}
		source, err = p.moved(ctx, p.side.source, made)
		if err != nil {
			return side{}, moves{}, err
		}
	}
}

// catchUp adds moves for the code that a list builds below its bump. It reports whether any is new.
func (m *moves) catchUp(list *moddiff.BuildList, bumps plan.Bumps) (isNew bool) {
	for _, listed := range list.Modules {
		built := codeOf(listed)
		wanted := module.Version{Path: built.Path, Version: bumps[built.Path]}
		if semver.Compare(built.Version, wanted.Version) < 0 && m.add(wanted, pinsOf(list, built.Path)) {
			isNew = true
		}
	}
	return isNew
}

// add moves the pins of some code or, if it has none, its requirement. It reports whether that is new.
func (m *moves) add(code module.Version, pins []moddiff.Replacement) (isNew bool) {
	if len(pins) == 0 && !slices.Contains(m.requires, code) {
		m.replaces = slices.DeleteFunc(m.replaces, func(r moddiff.Replacement) bool { return r.New == code })
		m.requires = append(m.requires, code)
		module.Sort(m.requires)
		return true
	}
	for _, pin := range pins {
		isSameLine := func(r moddiff.Replacement) bool { return r.Old == pin.Old && r.Pos.File == pin.Pos.File }
		if !slices.ContainsFunc(m.replaces, isSameLine) {
			pin.New = code
			m.replaces = append(m.replaces, pin)
			isNew = true
		}
	}
	return isNew
}

// pinsOf returns the replace lines that decide which version of some code a list builds.
func pinsOf(list *moddiff.BuildList, code string) (pins []moddiff.Replacement) {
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

// moved makes moves in the order of their commands.
func (p *planner) moved(ctx context.Context, source *Source, made moves) (*Source, error) {
	tree := source.tree
	var err error
	if p.side.list.Go == "" {
		tree, err = raiseGo(tree, placeFile(p.side.place), impliedGo)
		if err != nil {
			return nil, err
		}
	}
	for _, r := range made.replaces {
		tree, err = setReplacement(tree, r)
		if err != nil {
			return nil, err
		}
	}
	return p.engine.withBumps(ctx, source.edited(tree), p.side.place, made.requires, p.opts)
}

func setReplacement(tree *moddiff.Tree, r moddiff.Replacement) (*moddiff.Tree, error) {
	if isInGoWork(r) {
		return tree.EditGoWork(r.Pos.File, func(f *modfile.WorkFile) error {
			return f.AddReplace(r.Old.Path, r.Old.Version, r.New.Path, r.New.Version)
		})
	}
	return tree.EditGoMod(r.Pos.File, func(f *modfile.File) error {
		return f.AddReplace(r.Old.Path, r.Old.Version, r.New.Path, r.New.Version)
	})
}

func isInGoWork(r moddiff.Replacement) bool { return path.Base(r.Pos.File) == "go.work" }

// tidied returns the module as go mod tidy leaves it after the bumps. That lists the modules which now
// provide packages, and so ends their pruning: their requirements may raise versions, which may import
// yet others. And it drops those that no longer provide any.
func (p *planner) tidied(ctx context.Context, source *Source, bumps plan.Bumps) (side, error) {
	for {
		s, err := p.sideOf(ctx, source, p.opts.Imports)
		if lacking, ok := errors.AsType[*imports.ImportError](err); ok {
			source, err = p.withImporters(ctx, source, lacking)
			if err != nil {
				return side{}, err
			}
			continue
		}
		if err != nil || !goversion.PrunesGraph(s.list.Go) || s.needsWorkspace() {
			return s, err
		}
		alone, err := p.withoutWorkspace(ctx, s)
		if err != nil {
			return side{}, err
		}
		unlisted := unlistedIn(alone.list, alone.usesModule)
		if len(unlisted) == 0 {
			return p.withoutFormerProviders(ctx, s, alone, bumps)
		}
		source, err = p.engine.withBumps(ctx, source, s.place, unlisted, p.opts)
		if err != nil {
			return side{}, err
		}
	}
}

// withImporters lists the modules on the way to an import that nothing provides, since pruning
// may hide the one that does. If go.mod lists them all, the error is lacking.
func (p *planner) withImporters(ctx context.Context, source *Source, lacking *imports.ImportError) (*Source, error) {
	list, err := p.engine.wholeList(ctx, source, p.side.place, p.opts)
	if err != nil {
		return nil, err
	}
	importers := lacking.Chain[:len(lacking.Chain)-1]
	unlisted := unlistedIn(list, func(modulePath string) bool {
		return slices.ContainsFunc(importers, func(importer string) bool {
			return strings.HasPrefix(importer+"/", modulePath+"/")
		})
	})
	if len(unlisted) == 0 {
		return nil, lacking
	}
	return p.engine.withBumps(ctx, source, p.side.place, unlisted, p.opts)
}

// withoutWorkspace returns the module as go mod tidy sees it, which reads no go.work.
// It is s itself if that imports a package which only the workspace provides.
func (p *planner) withoutWorkspace(ctx context.Context, s side) (side, error) {
	if s.workspace == nil {
		return s, nil
	}
	opts := Options{Build: s.build, Imports: p.opts.Imports, AllowIncomplete: true}
	alone, err := p.engine.resolveSide(ctx, side{source: s.source, place: s.place, build: s.build}, opts)
	if errors.Is(err, ErrNotProvided) {
		return s, nil
	}
	return alone, err
}

// unlistedIn returns the modules that provide packages, and that go.mod does not list.
func unlistedIn(list *moddiff.BuildList, provides func(modulePath string) bool) (unlisted []module.Version) {
	isListed := map[string]bool{}
	for _, r := range list.Requires {
		isListed[r.Path] = true
	}
	for _, m := range list.Modules {
		if !isListed[m.Path] && provides(m.Path) {
			unlisted = append(unlisted, module.Version{Path: m.Path, Version: m.Version})
		}
	}
	return unlisted
}

// usesModule reports whether a module is known to provide a package to any build, test or tool.
func (s side) usesModule(modulePath string) bool {
	return cmp.Or(s.list.Usage.Of(modulePath).Use, moddiff.UseUnused) != moddiff.UseUnused
}

// withoutFormerProviders drops the requirements that the bumps leave unused. One that was
// unused before may be there for the tests of a dependency, whose imports are not read.
func (p *planner) withoutFormerProviders(ctx context.Context, s, alone side, bumps plan.Bumps) (side, error) {
	before, err := p.alone.Get(ctx, p.side.place, func() (side, error) { return p.withoutWorkspace(ctx, p.side) })
	if err != nil {
		return side{}, err
	}
	tree, err := s.source.tree.EditGoMod(placeFile(s.place), func(f *modfile.File) error {
		for _, r := range s.list.Requires {
			isUnused := alone.list.Usage.Of(r.Path).Use == moddiff.UseUnused
			if !isUnused || !before.usesModule(r.Path) || bumps[r.Path] != "" {
				continue
			}
			if err := f.DropRequire(r.Path); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil || tree == s.source.tree {
		return s, err
	}
	return p.sideOf(ctx, s.source.edited(tree), p.opts.Imports)
}
