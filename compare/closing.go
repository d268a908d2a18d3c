package compare

import (
	"context"
	"maps"
	"slices"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/compare/internal/plan"
	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// A closer names the one version of a module to move to. Unlike a plan, it does not ask what that brings in.
type closer struct {
	engine *Engine
	side   side
	listed report.ListedModule // what is open in the side

	excluded exclusions
}

// versions returns [report.ListedModule.MoveTo]. The parts of Go move as one.
func (c *closer) versions(ctx context.Context) (map[string]string, error) {
	fixable := map[string][]moddiff.Vuln{}
	for _, v := range c.listed.Vulns {
		if v.FixedIn != "" {
			for _, path := range releasedWith(v.Module) {
				fixable[path] = append(fixable[path], v)
			}
		}
	}
	paths := slices.Sorted(maps.Keys(fixable))
	found, err := inOrder(ctx, paths, func(ctx context.Context, path string) (string, error) {
		return c.version(ctx, fixable[path])
	})
	versions := map[string]string{}
	for i, version := range found {
		versions[paths[i]] = version
	}
	return versions, err
}

// releasedWith returns, sorted, the database's names for all that has one version with a module.
func releasedWith(path string) []string {
	if vulndb.IsGo(path) {
		return []string{"stdlib", "toolchain"}
	}
	return []string{path}
}

// version returns the lowest usable version of a module that has none of some entries, which are open in it and
// have a fix, and no new entry that has a fix. It is "" if there is none. The highest of their fixes
// is not always enough: an entry may be fixed on one release line, and cover the start of the next.
func (c *closer) version(ctx context.Context, vulns []moddiff.Vuln) (string, error) {
	releases, err := c.releases(ctx, vulns[0])
	if err != nil {
		return "", err
	}
	version := ""
	for left := vulns; len(left) > 0; {
		last := slices.MaxFunc(left, func(a, b moddiff.Vuln) int { return semver.Compare(a.FixedIn, b.FixedIn) })
		version, err = c.firstPublished(ctx, module.Version{Path: last.Module, Version: last.FixedIn}, releases)
		if err != nil || version == "" {
			return "", err
		}
		open, err := c.openIn(ctx, vulns[0].Module, version)
		if err != nil {
			return "", err
		}
		left = nil
		for _, v := range open {
			isWanted := slices.ContainsFunc(vulns, sameVuln(v))
			isNew := !slices.ContainsFunc(c.listed.Vulns, sameVuln(v))
			switch {
			case isWanted && v.FixedIn == "":
				return "", nil
			case isWanted, isNew && v.FixedIn != "":
				left = append(left, v)
			}
		}
	}
	return version, nil
}

// firstPublished is [plan.Releases.FirstFrom], except that a fix which only the database knows gives way to the next release.
func (c *closer) firstPublished(ctx context.Context, fix module.Version, releases plan.Releases) (string, error) {
	first := releases.FirstFrom(fix.Version)
	next := releases.After(fix.Version)
	if first != fix.Version || next == "" || slices.Contains(releases.Listed, first) {
		return first, nil
	}
	if _, err := c.engine.source.GoMod(ctx, fix, ""); err != nil {
		return next, unlessUnavailable(ctx, err)
	}
	return first, nil
}

// releases returns those of an entry's module. Where they cannot be listed, as offline, none is known to be retracted.
func (c *closer) releases(ctx context.Context, v moddiff.Vuln) (plan.Releases, error) {
	var excluded map[module.Version]bool
	unlisted := plan.Releases{Refuses: func(version string) bool {
		return excluded[module.Version{Path: v.Module, Version: version}]
	}}
	if vulndb.IsGo(v.Module) || v.Own {
		return unlisted, nil
	}
	var err error
	if len(c.side.list.Files) > 0 { // a program has no go.mod
		excluded, err = c.excluded.of(ctx, c.side)
		if err != nil {
			return plan.Releases{}, err
		}
	}
	releases, err := c.engine.releasesOf(ctx, v.Module, excluded)
	if err != nil {
		return unlisted, unlessUnavailable(ctx, err)
	}
	return releases, nil
}

// openIn returns the entries of one version of a module.
func (c *closer) openIn(ctx context.Context, path, version string) ([]moddiff.Vuln, error) {
	db, err := c.engine.vulnDB()
	if err != nil {
		return nil, err
	}
	names := releasedWith(path)
	list := &moddiff.BuildList{}
	for _, name := range names {
		list.Modules = append(list.Modules, moddiff.Module{Path: name, Version: version})
	}
	keep := func(paths ...string) bool { return slices.Contains(names, paths[0]) }
	vulns, _, err := db.OpenIn(ctx, vulndb.Subject{List: list, Platforms: c.listed.Platforms}, keep)
	return vulns, err
}
