package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/moddiff"
)

// No advice may undo a fix that is known. These tell a rule whether the move that it reports is one.

// fixedBy names the entries that the moves of these modules fix, or returns "".
func (s *subject) fixedBy(paths ...string) string {
	return s.nameFixes(func(v moddiff.Vuln) bool { return slices.Contains(paths, v.Module) })
}

// fixedByGoLines is fixedBy for the go and toolchain lines.
func (s *subject) fixedByGoLines() string {
	return s.nameFixes(func(v moddiff.Vuln) bool { return v.GoSource.IsMinimum() })
}

// fixedByNewerGo is fixedBy for the modules that need a newer language than the given go line.
func (s *subject) fixedByNewerGo(line string) string {
	var forcing []string
	for _, r := range s.To.GoRequirements {
		if languageRises(line, r.Go) {
			forcing = append(forcing, r.Module.Path, s.selected(r.Module.Path).Replace.Path)
		}
	}
	return s.fixedBy(forcing...)
}

// keepGoFixes is a sentence for advice to restore the go line, if its rise fixes entries of Go itself.
func (s *subject) keepGoFixes() string {
	fixes := s.nameFixes(func(v moddiff.Vuln) bool { return v.GoSource == moddiff.GoFromGoLine })
	if fixes == "" {
		return ""
	}
	return " The newer Go is a security fix, of " + fixes + ": if you restore the line, keep that Go with a toolchain line."
}

// unlessAFixNeedsIt is a clause for advice to undo a move that fixes nothing itself. An
// upgrade that does may require it, and the go command would then take both back.
func (s *subject) unlessAFixNeedsIt() string {
	var paths []string
	for _, v := range s.Drift.Vulns {
		if v.Fixed && !v.Own && v.Via == moddiff.MoveUpgrade {
			paths = append(paths, v.Module)
		}
	}
	if len(paths) == 0 {
		return ""
	}
	return " (unless the security fix in " + nameSome(paths) + " requires the move)"
}

func (s *subject) nameFixes(counts func(moddiff.Vuln) bool) string {
	const most = 3
	var ids []string
	for _, v := range s.Drift.Vulns { // sorted by ID
		if v.Fixed && !v.Own && counts(v) {
			ids = append(ids, v.ID)
		}
	}
	ids = slices.Compact(ids)
	if len(ids) > most {
		return fmt.Sprintf("%s and %d more", ids[0], len(ids)-1)
	}
	return strings.Join(ids, ", ")
}
