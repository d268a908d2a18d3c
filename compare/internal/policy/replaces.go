package policy

import (
	"fmt"
	"strings"

	"github.com/moddiff/moddiff/moddiff"
)

func localReplaces(s *subject) (hits []hit) {
	if s.To == nil {
		return nil
	}
	for _, r := range s.To.Replaces {
		if r.Outside && s.keep(r.Old.Path) {
			hits = append(hits, hit{
				module: r.Old.Path, version: s.selected(r.Old.Path).Version, required: r.Old.Path, pos: r.Pos,
				message: fmt.Sprintf("%s is replaced by %s, a directory outside the repository that nobody else has. "+
					"Remove the replace, and require a published version.", r.Old.Path, r.New.Path),
			})
		}
	}
	return hits
}

func masked(s *subject) []hit {
	return s.warned(s.Drift.Warnings, moddiff.WarnMasked, "Move or remove the replace, so that the change takes effect.")
}

func replaced(s *subject) []hit {
	return s.warned(s.Drift.Warnings, moddiff.WarnReplace, "Make sure that it is meant: those who import this module build without its replacements.")
}

func (s *subject) warned(warnings []moddiff.Warning, code moddiff.WarningCode, advice string) (hits []hit) {
	for _, w := range warnings {
		if w.Code != code || !s.keep(w.Module) {
			continue
		}
		m := s.selected(w.Module)
		h := hit{module: w.Module, version: m.Version, required: w.Module, message: strings.TrimSpace(w.Message + ". " + advice)}
		if code == moddiff.WarnReplace && m.Replace.Version != "" {
			h.version = m.Replace.Version
		}
		// The line of a replace that was removed is one of FROM.
		if code != moddiff.WarnReplace || s.replaceLines[w.Pos] {
			h.pos = w.Pos
		}
		hits = append(hits, h)
	}
	return hits
}
