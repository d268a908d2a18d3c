package moddiff

import (
	"cmp"
	"fmt"
	"path"

	"golang.org/x/mod/module"
)

func goWarnings(from, to *BuildList) []Warning {
	var warnings []Warning
	add := func(directive, from, to string, pos Position) {
		if from != to {
			warnings = append(warnings, Warning{
				Code: WarnGo, Pos: pos,
				Message: fmt.Sprintf("the %s line changed: %s → %s", directive, cmp.Or(from, "none"), cmp.Or(to, "none")),
			})
		}
	}
	add("go", from.Go, to.Go, to.GoPos)
	add("toolchain", from.Toolchain, to.Toolchain, to.ToolchainPos)
	return warnings
}

func replaceWarnings(from, to *BuildList) []Warning {
	before, after := byOld(from.Replaces), byOld(to.Replaces)
	var warnings []Warning
	add := func(r Replacement, what string) {
		warnings = append(warnings, Warning{
			Code: WarnReplace, Module: r.Old.Path, Pos: r.Pos,
			Message: "the replacement of " + formatModule(r.Old) + " " + what,
		})
	}
	for _, r := range to.Replaces {
		switch old, ok := before[r.Old]; {
		case after[r.Old] != r:
		case !ok:
			add(r, "by "+formatModule(r.New)+" was added")
		case !sameTarget(old.New, r.New):
			add(r, "changed: "+formatModule(old.New)+" → "+formatModule(r.New))
		}
	}
	for _, r := range from.Replaces {
		if _, ok := after[r.Old]; !ok && before[r.Old] == r {
			add(r, "by "+formatModule(r.New)+" was removed")
		}
	}
	return warnings
}

// byOld keeps the first replacement of each version: go.work's, if it has one.
func byOld(replaces []Replacement) map[module.Version]Replacement {
	index := make(map[module.Version]Replacement, len(replaces))
	for _, r := range replaces {
		if _, ok := index[r.Old]; !ok {
			index[r.Old] = r
		}
	}
	return index
}

// sameTarget reports whether two replacements lead to one place, however spelled.
func sameTarget(a, b module.Version) bool {
	return a == b || a.Version == b.Version && path.Clean(a.Path) == path.Clean(b.Path)
}

// maskedWarnings skips replacements by a directory: what is built there
// moves with the repository, whatever the requirement says.
func maskedWarnings(from, to *BuildList) []Warning {
	var warnings []Warning
	replaces := byOld(to.Replaces)
	for _, m := range to.Modules {
		if m.Replace.Version == "" {
			continue
		}
		old, ok := from.Lookup(m.Path)
		if was := (built{&old}); !ok || sameCode(old.Version, m.Version) || was.path() != m.Replace.Path || !sameCode(was.version(), m.Replace.Version) {
			continue
		}
		line := cmp.Or(replaces[module.Version{Path: m.Path, Version: m.Version}], replaces[module.Version{Path: m.Path}])
		warnings = append(warnings, Warning{
			Code: WarnMasked, Module: m.Path, Pos: line.Pos,
			Message: fmt.Sprintf("%s moved from %s to %s, but a replacement keeps building %s", m.Path, old.Version, m.Version, formatModule(m.Replace)),
		})
	}
	return warnings
}
