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
		// Under ScopeDirect, a requirement that also became indirect has no new version in its row.
		m := s.selected(v.Module)
		h := hit{module: v.Module, version: m.Version, required: v.Module}
		if row := rows[v.Module]; row != nil {
			h = rowHit(row, "")
		}
		advice := "No version fixes it yet: undo the move"
		if v.FixedIn != "" {
			advice = "Move to " + v.FixedIn + ", which fixes it: " + s.adviseVersion(h.required, v.FixedIn)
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
		case w.Pos.File == "": // about a module
			h.required, h.version = w.Module, s.selected(w.Module).Version
		case w.Pos == s.To.GoPos:
			h.version, h.aliases = s.To.Go, []string{"toolchain"}
		default:
			h.version, h.aliases = s.To.Toolchain, []string{"toolchain"}
		}
		hits = append(hits, h)
	}
	return hits
}
