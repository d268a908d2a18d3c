package imports

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/revfs"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// useLeftOut is what follows from a gap in the imports.
const useLeftOut = "a use that it could change is left out"

// check reports what is wrong with the package of a step, once.
func (c *classifier) check(use moddiff.Use, w *walker, found *walk, s step) error {
	p := s.pkg
	switch {
	case c.reported[p]:
		return nil
	case errors.Is(p.err, revfs.ErrSubmodule):
		c.reported[p], c.met[p.provider] = true, true
		c.skipSubmodule(c.fileName(p, ""))
		c.addSkipped(use == Built)
		return nil
	case p.err != nil:
		c.reported[p] = true
		return c.unreadable(p, found.chain(s))
	case p.missing():
		c.reported[p] = true
		return c.unprovided(use, found.chain(s), found.reached[p.id])
	case use == Other: // such files are often templates, and go mod vendor takes what it can from them too
		return nil
	}
	for i := range p.groups {
		g := &p.groups[i]
		if g.Broken == nil || g.Test != (p.testsOf != nil) || w.target.builds(g).and(s.first).empty() {
			continue
		}
		pos := moddiff.Position{Revision: c.tree.Name, File: c.fileName(p, g.Broken.File), Line: g.Broken.Line}
		problem := span.Format("the head of the file does not parse: %s", span.Foreign(g.Broken.Message))
		if use == Built {
			return &moddiff.FileError{Pos: pos, Err: fmt.Errorf("%s%s", problem, importedBy(found.chain(s)))}
		}
		c.reported[p], c.gap = true, true
		c.warnings = append(c.warnings, moddiff.Warning{
			Code: moddiff.WarnImports,
			Pos:  pos,
			What: span.Format("%s; "+useLeftOut, problem),
		})
	}
	return nil
}

// fileName names a file of a package as the tree or its zip does.
func (c *classifier) fileName(p *pkg, file string) string {
	root := c.place(p.provider)
	if root == "" {
		root = p.provider.zip.module.String()
	}
	return path.Join(root, within(p.provider.Path, p.path), file)
}

func (c *classifier) unreadable(p *pkg, chain []string) error {
	err := NewCodeError(c.tree.Name, p.provider.Module, chain, p.err)
	if c.place(p.provider) != "" { // no zip is to blame
		err.Err = &moddiff.FileError{Pos: moddiff.Position{File: c.fileName(p, "")}, Err: p.err}
	}
	if err.Invalid || !c.opts.AllowIncomplete {
		if c.stale != "" { // no warning is shown beside an error
			err.Err = text.Errorf("%w", err.Err).
				Advise("%s disagrees with go.mod, so vendor/ was not used; run go mod vendor", text.Name(c.stale))
		}
		return err
	}
	c.gap, c.met[p.provider] = true, true
	if !slices.ContainsFunc(c.Missing, func(e *CodeError) bool { return e.Module == err.Module }) {
		c.Missing = append(c.Missing, err)
	}
	return nil
}

func (c *classifier) unprovided(use moddiff.Use, chain []string, on mask) error {
	importPath := chain[len(chain)-1]
	if use == Other && looksStandard(importPath) { // such as appengine, which go mod tidy skips too
		return nil
	}
	if c.inRepository(importPath) {
		c.addGap(Gap{Kind: GapUncommitted, Name: importPath}, use == Built)
		return nil
	}
	if c.Vendored {
		if l, _ := c.files.list(path.Join(c.vendor.dir, importPath)); len(l.goFiles) > 0 {
			c.addGap(Gap{Kind: GapUnlisted, Name: importPath}, use == Built)
			return nil
		}
	}
	incomplete := len(c.list.Missing) > 0 // so the list may lack the module
	if use == Built && on.ports() == c.target.chosen.ports() && !incomplete {
		return &ImportError{Revision: c.tree.Name, Chain: chain, Vendored: c.Vendored}
	}
	w := moddiff.Warning{What: notProvided(importPath, c.Vendored)}
	if len(chain) > 1 {
		w.What = span.Format("%s, imported by %s", w.What, arrows(chain[:len(chain)-1]))
	}
	w.What = span.Join(", ", w.What, span.Foreign(c.target.limits(on).String()))
	if c.Vendored {
		if owner := c.vendor.owner(c.modules, importPath); owner != nil {
			incomplete = true
			c.met[owner] = true
			w.Module = owner.Path
		}
	}
	if incomplete {
		c.gap = true
		if c.opts.BuiltOnly {
			w.What = span.Format("%s; any module that it could import counts as built", w.What)
		} else {
			w.What = span.Format("%s; "+useLeftOut, w.What)
		}
	}
	c.warn(c.list.GoPos.File, w)
	return nil
}
