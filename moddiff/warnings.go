package moddiff

import (
	"cmp"
	"path"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/doc/span"
)

func goWarnings(from, to *BuildList) []Warning {
	var warnings []Warning
	orNone := func(version string) span.Text { return cmp.Or(span.Version(version), span.Words("none")) }
	add := func(directive span.Text, from, to string, pos Position) {
		if from != to {
			what := span.Format("the %s line changed: %s → %s", directive, orNone(from), orNone(to))
			warnings = append(warnings, Warning{Code: WarnGo, Pos: pos, What: what})
		}
	}
	add(span.Words("go"), from.Go, to.Go, to.GoPos)
	add(span.Words("toolchain"), from.Toolchain, to.Toolchain, to.ToolchainPos)
	return warnings
}

func replaceWarnings(from, to *BuildList) []Warning {
	before, after := byOld(from.Replaces), byOld(to.Replaces)
	var warnings []Warning
	add := func(r Replacement, change span.Text) {
		warnings = append(warnings, Warning{
			Code:   WarnReplace,
			Module: r.Old.Path,
			Pos:    r.Pos,
			What:   span.Format("the replacement of %s %s", span.Module(r.Old), change),
		})
	}
	for _, r := range to.Replaces {
		if after[r.Old] != r {
			continue // another line overrides it
		}
		old, existed := before[r.Old]
		switch {
		case !existed:
			add(r, span.Format("by %s was added", span.Module(r.New)))
		case !sameTarget(old.New, r.New):
			add(r, span.Format("changed: %s → %s", span.Module(old.New), span.Module(r.New)))
		}
	}
	for _, r := range from.Replaces {
		_, remains := after[r.Old]
		if !remains && before[r.Old] == r {
			add(r, span.Format("by %s was removed", span.Module(r.New)))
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
		if !ok || sameCode(old.Version, m.Version) {
			continue
		}
		was := built{&old}
		buildsTheSame := was.path() == m.Replace.Path && sameCode(was.version(), m.Replace.Version)
		if !buildsTheSame {
			continue
		}
		line := cmp.Or(replaces[module.Version{Path: m.Path, Version: m.Version}], replaces[module.Version{Path: m.Path}])
		warnings = append(warnings, Warning{
			Code:   WarnMasked,
			Module: m.Path,
			Pos:    line.Pos,
			What: span.Format("%s moved from %s to %s, but a replacement keeps building %s",
				span.Path(m.Path), span.Version(old.Version), span.Version(m.Version), span.Module(m.Replace)),
		})
	}
	return warnings
}
