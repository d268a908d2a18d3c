package imports

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/pathname"
	"github.com/moddiff/moddiff/internal/sets"
	"github.com/moddiff/moddiff/moddiff"
)

// A classifier gives each module the first kind of use whose walk reaches it.
type classifier struct {
	*Graph
	*packages
	opts Options

	met      map[*provider]bool // by any walk
	reported map[*pkg]bool
	gap      bool // a walk could not see all its code, so the later ones decide nothing
}

func (g *Graph) classify(ps *packages, opts Options) error {
	c := &classifier{Graph: g, packages: ps, opts: opts, met: map[*provider]bool{}, reported: map[*pkg]bool{}}
	g.locate(ps.modules)
	err := c.run()
	if ps.ctx.Err() != nil {
		return ps.ctx.Err()
	}
	g.Warnings = ps.warnings
	return err
}

func (c *classifier) run() error {
	plain := newWalker(c.packages, c.target.with())
	matched, err := c.matchedPackages(plain)
	if err != nil {
		return err
	}
	c.addSkipped(true)
	chosen := slices.DeleteFunc(slices.Clone(matched), func(p *pkg) bool { return c.exists(plain, p).empty() })
	var own, tests []*pkg // of the chosen main modules
	var everything []edge
	anyTag := newWalker(c.packages, c.target.with())
	anyTag.target.anyTag = true
	if !c.opts.BuiltOnly {
		paths, err := c.packagesOf(c.mains)
		if err != nil {
			return err
		}
		all := c.load(paths)
		for _, p := range all {
			if len(p.groups) > 0 && slices.Contains(c.chosenMains, p.provider) {
				own = append(own, p)
				tests = append(tests, c.testsOf(p))
			}
		}
		everything = c.everywhere(slices.Concat(all, tests, c.load(c.tools)))
		anyTag.explore(everything) // first, as it needs nearly every zip that the others do
	}

	skippedByOthers := c.skipped // these say nothing of what is built
	c.skipped = nil
	built := plain.walk(rootsOf(chosen, func(p *pkg) mask { return c.exists(plain, p) }))
	if err := c.record(Built, plain, built); err != nil {
		return err
	}
	c.recordBuilt(plain, built, chosen)
	c.recordImported(plain, built)
	c.recordOtherTags(plain, built, matched)
	c.recordReadsOutside()
	if c.opts.BuiltOnly {
		c.markUnused(false)
		return nil
	}
	c.skipped = skippedByOthers
	c.addSkipped(false)

	tagged := newWalker(c.packages, c.target.with("tools"))
	toolRoots := slices.Concat(c.everywhere(chosen), rootsOf(own, func(p *pkg) (on mask) {
		for i := range p.groups {
			if g := &p.groups[i]; !g.Test {
				on = on.or(tagged.target.builds(g).andNot(plain.target.builds(g)))
			}
		}
		return on
	}))
	for _, level := range []struct {
		use    moddiff.Use
		walker *walker
		roots  []edge
	}{
		{Test, plain, c.everywhere(tests)},
		{Tool, plain, c.everywhere(c.load(c.tools))},
		{Tool, tagged, toolRoots},
		{Other, anyTag, everything},
	} {
		found := level.walker.walk(level.roots)
		if err := c.record(level.use, level.walker, found); err != nil {
			return err
		}
		c.recordForTests(level.use, found)
	}
	c.markUnused(!c.gap)
	return nil
}

// markUnused is for the modules that no walk met. Unless the walks saw everything,
// that is known only of those that a pruned go.mod does not list.
func (c *classifier) markUnused(sawAll bool) {
	listsAllProviders := c.pruned && !c.list.Edited
	for path, m := range c.Modules {
		if p := c.byPath[path]; !c.met[p] && (sawAll || listsAllProviders && p.Relation == moddiff.Transitive) {
			m.Use = Unused
		}
	}
}

func rootsOf(packages []*pkg, where func(*pkg) mask) []edge {
	roots := make([]edge, len(packages))
	for i, p := range packages {
		roots[i] = edge{p, where(p)}
	}
	return roots
}

func (c *classifier) everywhere(packages []*pkg) []edge {
	return rootsOf(packages, func(*pkg) mask { return c.target.chosen })
}

// exists returns where a package has files, or may have.
func (c *classifier) exists(w *walker, p *pkg) mask {
	if p.err != nil {
		return c.target.chosen
	}
	return w.where(p, func(*group) bool { return true })
}

// matchedPackages returns what the patterns match, sorted, built or not.
func (c *classifier) matchedPackages(w *walker) ([]*pkg, error) {
	patterns := c.opts.Packages
	if len(patterns) == 0 {
		patterns = []string{"work"}
	}
	var all []string
	for _, pattern := range patterns {
		skipped := len(c.skipped)
		paths, err := c.match(pattern)
		if err != nil {
			return nil, err
		}
		all = append(all, paths...)
		isBuilt := func(p *pkg) bool { return !c.exists(w, p).empty() }
		switch {
		case slices.ContainsFunc(c.load(paths), isBuilt), len(c.skipped) > skipped:
		case len(c.opts.Packages) > 0:
			c.Unmatched = append(c.Unmatched, pattern)
		case len(paths) == 0 && len(c.list.Modules) > 0:
			c.warn(c.list.GoPos.File, moddiff.Warning{What: span.Words("the module has no Go package, so nothing is built")})
		}
	}
	return c.load(sets.Sorted(all)), nil
}

// record gives a use to the modules that a walk is the first to reach, and reports what the walk lacked.
func (c *classifier) record(use moddiff.Use, w *walker, found *walk) error {
	decides := use == Built || !c.gap
	shortest := map[*provider]step{}
	usedOn := map[*provider]mask{}
	for _, s := range found.steps {
		if err := c.check(use, w, found, s); err != nil {
			return err
		}
		p := s.pkg.provider
		if p == nil || p.main || s.pkg.err != nil {
			continue
		}
		usedOn[p] = usedOn[p].or(s.first)
		if best, ok := shortest[p]; !ok || s.length == best.length && s.holds.count() > best.holds.count() {
			shortest[p] = s
		}
	}
	for p, s := range shortest {
		c.met[p] = true
		if m := c.Modules[p.Path]; decides && m.Use == "" {
			m.Use = use
			m.Chain = moddiff.ImportChain{
				Packages: found.chain(s),
				Limits:   c.target.limits(s.holds),
				Module:   c.target.limits(usedOn[p]),
			}
		}
	}
	return nil
}

// recordBuilt notes the built packages, and the programs that link each module.
func (c *classifier) recordBuilt(w *walker, built *walk, chosen []*pkg) {
	c.Partial = c.gap
	c.Reached = map[string]map[string]mask{}
	for _, s := range built.steps {
		p := s.pkg
		if p.missing() || p.err != nil {
			continue
		}
		modulePath := p.modulePath()
		if c.Reached[modulePath] == nil {
			c.Reached[modulePath] = map[string]mask{}
		}
		c.Reached[modulePath][p.path] = built.reached[p.id]
	}

	var linked walk
	for _, p := range chosen {
		isMain := w.where(p, func(g *group) bool { return g.Package == "main" && !g.Test })
		if isMain.empty() {
			continue
		}
		w.search([]edge{{p, isMain}}, &linked)
		name := c.programName(p)
		seen := map[*provider]bool{}
		for _, s := range linked.steps {
			if from := s.pkg.provider; from != nil && !from.main && s.pkg.err == nil && !seen[from] {
				seen[from] = true
				c.Modules[from.Path].Programs = append(c.Modules[from.Path].Programs, name)
			}
		}
	}
	for _, m := range c.Modules {
		slices.Sort(m.Programs)
	}
}

// recordReadsOutside sets [Module.Native] and [Module.ReadsOutside].
func (c *classifier) recordReadsOutside() {
	for _, p := range c.all {
		if p.provider == nil || p.err != nil || p.testsOf != nil || c.place(p.provider) == "" {
			continue
		}
		var l listing
		if dir := c.fileName(p, ""); !pathname.IsOutside(dir) {
			l, _ = c.files.list(dir) // it was read to load the package
		}
		m := c.Provider(p.provider.Path)
		if l.hasOtherSources || slices.ContainsFunc(p.groups, func(g group) bool { return g.Cgo }) {
			m.Native = append(m.Native, p.path)
		}
		// In a directory that people keep, a licence or the go.mod may be a link too.
		m.ReadsOutside = m.ReadsOutside || !m.Vendored || l.hasLinks || len(m.Native) > 0
	}
	for _, modules := range []map[string]*Module{c.Modules, c.Mains} {
		for _, m := range modules {
			slices.Sort(m.Native)
		}
	}
}

// programName is the directory of one of our packages, from that of the module
// or the workspace. A dependency's package has its import path.
func (c *classifier) programName(p *pkg) string {
	if !p.provider.main {
		return p.path
	}
	dir := path.Join(p.provider.dir, within(p.provider.Path, p.path))
	if rel, err := filepath.Rel(filepath.FromSlash(c.base), filepath.FromSlash(dir)); err == nil {
		return filepath.ToSlash(rel)
	}
	return dir
}
