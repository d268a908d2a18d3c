package imports

import (
	"cmp"
	"sync"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/moddiff"
)

// The kinds of use, for short.
const (
	Built  = moddiff.UseBuilt
	Test   = moddiff.UseTest
	Tool   = moddiff.UseTool
	Other  = moddiff.UseOther
	Unused = moddiff.UseUnused
)

// A Graph is what one module or workspace builds at one revision. It is safe
// for concurrent use, and callers must not change it.
type Graph struct {
	Result
	Missing []*CodeError // only under [Options.AllowIncomplete]

	Tree *moddiff.Tree // what it was loaded from
	List *moddiff.BuildList

	target target

	closeStd sync.Once
	std      map[string]mask

	closeTaggedStd sync.Once
	stdUnderTags   map[string]mask
}

// A Result is the part of a [Graph] that is cached, as JSON.
type Result struct {
	// Modules has each entry of the build list, by the path that go.mod files ask for.
	Modules map[string]*Module
	Mains   map[string]*Module // the main modules, with only their places

	Vendored  bool     // the code came from vendor/
	Unmatched []string // the patterns that match no package
	Warnings  []moddiff.Warning

	// Reached has where each built package is built, by the path of its module.
	// Under "" are the direct imports from the standard library.
	Reached map[string]map[string]mask
	Partial bool // more may be built, through code that is unavailable
	Gaps    []Gap

	// Imported has the built packages that the project's own built packages import, sorted, by the path of their module.
	Imported map[string][]string

	// ForTests is like Reached, for the modules whose use is [Test] or [Tool].
	ForTests map[string]map[string]mask

	// Tagged is like Reached, for the packages that other tags would build in more places.
	Tagged      map[string]map[string]Tagged
	TagsPartial bool // other tags lead to code that is unavailable
}

// Tagged is where a package is built under any tag but "tools".
type Tagged struct {
	On   mask
	Tags []string // those that it depends on, sorted
}

// A Module is what is used of one entry of the build list.
type Module struct {
	Use      moddiff.Use `json:",omitempty"` // "" if unavailable code could change it
	Programs []string    `json:",omitempty"` // the sorted directories of the chosen main packages that link it

	Chain moddiff.ImportChain `json:",omitzero"` // how it comes to have its use

	Code module.Version `json:",omitzero"`  // whose zip holds it; without Version for a directory
	Sum  string         `json:",omitempty"` // the hash of that zip in go.sum
	Dir  string         `json:",omitempty"` // its place in the tree, if it is vendored or a directory

	Vendored   bool   `json:",omitempty"`
	VendoredGo string `json:",omitempty"` // its go line, as vendor/modules.txt has it

	VendoredPackages bool `json:",omitempty"` // vendor/ has any of its packages

	// Native has the import paths of those of its packages in Dir that have C, assembly or the like.
	Native []string `json:",omitempty"`

	// ReadsOutside is whether a package in Dir may be built from files outside it, through an include or a symbolic link.
	ReadsOutside bool `json:",omitempty"`
}

// MayBeBuilt reports whether a module is built, or unavailable code could make it so.
func (g *Graph) MayBeBuilt(modulePath string) bool {
	m := g.Modules[modulePath]
	return len(g.Reached[modulePath]) > 0 || m != nil && m.Use == "" && g.Partial
}

// Built reports whether a package is built on any chosen platform. For the standard
// library's own imports it answers as the Go of std.txt does, without tags.
// The answer is not known if it is no, and unavailable code could make it yes.
func (g *Graph) Built(importPath string) (built, known bool) {
	built = !g.where(importPath).empty()
	return built, built || !g.Partial
}

// BuiltOn returns the chosen GOOS/GOARCH pairs on which a package is built.
func (g *Graph) BuiltOn(importPath string) []string { return g.where(importPath).platforms() }

func (g *Graph) where(importPath string) (on mask) {
	for _, packages := range g.Reached {
		on = on.or(packages[importPath])
	}
	if looksStandard(importPath) {
		g.closeStd.Do(func() { g.std = stdClosure(g.Reached[""]) })
		on = on.or(g.std[importPath])
	}
	return on
}

// locate notes where the code of each module is.
func (g *Graph) locate(mods *modules) {
	g.Vendored = mods.vendor != nil
	g.Modules, g.Mains = map[string]*Module{}, map[string]*Module{}
	for _, entry := range mods.list.Modules {
		p := mods.byPath[entry.Path]
		m := &Module{Code: p.zip.module, Sum: p.zip.sum, Dir: mods.place(p), Vendored: g.Vendored}
		if g.Vendored && mods.vendor.modules[p.Path] != nil {
			listed := mods.vendor.modules[p.Path]
			m.VendoredGo = listed.Go
			m.VendoredPackages = len(listed.Packages) > 0
		}
		g.Modules[p.Path] = m
	}
	for _, p := range mods.mains {
		g.Mains[p.Path] = &Module{Dir: p.dir}
	}
}

// Provider returns a module of the build list or a main module, or nil.
func (g *Graph) Provider(modulePath string) *Module {
	return cmp.Or(g.Modules[modulePath], g.Mains[modulePath])
}
