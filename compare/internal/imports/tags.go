package imports

import (
	"go/build/constraint"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/sets"
)

// This file tells what other build tags would build. Tags are often set in a Makefile,
// where nobody tells us of them, so what they would add is never ruled out.

// isFreeTag reports whether a tag is the builder's to choose: it names no platform,
// compiler or release of Go, and is not one that by convention keeps files out of every program.
func isFreeTag(name string) bool {
	switch name {
	case "ignore", "tools", "cgo", "unix", "gc", "gccgo":
		return false
	}
	word := " " + name + " "
	return !strings.HasPrefix(name, "go1.") && !strings.Contains(knownOS, word) && !strings.Contains(knownArch, word)
}

// whereFree returns where a free tag can hold. One such as amd64.v3 is for a single architecture.
func (t *target) whereFree(name string) mask {
	if arch, _, ok := strings.Cut(name, "."); ok && strings.Contains(knownArch, " "+arch+" ") {
		return t.tag(arch)
	}
	return t.chosen
}

// freeTagsOf returns the free tags that a constraint names.
func freeTagsOf(expr string) (tags []string) {
	if x, err := constraint.Parse("//go:build " + expr); err == nil {
		x.Eval(func(tag string) bool { // which asks for every tag
			if isFreeTag(tag) {
				tags = append(tags, tag)
			}
			return false
		})
	}
	return tags
}

// recordOtherTags notes what other tags would build of the matched packages, beyond the built walk.
// What it cannot read is no error, since the chosen build does not need it.
func (c *classifier) recordOtherTags(plain *walker, built *walk, matched []*pkg) {
	w := newWalker(c.packages, c.target.withFreeTags())
	found := w.walk(rootsOf(matched, func(p *pkg) mask { return c.exists(w, p) }))
	isBuilt := func(p *pkg) mask {
		if p.id < len(built.reached) {
			return built.reached[p.id]
		}
		return mask{}
	}

	c.Tagged = map[string]map[string]Tagged{}
	tagsOf := make([][]string, len(found.steps))
	for i, s := range found.steps {
		p := s.pkg
		if p.err != nil || p.missing() {
			c.TagsPartial = c.TagsPartial || p.err != nil || c.inRepository(p.path)
			if p.err != nil {
				c.unhashed.Store(true)
			}
			continue
		}
		if s.first.andNot(isBuilt(p)).empty() {
			continue
		}
		if s.from < 0 {
			tagsOf[i] = tagsLeadingTo("", p, plain.target, w.target)
		} else {
			tagsOf[i] = slices.Concat(tagsOf[s.from], tagsLeadingTo(p.path, found.steps[s.from].pkg, plain.target, w.target))
		}
		tagsOf[i] = sets.Sorted(tagsOf[i])
		modulePath := p.modulePath()
		if c.Tagged[modulePath] == nil {
			c.Tagged[modulePath] = map[string]Tagged{}
		}
		tags := sets.Sorted(c.Tagged[modulePath][p.path].Tags, tagsOf[i])
		c.Tagged[modulePath][p.path] = Tagged{On: found.reached[p.id], Tags: tags}
	}
}

// tagsLeadingTo returns the free tags of the files of p that only other tags build, and that import a path, unless that is "".
func tagsLeadingTo(importPath string, p *pkg, plain, free *target) (tags []string) {
	for i := range p.groups {
		g := &p.groups[i]
		leads := importPath == "" || slices.Contains(g.Imports, importPath)
		if leads && !g.Test && !free.builds(g).andNot(plain.builds(g)).empty() {
			tags = append(tags, freeTagsOf(g.Constraint)...)
		}
	}
	return tags
}

// MayBuildOn is [Graph.BuiltOn] under any tag but "tools".
func (g *Graph) MayBuildOn(importPath string) []string {
	on := g.where(importPath)
	for _, packages := range g.Tagged {
		on = on.or(packages[importPath].On)
	}
	if looksStandard(importPath) {
		on = on.or(g.taggedStd()[importPath])
	}
	return on.platforms()
}

// MayBuildModule reports whether any package of a module is built on a chosen platform, or
// could be: under any tag but "tools", or through code that could not be read.
func (g *Graph) MayBuildModule(modulePath string) bool {
	m := g.Modules[modulePath]
	return g.MayBeBuilt(modulePath) || len(g.Tagged[modulePath]) > 0 || m != nil && m.Use != Unused && g.TagsPartial
}

// TagsFor returns the tags on which it depends whether a package is built, sorted.
func (g *Graph) TagsFor(importPath string) (tags []string) {
	for _, packages := range g.Tagged {
		tags = append(tags, packages[importPath].Tags...)
	}
	if len(tags) == 0 && looksStandard(importPath) {
		for direct, t := range g.Tagged[""] {
			if _, ok := stdClosure(map[string]mask{direct: t.On})[importPath]; ok {
				tags = append(tags, t.Tags...)
			}
		}
	}
	return sets.Sorted(tags)
}

// TagsForModule is [Graph.TagsFor] for all packages of a module.
func (g *Graph) TagsForModule(modulePath string) (tags []string) {
	for _, t := range g.Tagged[modulePath] {
		tags = append(tags, t.Tags...)
	}
	return sets.Sorted(tags)
}

func (g *Graph) taggedStd() map[string]mask {
	g.closeTaggedStd.Do(func() {
		direct := map[string]mask{}
		for importPath, t := range g.Tagged[""] {
			direct[importPath] = t.On
		}
		g.stdUnderTags = stdClosure(direct)
	})
	return g.stdUnderTags
}
