package policy

import (
	"slices"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/goversion"
	"github.com/moddiff/moddiff/moddiff"
)

// No advice may undo a fix that is known. These tell a rule whether the move that it reports is one.

// fixes are the IDs of entries that a range fixes, sorted.
type fixes []string

func (f fixes) text() span.Text {
	const most = 3
	if len(f) > most {
		return span.Some(1, texts(f, span.Name)...)
	}
	return span.Join(", ", texts(f, span.Name)...)
}

// sentence says that a move is a security fix. It is empty if there are no fixes.
func (f fixes) sentence() span.Text {
	if len(f) == 0 {
		return span.Text{}
	}
	return span.Format("The move is a security fix, of %s.", f.text())
}

// adviseByFixes adds the usual advice or, if the move is a security fix, says so and adds the advice that keeps it.
func (h *hit) adviseByFixes(f fixes, usual, keepingFix span.Text) {
	if len(f) == 0 {
		h.advise(usual)
		return
	}
	h.advise(f.sentence(), keepingFix)
}

// fixedBy returns the entries that the moves of these modules fix.
func (s *subject) fixedBy(paths ...string) fixes {
	return s.fixed(func(v moddiff.Vuln) bool { return slices.Contains(paths, v.Module) })
}

// fixedByGoLines is fixedBy for the go and toolchain lines.
func (s *subject) fixedByGoLines() fixes {
	return s.fixed(func(v moddiff.Vuln) bool { return v.GoSource.IsMinimum() })
}

// fixedByNewerGo is fixedBy for the modules that need a newer language than the given go line.
func (s *subject) fixedByNewerGo(line string) fixes {
	var forcing []string
	for _, r := range s.To.GoRequirements {
		if goversion.RaisesLanguage(line, r.Go) {
			forcing = append(forcing, r.Module.Path, s.selected(r.Module.Path).Replace.Path)
		}
	}
	return s.fixedBy(forcing...)
}

func (s *subject) fixed(counts func(moddiff.Vuln) bool) fixes {
	var ids fixes
	for _, v := range s.Drift.Vulns { // sorted by ID
		if v.Fixed && !v.Own && counts(v) {
			ids = append(ids, v.ID)
		}
	}
	return slices.Compact(ids)
}

// keepGoFixes is a sentence for advice to restore the go line, if its rise fixes entries of Go itself.
func (s *subject) keepGoFixes() span.Text {
	fixes := s.fixed(func(v moddiff.Vuln) bool { return v.GoSource == moddiff.GoFromGoLine })
	if len(fixes) == 0 {
		return span.Text{}
	}
	return span.Format("The newer Go is a security fix, of %s: if you restore the line, keep that Go with a toolchain line.",
		fixes.text())
}

// unlessAFixNeedsIt is a clause for advice to undo a move that fixes nothing itself. An
// upgrade that does may require it, and the go command would then take both back.
func (s *subject) unlessAFixNeedsIt() span.Text {
	var paths []string
	for _, v := range s.Drift.Vulns {
		if v.Fixed && !v.Own && v.Via == moddiff.MoveUpgrade {
			paths = append(paths, v.Module)
		}
	}
	if len(paths) == 0 {
		return span.Text{}
	}
	return span.Format(" (unless the security fix in %s requires the move)", nameSome(paths, span.Path))
}
