package compare

import (
	"context"
	"go/version"
	"path"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/internal/goversion"
	"github.com/moddiff/moddiff/moddiff"
)

// withBumps returns s as go get leaves it: it settles go.mod, makes the bumps in the module or
// workspace at place, and settles it again. But a bump loses if something asks for a higher version.
func (e *Engine) withBumps(
	ctx context.Context, s *Source, place modfind.Place, bumps []module.Version, opts Options,
) (*Source, error) {
	s, err := e.settle(ctx, s, place, opts)
	if err != nil {
		return nil, err
	}
	s, err = e.applyBumps(ctx, s, place, bumps)
	if err != nil {
		return nil, err
	}
	return e.settle(ctx, s, place, opts)
}

// applyBumps is go mod edit -require, without what follows from it.
func (e *Engine) applyBumps(ctx context.Context, s *Source, place modfind.Place, bumps []module.Version) (*Source, error) {
	required := map[string][]module.Version{} // by the name of a go.mod
	for _, b := range bumps {
		files, err := e.requiringFiles(ctx, s, place, b.Path)
		if err != nil {
			return nil, err
		}
		for _, name := range files {
			required[name] = append(required[name], b)
		}
	}
	tree := s.tree
	for name, modules := range required {
		var err error
		tree, err = require(tree, name, modules)
		if err != nil {
			return nil, err
		}
	}
	return s.edited(tree), nil
}

// placeFile returns the name of a place's go.mod or go.work.
func placeFile(place modfind.Place) string {
	if place.Workspace {
		return path.Join(place.Dir, "go.work")
	}
	return path.Join(place.Dir, "go.mod")
}

// requiringFiles returns the go.mod files that a requirement goes into. In a
// workspace, they are those of the members that list the module or, if none does, of all.
func (e *Engine) requiringFiles(ctx context.Context, s *Source, place modfind.Place, modulePath string) ([]string, error) {
	if !place.Workspace {
		return []string{placeFile(place)}, nil
	}
	list, err := e.listOf(ctx, s, place, Options{Scope: moddiff.ScopeGoMod})
	if err != nil {
		return nil, err
	}
	var files []string
	for _, r := range list.Requires {
		if r.Path == modulePath {
			files = append(files, r.Pos.File)
		}
	}
	if len(files) > 0 {
		return files, nil
	}
	for _, dir := range modfind.Members(s.tree.FS, place.Dir) {
		files = append(files, path.Join(dir, "go.mod"))
	}
	return files, nil
}

// listOf is buildList for a place that is known to have a module.
func (e *Engine) listOf(ctx context.Context, s *Source, place modfind.Place, opts Options) (*moddiff.BuildList, error) {
	list, err := e.buildList(ctx, s, place, opts)
	if list == nil && err == nil {
		return nil, s.errRemoved(place)
	}
	return list, err
}

// wholeList returns a place's build list, whatever the scope of the options.
func (e *Engine) wholeList(ctx context.Context, s *Source, place modfind.Place, opts Options) (*moddiff.BuildList, error) {
	return e.listOf(ctx, s, place, Options{AllowIncomplete: opts.AllowIncomplete})
}

// require sets requirements in a go.mod. A new one is indirect, as go get writes it.
func require(tree *moddiff.Tree, name string, modules []module.Version) (*moddiff.Tree, error) {
	return tree.EditGoMod(name, func(f *modfile.File) error {
		for _, x := range f.Exclude {
			if err := dropRequirement(f, x.Mod); err != nil { // as the go command does
				return err
			}
		}
		for _, m := range modules {
			isListed := slices.ContainsFunc(f.Require, func(r *modfile.Require) bool { return r.Mod.Path == m.Path })
			if !isListed {
				f.AddNewRequire(m.Path, m.Version, true)
			} else if err := f.AddRequire(m.Path, m.Version); err != nil {
				return err
			}
		}
		return nil
	})
}

// dropRequirement removes the lines that require one version, and keeps those of others.
func dropRequirement(f *modfile.File, m module.Version) error {
	isDropped := func(r *modfile.Require) bool { return r.Mod == m }
	if !slices.ContainsFunc(f.Require, isDropped) {
		return nil
	}
	var kept []modfile.Require
	for _, r := range f.Require {
		if r.Mod.Path == m.Path && !isDropped(r) {
			kept = append(kept, *r)
		}
	}
	err := f.DropRequire(m.Path)
	for _, r := range kept {
		f.AddNewRequire(r.Mod.Path, r.Mod.Version, r.Indirect)
	}
	return err
}

// raiseGo raises the go line of a go.mod or go.work. Like go get, it drops a toolchain line that is then no newer.
func raiseGo(tree *moddiff.Tree, name, line string) (*moddiff.Tree, error) {
	type goFile interface {
		AddGoStmt(version string) error
		DropToolchainStmt()
	}
	raise := func(f goFile, stated *modfile.Go, toolchain *modfile.Toolchain) error {
		if stated != nil && !goversion.IsNewer(line, stated.Version) {
			return nil
		}
		if toolchain != nil && version.IsValid(toolchain.Name) && version.Compare(toolchain.Name, "go"+line) <= 0 {
			f.DropToolchainStmt()
		}
		return f.AddGoStmt(line)
	}
	if path.Base(name) == "go.work" {
		return tree.EditGoWork(name, func(f *modfile.WorkFile) error { return raise(f, f.Go, f.Toolchain) })
	}
	return tree.EditGoMod(name, func(f *modfile.File) error { return raise(f, f.Go, f.Toolchain) })
}

// settle writes to a place's go.mod what the go command would: the selected version of each
// requirement, and the go line that the dependencies need. The build list stays as it is.
func (e *Engine) settle(ctx context.Context, s *Source, place modfind.Place, opts Options) (*Source, error) {
	list, err := e.wholeList(ctx, s, place, opts)
	if err != nil {
		return nil, err
	}
	return e.settleAbove(ctx, s, place, list.RaisedGo, opts)
}

// settleAbove is settle with a go line of leastGo, unless a selected version needs more.
func (e *Engine) settleAbove(ctx context.Context, s *Source, place modfind.Place, leastGo string, opts Options) (*Source, error) {
	list, err := e.wholeList(ctx, s, place, opts)
	if err != nil {
		return nil, err
	}
	goLine := list.NeededGo()
	if goversion.IsNewer(leastGo, goLine) {
		goLine = leastGo
	}
	tree := s.tree
	if goLine != list.Go {
		tree, err = raiseGo(tree, placeFile(place), goLine)
		if err != nil {
			return nil, err
		}
	}
	if place.Workspace { // a member's go.mod is tidy for itself
		return s.edited(tree), nil
	}
	tree, err = e.raiseWorkspaceGo(s, tree, place, goLine)
	if err != nil {
		return nil, err
	}
	isPruned := goversion.PrunesGraph(list.Go)
	if isPruned {
		return requireIn(s.edited(tree), place, overruled(list))
	}
	if goversion.PrunesGraph(goLine) { // the graph is now pruned, so go.mod has to list all of it
		return requireIn(s.edited(tree), place, differing(list, &moddiff.BuildList{}))
	}

	// Without pruning, the requirements of a version that lost still count. Keep what only they ask for.
	s, err = requireIn(s.edited(tree), place, overruled(list))
	if err != nil {
		return nil, err
	}
	after, err := e.wholeList(ctx, s, place, opts)
	if err != nil {
		return nil, err
	}
	return requireIn(s, place, differing(list, after))
}

// raiseWorkspaceGo keeps the go line of a go.work that governs a module of s from being lower than the module's.
func (e *Engine) raiseWorkspaceGo(s *Source, tree *moddiff.Tree, place modfind.Place, line string) (*moddiff.Tree, error) {
	dir, err := e.governingWorkspace(s, place)
	if dir == "" || line == "" {
		return tree, err
	}
	raised, err := raiseGo(tree, path.Join(dir, "go.work"), line)
	if err != nil {
		return tree, nil //nolint:nilerr // a broken go.work is reported where it matters
	}
	return raised, nil
}

func requireIn(s *Source, place modfind.Place, modules []module.Version) (*Source, error) {
	if len(modules) == 0 {
		return s, nil
	}
	tree, err := require(s.tree, placeFile(place), modules)
	if err != nil {
		return nil, err
	}
	return s.edited(tree), nil
}

// overruled returns the selected version of each module that go.mod lists at a lower one.
func overruled(list *moddiff.BuildList) (selected []module.Version) {
	for _, r := range list.Requires {
		if m, ok := list.Lookup(r.Path); ok && semver.Compare(r.Version, m.Version) < 0 {
			selected = append(selected, module.Version{Path: m.Path, Version: m.Version})
		}
	}
	return selected
}

// differing returns the entries of list that other lacks, or has at another version.
func differing(list, other *moddiff.BuildList) (entries []module.Version) {
	for _, m := range list.Modules {
		if found, _ := other.Lookup(m.Path); found.Version != m.Version {
			entries = append(entries, module.Version{Path: m.Path, Version: m.Version})
		}
	}
	return entries
}
