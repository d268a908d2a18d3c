package imports

import (
	"context"
	"go/version"

	"golang.org/x/mod/module"
)

// A pkg is a package by its import path, or the tests of one.
type pkg struct {
	id      int
	path    string
	testsOf *pkg // set if this stands for the tests of that package
	tests   *pkg // the other way round, once it was asked for

	started, loaded bool

	// Set by loading.
	provider *provider // nil for the standard library, and if nothing provides it
	standard bool
	groups   []group
	err      error // why provider could not be read; whether it has the package is then unknown
}

func (p *pkg) name() string {
	if p.testsOf != nil {
		return p.path + " (test)"
	}
	return p.path
}

// modulePath is "" for the standard library. The package must not be missing.
func (p *pkg) modulePath() string {
	if p.standard {
		return ""
	}
	return p.provider.Path
}

func (p *pkg) missing() bool { return p.provider == nil && !p.standard }

// packages is those that the walks of one build list have met.
// Only loading is concurrent, and it touches no package but its own.
type packages struct {
	ctx context.Context
	*modules
	goVersion string // the Go that builds them

	all    []*pkg
	byName map[string]*pkg

	finished chan *pkg
	loading  int
}

func newPackages(ctx context.Context, m *modules, goVersion string) *packages {
	return &packages{ctx: ctx, modules: m, goVersion: goVersion, byName: map[string]*pkg{}, finished: make(chan *pkg)}
}

func (ps *packages) add(p *pkg) *pkg {
	p.id = len(ps.all)
	ps.all = append(ps.all, p)
	return p
}

func (ps *packages) named(importPath string) *pkg {
	p := ps.byName[importPath]
	if p == nil {
		p = ps.add(&pkg{path: importPath})
		ps.byName[importPath] = p
		if _, ok := stdImports()[importPath]; ok {
			p.standard, p.started, p.loaded = true, true, true
		}
	}
	return p
}

// testsOf returns the tests of a loaded package.
func (ps *packages) testsOf(p *pkg) *pkg {
	if p.tests == nil {
		p.tests = ps.add(&pkg{path: p.path, testsOf: p, provider: p.provider, groups: p.groups, started: true, loaded: true})
	}
	return p.tests
}

// start begins to load a package, unless that was done.
func (ps *packages) start(p *pkg) {
	if p.started {
		return
	}
	p.started = true
	ps.loading++
	go func() {
		ps.locate(p)
		ps.finished <- p
	}()
}

// next waits for a package to load. It returns nil if none is loading.
func (ps *packages) next() *pkg {
	if ps.loading == 0 {
		return nil
	}
	p := <-ps.finished
	ps.loading--
	p.loaded = true
	return p
}

// load returns the packages with the given paths, loaded.
func (ps *packages) load(paths []string) []*pkg {
	found := make([]*pkg, len(paths))
	for i, path := range paths {
		found[i] = ps.named(path)
		ps.start(found[i])
	}
	for ps.loading > 0 {
		ps.next()
	}
	return found
}

// locate finds the module that provides a package, and reads the package's heads.
func (ps *packages) locate(p *pkg) {
	if module.CheckImportPath(p.path) != nil {
		return
	}
	for _, candidate := range ps.candidates(p.path) {
		if err := ps.ctx.Err(); err != nil {
			p.provider, p.err = candidate, err
			return
		}
		d, err := ps.directory(ps.ctx, candidate, p.path)
		if err != nil {
			p.provider, p.err = candidate, err
			return
		}
		if d.HasGo {
			p.provider, p.groups = candidate, d.Groups
			return
		}
	}
	// A newer Go has packages that the table lacks.
	p.standard = looksStandard(p.path) && len(ps.candidates(p.path)) == 0 && version.Compare(ps.goVersion, ports().goVersion) > 0
}
