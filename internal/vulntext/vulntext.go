// Package vulntext formats fixed and introduced vulnerabilities, for both reports and comments.
package vulntext

import (
	"slices"
	"strings"

	"github.com/moddiff/moddiff/moddiff"
)

// A Group is the entries that one kind of move fixes, or introduces.
type Group struct {
	Title string // such as "fixed by upgrades"
	Vulns []moddiff.Vuln
}

const (
	byRemoval = "by removal"
	inProject = "in the project itself"
)

// The groups, in their order.
const (
	introducedOwn = iota
	introducedByModules
	introducedByGo
	fixedOwn
	fixedByUpgrades
	fixedByDowngrades
	fixedByRemoval
	fixedByGo
)

// Groups sets upgrades, removals, the project's own code and Go itself apart, since they
// promise different things. What is introduced comes first, and no group is empty.
func Groups(vulns []moddiff.Vuln) []Group {
	var source moddiff.GoSource
	if i := slices.IndexFunc(vulns, func(v moddiff.Vuln) bool { return v.Via == moddiff.MoveGo }); i >= 0 {
		source = vulns[i].GoSource
	}
	groups := []Group{
		introducedOwn:       {Title: "introduced " + inProject},
		introducedByModules: {Title: "introduced by modules"},
		introducedByGo:      {Title: "introduced " + byGo(source)},
		fixedOwn:            {Title: "fixed " + inProject},
		fixedByUpgrades:     {Title: "fixed by upgrades"},
		fixedByDowngrades:   {Title: "fixed by downgrades"},
		fixedByRemoval:      {Title: "fixed " + byRemoval},
		fixedByGo:           {Title: "fixed " + byGo(source)},
	}
	for _, v := range vulns {
		g := &groups[groupOf(v)]
		g.Vulns = append(g.Vulns, v)
	}
	return slices.DeleteFunc(groups, func(g Group) bool { return len(g.Vulns) == 0 })
}

func groupOf(v moddiff.Vuln) int {
	switch {
	case !v.Fixed && v.Own:
		return introducedOwn
	case !v.Fixed && v.Via == moddiff.MoveGo:
		return introducedByGo
	case !v.Fixed:
		return introducedByModules
	case v.Own:
		return fixedOwn
	case v.Via == moddiff.MoveGo:
		return fixedByGo
	case v.Via == moddiff.MoveDowngrade:
		return fixedByDowngrades
	case v.Via == moddiff.MoveRemoval:
		return fixedByRemoval
	}
	return fixedByUpgrades
}

func byGo(source moddiff.GoSource) string {
	switch {
	case source == moddiff.GoFromProgram:
		return "by the Go that built the program"
	case source == "" || source.IsMinimum():
		return "by the go or toolchain line"
	}
	return "by the Go that builds it"
}

// GoSource names what states a version of Go, such as "the go line".
func GoSource(source moddiff.GoSource) string {
	switch source {
	case moddiff.GoFromProgram:
		return "the program's build information"
	case moddiff.GoFromRequest:
		return "the chosen toolchain"
	case moddiff.GoFromConfig:
		return "build.go of the config"
	case moddiff.GoFromVersionFile:
		return ".go-version"
	case moddiff.GoFromToolchainLine:
		return "the toolchain line"
	}
	return "the go line"
}

// Platforms returns "only on windows" for an entry that is limited so, or else "". The names are untrusted.
func Platforms(v moddiff.Vuln, quote func(string) string) string {
	var limits []string
	for _, names := range [][]string{v.GOOS(), v.GOARCH()} {
		if len(names) > 0 {
			limits = append(limits, quote(strings.Join(names, ", ")))
		}
	}
	if len(limits) == 0 {
		return ""
	}
	return "only on " + strings.Join(limits, " with ")
}

// OnlyWith returns "only with the tag seccomp" for the build tags on which something depends.
func OnlyWith(tags []string, quote func(string) string) string {
	if len(tags) == 1 {
		return "only with the tag " + quote(tags[0])
	}
	return "only with some of the tags " + quote(strings.Join(tags, ", "))
}

// Status returns the entry's platforms, whether it is imported, and "still in MODULE" or "the fix is in
// VERSION", as far as they are known. It may be "". quote is applied to names, paths and versions.
func Status(v moddiff.Vuln, quote func(string) string) string {
	parts := []string{Platforms(v, quote)}
	switch {
	case v.Imported == nil:
	case !*v.Imported:
		parts = append(parts, "not imported")
	case len(v.Tags) > 0:
		parts = append(parts, "imported "+OnlyWith(v.Tags, quote))
	default:
		parts = append(parts, "imported")
	}
	switch {
	case len(v.StillIn) > 0:
		parts = append(parts, "still in "+quote(strings.Join(v.StillIn, ", ")))
	case v.FixedIn != "":
		parts = append(parts, "the fix is in "+quote(v.FixedIn))
	}
	return join(parts...)
}

// Suffix is what a line of a flat list adds in parentheses: the move, unless
// it is the usual one, and the [Status]. It may be "".
func Suffix(v moddiff.Vuln, quote func(string) string) string {
	var move string
	switch {
	case v.Own:
		move = inProject
	case v.Via == moddiff.MoveGo:
		move = byGo(v.GoSource)
	case v.Via == moddiff.MoveRemoval:
		move = byRemoval
	case v.Via == moddiff.MoveDowngrade:
		move = "by a downgrade"
	}
	if s := join(move, Status(v, quote)); s != "" {
		return " (" + s + ")"
	}
	return ""
}

func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), "; ")
}
