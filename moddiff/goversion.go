package moddiff

import (
	"cmp"
	"slices"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/goversion"
)

// A GoRequirement is the go line of a dependency. From 1.21 on, the go command
// takes it as a requirement, and refuses a main module whose own line is lower.
type GoRequirement struct {
	Module module.Version // as it is required; it need not be the selected version
	Go     string
}

// setGoRequirements keeps those of the go lines that are requirements, and whose go.mod is in the graph.
func (l *BuildList) setGoRequirements(lines map[module.Version]string) {
	l.RaisedGo = l.Go
	for m, line := range lines {
		if !goversion.IsRequirement(line) {
			continue
		}
		if goversion.IsNewer(line, l.RaisedGo) {
			l.RaisedGo = line
		}
		if l.graph.Loaded(m) {
			l.GoRequirements = append(l.GoRequirements, GoRequirement{m, line})
		}
	}
	slices.SortFunc(l.GoRequirements, func(a, b GoRequirement) int {
		if a.Go != b.Go {
			return goversion.Compare(b.Go, a.Go)
		}
		return cmp.Or(cmp.Compare(a.Module.Path, b.Module.Path), semver.Compare(b.Module.Version, a.Module.Version))
	})
}

// warnGoTooLow warns once for each module that needs a newer Go than the main module states.
func (l *BuildList) warnGoTooLow() {
	stated := cmp.Or(span.Version(l.Go), span.Words("missing"))
	warned := map[string]bool{}
	for _, r := range l.GoRequirements {
		if goversion.Compare(r.Go, l.Go) <= 0 || warned[r.Module.Path] {
			continue
		}
		warned[r.Module.Path] = true
		l.Warnings = append(l.Warnings, Warning{
			Code:   WarnUntidy,
			Module: r.Module.Path,
			Pos:    l.GoPos,
			What:   span.Format("%s needs go %s, but the go line is %s", span.Module(r.Module), span.Version(r.Go), stated),
			Advice: span.Words("run go mod tidy"),
		})
	}
}

// NeededGo returns the lowest Go that builds the list: its go line, unless a dependency needs more.
func (l *BuildList) NeededGo() string {
	if len(l.GoRequirements) > 0 && goversion.IsNewer(l.GoRequirements[0].Go, l.Go) {
		return l.GoRequirements[0].Go
	}
	return l.Go
}
