package policy

import (
	"cmp"
	"fmt"
	"go/version"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/moddiff"
)

// goLine returns a list's go line, or the version that the go command assumes without one.
func goLine(l *moddiff.BuildList) string { return cmp.Or(l.Go, "1.16") }

// neededGo returns the lowest Go that builds a list: its go line, unless a dependency needs more.
func neededGo(l *moddiff.BuildList) string {
	if len(l.GoRequirements) > 0 && version.Compare("go"+l.GoRequirements[0].Go, "go"+goLine(l)) > 0 {
		return l.GoRequirements[0].Go
	}
	return goLine(l)
}

func languageRises(from, to string) bool {
	return version.Compare(version.Lang("go"+to), version.Lang("go"+from)) > 0
}

func raisedGo(s *subject) []hit {
	if !s.onBothSides() {
		return nil
	}
	from, to, needed := goLine(s.From), goLine(s.To), neededGo(s.To)
	h := hit{module: s.Drift.Path, version: to, aliases: []string{"go"}, pos: s.To.GoPos}
	const orAnnounce = ", or announce it in the notes of a minor release."
	forcing := forcedBy(s.To, from)
	advise := func(usual, afterFix string) string {
		if fixes := s.fixedByNewerGo(from); fixes != "" {
			return "The move is a security fix, of " + fixes + ". " + afterFix
		}
		return usual + s.keepGoFixes()
	}
	const announce = "Announce the newer Go in the release notes."
	switch {
	case languageRises(from, to) && forcing == "":
		h.message = fmt.Sprintf("The go line rises from %s to %s, so every user needs a newer Go. ", from, to) +
			"Restore it" + orAnnounce + s.keepGoFixes()
	case languageRises(from, to):
		forced := "It is forced"
		if highest := s.To.GoRequirements[0].Go; languageRises(highest, to) {
			forced = "It is forced only up to " + highest
		}
		h.message = fmt.Sprintf("The go line rises from %s to %s, so every user needs a newer Go. %s: %s. ", from, to, forced, forcing) +
			advise("Go back to versions that need no newer Go and restore the line"+s.unlessAFixNeedsIt()+orAnnounce, announce)
	case languageRises(neededGo(s.From), needed):
		h.version = needed
		goBack := "Go back to versions that need no newer Go and keep the line" + s.unlessAFixNeedsIt()
		h.message = fmt.Sprintf("The go line is %s, but %s, so the go command refuses this go.mod. ", to, forcing) +
			advise(goBack+", or run go mod tidy and announce it in the notes of a minor release.", "Run go mod tidy. "+announce)
	default:
		return nil
	}
	return []hit{h}
}

// forcedBy names the dependencies that need a newer language than the given go line,
// with a clause for each Go, or returns "".
func forcedBy(l *moddiff.BuildList, line string) string {
	const most = 10
	var needed, clauses []string
	modules, seen := map[string][]string{}, map[string]bool{}
	for _, r := range l.GoRequirements {
		if !languageRises(line, r.Go) || seen[r.Module.Path] {
			continue
		}
		seen[r.Module.Path] = true
		if len(seen) <= most {
			needed, modules[r.Go] = append(needed, r.Go), append(modules[r.Go], r.Module.Path+" "+r.Module.Version)
		}
	}
	for _, v := range slices.Compact(needed) {
		verb := " needs go "
		if len(modules[v]) > 1 {
			verb = " need go "
		}
		clauses = append(clauses, strings.Join(modules[v], ", ")+verb+v)
	}
	if len(seen) > most {
		clauses = append(clauses, fmt.Sprintf("and %d more", len(seen)-most))
	}
	return strings.Join(clauses, "; ")
}

func changedToolchain(s *subject) []hit {
	change := s.Drift.Toolchain
	if !s.onBothSides() || !change.Changed() {
		return nil
	}
	what := fmt.Sprintf("changes from %s to %s", change.From, change.To)
	switch {
	case change.From == "":
		what = "is new: " + change.To
	case change.To == "":
		what = "is gone: it was " + change.From
	}
	advice := "Make sure that the release is built with the Go you intend, or undo it."
	if fixes := s.fixedByGoLines(); fixes != "" {
		advice = "The move is a security fix, of " + fixes + ". Make sure that the release is built with the Go you intend."
	}
	return []hit{{
		module:  s.Drift.Path,
		version: change.To,
		aliases: []string{"toolchain"},
		pos:     s.To.ToolchainPos,
		message: "The toolchain line " + what + ". " + advice,
	}}
}
