package policy

import (
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

func localReplaces(s *subject) (hits []hit) {
	if s.To == nil {
		return nil
	}
	for _, r := range s.To.Replaces {
		if !r.Outside || !s.keep(r.Old.Path) {
			continue
		}
		h := hit{module: r.Old.Path, version: s.selected(r.Old.Path).Version, required: r.Old.Path, pos: r.Pos}
		h.what = span.Format("%s is replaced by %s, a directory outside the repository that nobody else has",
			span.Path(r.Old.Path), span.File(r.New.Path))
		h.advise(span.Words("Remove the replace, and require a published version."))
		hits = append(hits, h)
	}
	return hits
}

func masked(s *subject) (hits []hit) {
	for _, w := range s.kept(s.Drift.Warnings, moddiff.WarnMasked) {
		h := s.warningHit(w)
		h.advise(span.Words("Move or remove the replace, so that the change takes effect."))
		hits = append(hits, h)
	}
	return hits
}

func replaced(s *subject) (hits []hit) {
	for _, w := range s.kept(s.Drift.Warnings, moddiff.WarnReplace) {
		h := s.warningHit(w)
		if fork := s.selected(w.Module).Replace; fork.Version != "" {
			h.version = fork.Version
		}
		if !s.replaceLines[w.Pos] { // the line of a replace that was removed is one of FROM
			h.pos = moddiff.Position{}
		}
		h.advise(span.Words("Make sure that it is meant: those who import this module build without its replacements."))
		hits = append(hits, h)
	}
	return hits
}

// kept returns the warnings of one code, less those about modules that are filtered out.
func (s *subject) kept(warnings []moddiff.Warning, code moddiff.WarningCode) (kept []moddiff.Warning) {
	for _, w := range warnings {
		if w.Code == code && s.keep(w.Module) {
			kept = append(kept, w)
		}
	}
	return kept
}

// warningHit says what a warning does.
func (s *subject) warningHit(w moddiff.Warning) hit {
	return hit{
		module:   w.Module,
		version:  s.selected(w.Module).Version,
		required: w.Module,
		what:     w.Text(),
		pos:      w.Pos,
	}
}
