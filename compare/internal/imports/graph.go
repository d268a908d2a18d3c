package imports

import (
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

	loader *Loader
	tree   *moddiff.Tree
	target target

	closeStd sync.Once
	std      map[string]mask
}

// A Result is the part of a [Graph] that is cached, as JSON.
type Result struct {
	// Modules has each entry of the build list, by the path that go.mod files ask for.
	Modules map[string]*Module

	Vendored  bool     // the code came from vendor/
	Unmatched []string // the patterns that match no package
	Warnings  []moddiff.Warning

	// Reached has where each built package is built, by the path of its module.
	// Under "" are the direct imports from the standard library.
	Reached map[string]map[string]mask
	Partial bool // more may be built, through code that is unavailable
}

// A Module is what is used of one entry of the build list.
type Module struct {
	Use      moddiff.Use `json:",omitempty"` // "" if unavailable code could change it
	Programs []string    `json:",omitempty"` // the sorted directories of the chosen main packages that link it

	Chain moddiff.ImportChain `json:",omitzero"` // how it comes to have its use

	Code module.Version `json:",omitzero"`  // whose zip holds it; without Version for a directory
	Sum  string         `json:",omitempty"` // the hash of that zip in go.sum
	Dir  string         `json:",omitempty"` // its place in the tree, if it is vendored or a directory
}

// MayBeBuilt reports whether a module is built, or unavailable code could make it so.
func (g *Graph) MayBeBuilt(modulePath string) bool {
	m := g.Modules[modulePath]
	return m != nil && (m.Use == Built || m.Use == "" && g.Partial)
}

// Built reports whether a package is built on any chosen platform. For the standard
// library's own imports it answers as the Go of std.txt does, without tags.
// The answer is not known if it is no, and unavailable code could make it yes.
func (g *Graph) Built(importPath string) (built, known bool) {
	for _, packages := range g.Reached {
		if _, ok := packages[importPath]; ok {
			return true, true
		}
	}
	if looksStandard(importPath) {
		g.closeStd.Do(func() { g.std = stdClosure(g.Reached[""]) })
		_, built = g.std[importPath]
	}
	return built, built || !g.Partial
}
