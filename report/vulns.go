package report

import (
	"fmt"
	"slices"

	"github.com/moddiff/moddiff/moddiff"
)

func vulnStatus(v moddiff.Vuln) string {
	if v.Fixed {
		return "fixed"
	}
	return "introduced"
}

func vulnTotals(vulns []moddiff.Vuln) string {
	fixed := 0
	for _, v := range vulns {
		if v.Fixed {
			fixed++
		}
	}
	return fmt.Sprintf("%d fixed, %d introduced", fixed, len(vulns)-fixed)
}

// vulnCaveats says what a list of vulnerabilities does not prove.
func vulnCaveats(vulns []moddiff.Vuln, scope moddiff.Scope) string {
	s := "A match is by version, not by reachable code."
	if slices.ContainsFunc(vulns, func(v moddiff.Vuln) bool { return v.Module == "stdlib" || v.Module == "toolchain" }) {
		s += " The go or toolchain line is a minimum, not proof of what built the release."
	}
	if scope == moddiff.ScopeGoMod || scope == moddiff.ScopeDirect {
		s += " Only the rows of this scope count: a module that left it may still be built."
	}
	return s
}
