package builds

import (
	"cmp"
	"maps"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/internal/sets"
)

// A Pair is a module at TO, and what was in its place at FROM. Either may be nil.
// Packages are matched by their import paths, whatever provides them.
type Pair struct {
	From, To *Module

	// Before has the built packages of FROM that To's are compared with, by their module: those
	// of From that no other dependency took over, and those that To took over from another.
	Before []Share

	// Successor is set if From gave way to another major version, and is then compared in that pair.
	Successor *Pair
}

// A Share is some of the built packages of a module.
type Share struct {
	Module   *Module
	Packages []string // sorted import paths
}

// Own reports whether the pair is a module of the project on each side that has it.
func (p *Pair) Own() bool { return (p.From == nil || p.From.Own) && (p.To == nil || p.To.Own) }

// MajorMove reports whether From is another major version of To.
func (p *Pair) MajorMove() bool { return p.From != nil && p.To != nil && p.From.Path != p.To.Path }

// Newer returns To, or else From.
func (p *Pair) Newer() *Module { return cmp.Or(p.To, p.From) }

// Path returns the path that the newer side imports the module under.
func (p *Pair) Path() string { return p.Newer().Path }

// IsRequired reports whether the module is in a build list, and not only a main module.
func (p *Pair) IsRequired() bool {
	return p.From != nil && p.From.Version != "" || p.To != nil && p.To.Version != ""
}

// Moves reports whether the sides have different versions, forks or directories.
func (p *Pair) Moves() bool { return p.From.Origin().Published() != p.To.Origin().Published() }

// MayBeBuilt reports whether the module is built on either side, or unavailable code could make it so.
func (p *Pair) MayBeBuilt() bool {
	return p.From.IsBuilt() || p.To.IsBuilt() || p.From.Undecided() || p.To.Undecided()
}

// OtherTags returns the tags that would build more of the module on either side, sorted.
func (p *Pair) OtherTags() []string {
	return sets.Sorted(p.From.OtherTags(), p.To.OtherTags())
}

// DependsOnTags reports whether there are such tags.
func (p *Pair) DependsOnTags() bool { return len(p.OtherTags()) > 0 }

// FromStaysBuilt reports whether, in a major move, the old version is built beside the new one.
func (p *Pair) FromStaysBuilt() bool {
	return p.MajorMove() && len(p.To.Graph.Reached[p.From.Path]) > 0
}

// WentElsewhere reports whether a package that From built is now another dependency's, and is compared there.
func (p *Pair) WentElsewhere(importPath string) bool {
	if _, built := p.From.Graph.Reached[p.From.Path][importPath]; !built {
		return false
	}
	return !slices.ContainsFunc(p.Before, func(s Share) bool { return s.Module == p.From && has(s.Packages, importPath) })
}

func has(sorted []string, s string) bool {
	_, ok := slices.BinarySearch(sorted, s)
	return ok
}

// Pairs returns a pair for each module path of either build.
func Pairs(from, to Build) map[string]*Pair {
	pairs := make(map[string]*Pair, len(to.Modules))
	for _, b := range []Build{from, to} {
		for path := range b.Modules {
			pairs[path] = &Pair{From: from.Modules[path], To: to.Modules[path]}
		}
	}
	providers := to.providers()
	for _, path := range slices.Sorted(maps.Keys(from.Modules)) {
		m := from.Modules[path]
		for _, importPath := range m.Packages() {
			heir := path
			if now := providers[importPath]; now != nil && !now.Own && !m.Own {
				heir = now.Path
			}
			pairs[heir].add(m, importPath)
		}
	}
	pairMajorVersions(pairs, from, to)
	return pairs
}

// providers returns the module of each built package.
func (b Build) providers() map[string]*Module {
	providers := map[string]*Module{}
	for path, m := range b.Modules {
		for importPath := range m.Graph.Reached[path] {
			providers[importPath] = m
		}
	}
	return providers
}

func (p *Pair) add(m *Module, importPath string) {
	if n := len(p.Before); n == 0 || p.Before[n-1].Module != m {
		p.Before = append(p.Before, Share{Module: m})
	}
	last := &p.Before[len(p.Before)-1]
	last.Packages = append(last.Packages, importPath)
}

// pairMajorVersions compares a module that is new to the build with the major version that was there before.
func pairMajorVersions(pairs map[string]*Pair, from, to Build) {
	families := map[string][]*Module{}
	for path, m := range from.Modules {
		families[modfind.WithoutMajor(path)] = append(families[modfind.WithoutMajor(path)], m)
	}
	newestFirst := func(a, b *Module) int { return semver.Compare(b.Version, a.Version) }
	var arrivals []*Module
	for path, m := range to.Modules {
		isNew := from.Modules[path] == nil || m.IsBuilt() && !from.Modules[path].IsBuilt()
		if isNew && !m.Own && len(pairs[path].Before) == 0 && len(families[modfind.WithoutMajor(path)]) > 0 {
			arrivals = append(arrivals, m)
		}
	}
	slices.SortFunc(arrivals, newestFirst)
	for _, m := range arrivals {
		older := families[modfind.WithoutMajor(m.Path)]
		slices.SortFunc(older, newestFirst)
		old := predecessor(m, older, to, pairs)
		if old == nil {
			continue
		}
		pair := pairs[m.Path]
		pair.From = old
		if old.IsBuilt() {
			pair.Before = []Share{{old, old.Packages()}}
		}
		if !to.Modules[old.Path].IsBuilt() {
			pairs[old.Path].Successor = pair
		}
	}
}

// predecessor returns the likeliest of FROM's other major versions to be what m takes the place of, or nil.
func predecessor(m *Module, older []*Module, to Build, pairs map[string]*Pair) *Module {
	for _, fits := range []func(old, now *Module) bool{
		func(old, now *Module) bool { return m.IsBuilt() && old.IsBuilt() && !now.IsBuilt() },
		func(old, _ *Module) bool { return m.IsBuilt() && old.IsBuilt() },
		func(_, now *Module) bool { return now == nil && pairs[m.Path].From == nil },
	} {
		for _, old := range older {
			if old.Path != m.Path && pairs[old.Path].Successor == nil && fits(old, to.Modules[old.Path]) {
				return old
			}
		}
	}
	return nil
}
