package compare

import (
	"maps"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/moddiff"
)

// annotateVulns has each vulnerability annotated by the side that has it.
func (m comparedModule) annotateVulns(opts Options) {
	d := m.drift
	for i, v := range d.Vulns {
		with := m.to
		if v.Fixed {
			with = m.from
		}
		with.annotate(&d.Vulns[i], opts)
	}
}

// annotate sets Imported and Tags of a vulnerability that s has. It answers as govulncheck -scan package
// does on any chosen platform, except that a package which other tags would build counts too.
func (s side) annotate(v *moddiff.Vuln, opts Options) {
	asked := opts.Imports || opts.Inspect
	if !asked || s.graph == nil || v.Own { // a program records no packages
		return
	}
	if v.Module == "stdlib" && len(v.Packages) == 0 {
		v.Imported = new(true)
		return
	}
	var byTag bool
	var tags []string
	for _, p := range s.importedAs(*v) {
		if slices.ContainsFunc(s.graph.BuiltOn(p.Path), p.Affects) {
			v.Imported = new(true)
			return
		}
		if slices.ContainsFunc(s.graph.MayBuildOn(p.Path), p.Affects) {
			byTag = true
			tags = sortedUnion(tags, s.graph.TagsFor(p.Path))
		}
	}
	hasGap := s.graph.Partial || s.graph.TagsPartial || len(s.list.Missing) > 0
	if byTag || !hasGap {
		v.Imported, v.Tags = &byTag, tags
	}
}

// importedAs returns an entry's packages, under the paths by which s would import them.
// An entry that names none is about all of its module's.
func (s side) importedAs(v moddiff.Vuln) (all []moddiff.VulnPackage) {
	if vulndb.IsGo(v.Module) {
		return v.Packages
	}
	for _, dep := range s.list.Modules {
		if codeOf(dep).Path != v.Module {
			continue
		}
		reached := s.packagesOf(dep.Path)
		if len(v.Packages) == 0 {
			for _, importPath := range reached {
				all = append(all, moddiff.VulnPackage{Path: importPath})
			}
		}
		for _, p := range v.Packages {
			p.Path = dep.Path + strings.TrimPrefix(p.Path, v.Module) // a fork's have the path that it replaces
			if slices.Contains(reached, p.Path) {                    // and not those of a module nested in it
				all = append(all, p)
			}
		}
	}
	return all
}

// packagesOf returns the packages of a module that are built, or that other tags would build.
func (s side) packagesOf(modulePath string) []string {
	built := slices.Collect(maps.Keys(s.graph.Reached[modulePath]))
	return slices.AppendSeq(built, maps.Keys(s.graph.Tagged[modulePath]))
}

// withTagged adds, under [moddiff.ScopeBuilt], the modules that other tags would build.
// A release may well be built with those, so they are not absent.
func (s side) withTagged() side {
	if s.graph == nil || s.list.Scope != moddiff.ScopeBuilt {
		return s
	}
	list := *s.list
	list.Modules = keepModules(s.resolved.Modules, func(m moddiff.Module) bool {
		_, listed := s.list.Lookup(m.Path)
		return listed || s.graph.MayBuildModule(m.Path)
	})
	s.list = &list
	return s
}

// tagsThatBuild returns the tags on which it depends whether any of a module's code is built, or none if it does not.
func (s side) tagsThatBuild(code string) (tags []string) {
	if s.graph == nil {
		return nil
	}
	for _, dep := range s.list.Modules {
		if codeOf(dep).Path != code {
			continue
		}
		if len(s.graph.Reached[dep.Path]) > 0 {
			return nil
		}
		for _, importPath := range s.packagesOf(dep.Path) {
			tags = sortedUnion(tags, s.graph.TagsFor(importPath))
		}
	}
	return tags
}
