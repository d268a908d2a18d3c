package moddiff

import (
	"slices"
	"strings"
)

// An ImportChain is a shortest way from one of the main module's packages to a package of another module.
type ImportChain struct {
	Packages []string // each imports the next; the tests of one are "PATH (test)"
	Limits   Limits   // where this chain is built
	Module   Limits   // where this or any other chain gives the module its use
}

// Limits say where something is built. The zero value is everywhere that was asked about.
type Limits struct {
	Platforms []string // sorted GOOS/GOARCH pairs
	Except    []string // the rest of those that were asked about
	Cgo       *bool    // only with cgo, or only without
}

// String returns a phrase such as "only on linux/arm64, windows, and only with cgo", or "".
// A system stands for all of its platforms that were asked about.
func (l Limits) String() string {
	var clauses []string
	if len(l.Platforms) > 0 {
		clauses = append(clauses, l.platformClause())
	}
	switch {
	case l.Cgo == nil:
	case *l.Cgo:
		clauses = append(clauses, "only with cgo")
	default:
		clauses = append(clauses, "only without cgo")
	}
	return strings.Join(clauses, ", and ")
}

// platformClause names the platforms or, if they are many and the exceptions fewer, those.
func (l Limits) platformClause() string {
	const few = 3
	on := bySystem(l.Platforms, l.Except)
	off := bySystem(l.Except, l.Platforms)
	if len(on) > few && 0 < len(off) && len(off) < len(on) {
		return "on all but " + strings.Join(off, ", ")
	}
	return "only on " + strings.Join(on, ", ")
}

// bySystem names a system in place of its platforms, if there are several and none is among the others.
func bySystem(platforms, others []string) []string {
	var names []string
	for _, platform := range platforms {
		system, _, _ := strings.Cut(platform, "/")
		isWhole := countPlatforms(platforms, system) > 1 && countPlatforms(others, system) == 0
		if isWhole {
			names = append(names, system)
		} else {
			names = append(names, platform)
		}
	}
	return slices.Compact(names)
}

func countPlatforms(platforms []string, system string) int {
	n := 0
	for _, platform := range platforms {
		if strings.HasPrefix(platform, system+"/") {
			n++
		}
	}
	return n
}
