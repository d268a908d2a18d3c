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
	byGoLine   = "by the go or toolchain line"
	byCompiler = "by the Go that built the program"
	byRemoval  = "by removal"
)

// Groups sets upgrades, removals and Go itself apart, since they promise
// different things. What is introduced comes first, and no group is empty.
func Groups(vulns []moddiff.Vuln) []Group {
	groups := []Group{
		{Title: "introduced by modules"}, {Title: "introduced " + byGo(vulns...)},
		{Title: "fixed by upgrades"}, {Title: "fixed by downgrades"}, {Title: "fixed " + byRemoval}, {Title: "fixed " + byGo(vulns...)},
	}
	for _, v := range vulns {
		i := 0
		switch {
		case v.Fixed:
			i = 3 + slices.Index([]moddiff.Move{moddiff.MoveDowngrade, moddiff.MoveRemoval, moddiff.MoveGo}, v.Via)
		case v.Via == moddiff.MoveGo:
			i = 1
		}
		groups[i].Vulns = append(groups[i].Vulns, v)
	}
	return slices.DeleteFunc(groups, func(g Group) bool { return len(g.Vulns) == 0 })
}

func byGo(vulns ...moddiff.Vuln) string {
	if slices.ContainsFunc(vulns, func(v moddiff.Vuln) bool { return v.Compiled }) {
		return byCompiler
	}
	return byGoLine
}

// Status returns whether the entry is imported, if that is known, and "still in MODULE" or
// "the fix is in VERSION". It may be "". quote is applied to paths and versions.
func Status(v moddiff.Vuln, quote func(string) string) string {
	var parts []string
	if v.Imported != nil {
		parts = append(parts, map[bool]string{true: "imported", false: "not imported"}[*v.Imported])
	}
	switch {
	case len(v.StillIn) > 0:
		parts = append(parts, "still in "+quote(strings.Join(v.StillIn, ", ")))
	case v.FixedIn != "":
		parts = append(parts, "the fix is in "+quote(v.FixedIn))
	}
	return strings.Join(parts, "; ")
}

// Suffix is what a line of a flat list adds in parentheses: the move, unless
// it is the usual one, and the [Status]. It may be "".
func Suffix(v moddiff.Vuln, quote func(string) string) string {
	move := map[moddiff.Move]string{moddiff.MoveGo: byGo(v), moddiff.MoveRemoval: byRemoval, moddiff.MoveDowngrade: "by a downgrade"}[v.Via]
	parts := slices.DeleteFunc([]string{move, Status(v, quote)}, func(s string) bool { return s == "" })
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, "; ") + ")"
}
