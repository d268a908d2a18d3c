package policy

import (
	"fmt"
	"strings"

	"github.com/moddiff/moddiff/moddiff"
)

func vulnerabilities(s *subject) (hits []hit) {
	if s.To == nil {
		return nil
	}
	rows := map[string]*moddiff.Row{}
	for _, row := range s.arrivals() {
		rows[row.Path] = row
	}
	for _, v := range s.Drift.Vulns {
		if v.Fixed || v.Via == moddiff.MoveGo { // one warning stands for all of Go's
			continue
		}
		if v.Own {
			hits = append(hits, s.ownVulnerability(v))
			continue
		}
		// Under ScopeDirect, a requirement that also became indirect has no new version in its row.
		m := s.selected(v.Module)
		h := hit{module: v.Module, version: m.Version, required: v.Module}
		if row := rows[v.Module]; row != nil {
			h = rowHit(row, "")
		}
		var advice string
		switch fixes := s.fixedBy(v.Module); {
		case v.FixedIn != "":
			advice = "Move to " + v.FixedIn + ", which fixes it: " + s.adviseVersion(h.required, v.FixedIn)
		case fixes != "":
			advice = "No version fixes it yet, and the move is a security fix, of " + fixes + ": weigh the two"
		default:
			advice = "No version fixes it yet: undo the move" + s.unlessAFixNeedsIt()
		}
		h.message = fmt.Sprintf("%s brings in %s%s. %s, or show with govulncheck that the code is not reached.",
			strings.TrimSpace(v.Module+" "+h.version), v.ID, quoted(v.Summary), advice)
		hits = append(hits, s.discountUnimported(h, v))
	}
	for _, w := range s.Drift.Warnings {
		if w.Code != moddiff.WarnVulnPossible {
			continue
		}
		h := hit{module: w.Module, unproven: true, pos: w.Pos, message: strings.ToUpper(w.Message[:1]) + w.Message[1:] + "."}
		switch {
		case !isGo(w.Module):
			h.required, h.version = w.Module, s.selected(w.Module).Version
		case w.Pos == s.To.GoPos:
			h.version, h.aliases = s.To.Go, []string{"toolchain"}
		case w.Pos == s.To.ToolchainPos && w.Pos.File != "":
			h.version, h.aliases = s.To.Toolchain, []string{"toolchain"}
		default: // the project names its Go elsewhere
			h.aliases = []string{"toolchain"}
		}
		hits = append(hits, h)
	}
	return hits
}

func isGo(module string) bool { return module == "stdlib" || module == "toolchain" }

// ownVulnerability is at most a warning, since no move of a dependency can mend a release that exists.
func (s *subject) ownVulnerability(v moddiff.Vuln) hit {
	advice := "No release fixes it yet."
	if v.FixedIn != "" {
		advice = "Its users need " + v.FixedIn + "."
	}
	message := fmt.Sprintf("This release of %s itself has %s%s. %s", v.Module, v.ID, quoted(v.Summary), advice)
	return hit{module: v.Module, message: message, unproven: true}
}
