package imports

import (
	"io/fs"

	"github.com/moddiff/moddiff/internal/sets"
	"github.com/moddiff/moddiff/moddiff"
)

// recordImported sets [Result.Imported]. Code in a directory counts as the project's, as its authors keep it.
func (c *classifier) recordImported(w *walker, built *walk) {
	c.Imported = map[string][]string{}
	for _, s := range built.steps {
		importer := s.pkg.provider
		if importer == nil || !importer.isDirectory() {
			continue
		}
		for _, e := range w.imports(s.pkg) {
			from := e.to.provider
			if from != nil && from != importer && !e.on.and(s.first).empty() {
				c.Imported[from.Path] = append(c.Imported[from.Path], e.to.path)
			}
		}
	}
	for modulePath, packages := range c.Imported {
		c.Imported[modulePath] = sets.Sorted(packages)
	}
}

func (p *provider) isDirectory() bool {
	return p.main || p.Replace.Path != "" && p.Replace.Version == ""
}

// recordForTests adds to [Result.ForTests] what a walk reaches of the modules that have its use.
func (c *classifier) recordForTests(use moddiff.Use, found *walk) {
	if use != Test && use != Tool {
		return
	}
	if c.ForTests == nil {
		c.ForTests = map[string]map[string]mask{}
	}
	for _, s := range found.steps {
		p := s.pkg
		if p.provider == nil || p.provider.main || p.err != nil || c.Modules[p.provider.Path].Use != use {
			continue
		}
		if c.ForTests[p.provider.Path] == nil {
			c.ForTests[p.provider.Path] = map[string]mask{}
		}
		reached := c.ForTests[p.provider.Path]
		reached[p.path] = reached[p.path].or(s.first)
	}
}

// PackagesForTests is [Graph.Packages] for a module from which only tests or tools are built.
func (g *Graph) PackagesForTests(modulePath string, files fs.FS) ([]Package, error) {
	return readPackages(modulePath, files, g.target.with(), g.ForTests[modulePath])
}
