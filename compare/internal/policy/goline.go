package policy

import (
	"cmp"
	"slices"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/goversion"
	"github.com/moddiff/moddiff/moddiff"
)

// goLine returns a list's go line, or the version that the go command assumes without one.
func goLine(l *moddiff.BuildList) string { return cmp.Or(l.Go, "1.16") }

// leastGo is [moddiff.BuildList.NeededGo], with a missing line as [goLine] has it.
func leastGo(l *moddiff.BuildList) string {
	return cmp.Or(l.NeededGo(), goLine(l))
}

func raisedGo(s *subject) []hit {
	switch {
	case !s.onBothSides():
		return nil
	case goversion.RaisesLanguage(goLine(s.From), goLine(s.To)):
		return []hit{s.goLineRises()}
	case goversion.RaisesLanguage(leastGo(s.From), leastGo(s.To)):
		return []hit{s.goLineTooLow()}
	}
	return nil
}

func (s *subject) goHit(version string) hit {
	return hit{module: s.Drift.Path, version: version, aliases: []string{"go"}, pos: s.To.GoPos}
}

func (s *subject) goLineRises() hit {
	from, to := goLine(s.From), goLine(s.To)
	h := s.goHit(to)
	h.what = span.Format("The go line rises from %s to %s, so every user needs a newer Go",
		span.Version(from), span.Version(to))

	forcing := forcedBy(s.To, from)
	if forcing.IsZero() {
		h.advise(span.Words("Restore it, or announce it in the notes of a minor release."), s.keepGoFixes())
		return h
	}
	if highest := s.To.GoRequirements[0].Go; goversion.RaisesLanguage(highest, to) {
		h.advise(span.Format("It is forced only up to %s: %s.", span.Version(highest), forcing))
	} else {
		h.advise(span.Format("It is forced: %s.", forcing))
	}
	if fixes := s.fixedByNewerGo(from); len(fixes) > 0 {
		h.advise(fixes.sentence(), span.Words(announceGo))
		return h
	}
	goBack := span.Format("Go back to versions that need no newer Go and restore the line%s", s.unlessAFixNeedsIt())
	h.advise(span.Format("%s, or announce it in the notes of a minor release.", goBack), s.keepGoFixes())
	return h
}

const announceGo = "Announce the newer Go in the release notes."

// goLineTooLow is about a go line that does not rise, although dependencies need it to.
func (s *subject) goLineTooLow() hit {
	from := goLine(s.From)
	h := s.goHit(leastGo(s.To))
	h.what = span.Format("The go line is %s, but %s, so the go command refuses this go.mod",
		span.Version(goLine(s.To)), forcedBy(s.To, from))
	if fixes := s.fixedByNewerGo(from); len(fixes) > 0 {
		h.advise(fixes.sentence(), span.Words("Run go mod tidy."), span.Words(announceGo))
		return h
	}
	goBack := span.Format("Go back to versions that need no newer Go and keep the line%s", s.unlessAFixNeedsIt())
	h.advise(span.Format("%s, or run go mod tidy and announce it in the notes of a minor release.", goBack), s.keepGoFixes())
	return h
}

// forcedBy names the dependencies that need a newer language than the given go line,
// with a clause for each Go. It is empty if there are none.
func forcedBy(l *moddiff.BuildList, line string) span.Text {
	const most = 10
	var needed []string
	modules := map[string][]span.Text{} // by the Go that they need
	seen := map[string]bool{}
	for _, r := range l.GoRequirements {
		if !goversion.RaisesLanguage(line, r.Go) || seen[r.Module.Path] {
			continue
		}
		seen[r.Module.Path] = true
		if len(seen) <= most {
			needed = append(needed, r.Go)
			modules[r.Go] = append(modules[r.Go], span.Module(r.Module))
		}
	}
	var clauses []span.Text
	for _, v := range slices.Compact(needed) {
		verb := span.Words("needs")
		if len(modules[v]) > 1 {
			verb = span.Words("need")
		}
		clauses = append(clauses, span.Format("%s %s go %s", span.Join(", ", modules[v]...), verb, span.Version(v)))
	}
	if len(seen) > most {
		clauses = append(clauses, span.More(len(seen)-most))
	}
	return span.Join("; ", clauses...)
}

func changedToolchain(s *subject) []hit {
	change := s.Drift.Toolchain
	if !s.onBothSides() || !change.Changed() {
		return nil
	}
	h := hit{module: s.Drift.Path, version: change.To, aliases: []string{"toolchain"}, pos: s.To.ToolchainPos}
	from, to := span.Version(change.From), span.Version(change.To)
	switch {
	case change.From == "":
		h.what = span.Format("The toolchain line is new: %s", to)
	case change.To == "":
		h.what = span.Format("The toolchain line is gone: it was %s", from)
	default:
		h.what = span.Format("The toolchain line changes from %s to %s", from, to)
	}
	h.adviseByFixes(s.fixedByGoLines(),
		span.Words("Make sure that the release is built with the Go you intend, or undo it."),
		span.Words("Make sure that the release is built with the Go you intend."))
	return []hit{h}
}
