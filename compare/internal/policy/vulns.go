package policy

import (
	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// A VulnKey names an entry in one module.
type VulnKey struct{ ID, Module string }

// A Remedy is what the search for a fix found. It has no Version if every fix is retracted or excluded.
type Remedy struct {
	Version    string           // of the entry's module
	Others     []module.Version // further bumps, which close what that version brings in
	Go         string           // the go line after them, if it has a newer language version
	Introduces []string         // the IDs of what they bring in, and no version closes
}

// vulnerabilities is the rule about the entries that a range introduces, or may introduce.
func vulnerabilities(s *subject) (hits []hit) {
	if s.To == nil {
		return nil
	}
	rows := map[string]*moddiff.Row{}
	for _, row := range s.arrivals() {
		rows[row.Path] = row
	}
	for _, v := range s.Drift.Vulns {
		switch {
		case v.Fixed:
		case v.Via == moddiff.MoveGo: // one warning stands for all of Go's
		case v.Own:
			hits = append(hits, ownVulnerability(v))
		default:
			hits = append(hits, s.introducedVulnerability(v, rows[v.Module]))
		}
	}
	for _, w := range s.Drift.Warnings {
		if w.Code == moddiff.WarnVulnPossible {
			hits = append(hits, s.possibleVulnerability(w))
		}
	}
	return hits
}

// introducedVulnerability is about an entry of a dependency. row may be nil: under
// ScopeDirect, a requirement that also became indirect has no new version in its row.
func (s *subject) introducedVulnerability(v moddiff.Vuln, row *moddiff.Row) hit {
	h := hit{module: v.Module, version: s.selected(v.Module).Version, required: v.Module}
	if row != nil {
		h = rowHit(row)
	}
	h.id = v.ID
	h.what = span.Format("%s brings in %s%s", versioned(v.Module, h.version), span.Name(v.ID), quoted(v.Summary))

	remedy := s.Remedies[VulnKey{ID: v.ID, Module: v.Module}]
	h.advise(span.Format("%s, or show with govulncheck that the code is not reached.", s.adviseFix(v, h.required)))
	h.advise(remedy.costs()...)
	return s.discountUnimported(h, v)
}

// adviseFix says how to be rid of an entry in the module that go.mod names as required.
func (s *subject) adviseFix(v moddiff.Vuln, required string) span.Text {
	fixes := s.fixedBy(v.Module)
	remedy, wasSearched := s.Remedies[VulnKey{ID: v.ID, Module: v.Module}]
	switch {
	case remedy.Version != "":
		return s.adviseRemedy(required, remedy)
	case wasSearched:
		return span.Format("Its fix, %s, is retracted or excluded: undo the move%s",
			span.Version(v.FixedIn), s.unlessAFixNeedsIt())
	case v.FixedIn != "":
		return span.Format("Move to %s, which fixes it: %s", span.Version(v.FixedIn), s.adviseVersion(required, v.FixedIn))
	case len(fixes) > 0:
		return span.Format("No version fixes it yet, and the move is a security fix, of %s: weigh the two", fixes.text())
	default:
		return span.Format("No version fixes it yet: undo the move%s", s.unlessAFixNeedsIt())
	}
}

func (s *subject) adviseRemedy(required string, r Remedy) span.Text {
	advice := span.Format("Move to %s, which fixes it: %s", span.Version(r.Version), s.adviseVersion(required, r.Version))
	if len(r.Others) == 0 {
		return advice
	}
	var others []span.Text
	for _, m := range r.Others {
		others = append(others, s.adviseOther(m))
	}
	return span.Format("%s and, for what that brings in, %s", advice, span.Join(" and ", others...))
}

// adviseOther says how to make a further bump: by its replace line if it is a fork, and else with go get.
func (s *subject) adviseOther(code module.Version) span.Text {
	for _, m := range s.To.Modules {
		if m.Replace.Path == code.Path {
			return s.adviseVersion(m.Path, code.Version)
		}
	}
	return span.Format("run go get %s", query(code.Path, code.Version))
}

// costs returns a sentence for each thing that comes with a remedy.
func (r Remedy) costs() (sentences []span.Text) {
	if r.Go != "" {
		sentences = append(sentences, span.Format("The fix raises the go line to %s.", span.Version(r.Go)))
	}
	if len(r.Introduces) > 0 {
		ids := span.Join(", ", texts(r.Introduces, span.Name)...)
		sentences = append(sentences, span.Format("The fix brings in %s, which no version closes.", ids))
	}
	return sentences
}

// ownVulnerability is at most a warning, since no move of a dependency can mend a release that exists.
func ownVulnerability(v moddiff.Vuln) hit {
	h := hit{module: v.Module, id: v.ID, unproven: true}
	h.what = span.Format("This release of %s itself has %s%s", span.Path(v.Module), span.Name(v.ID), quoted(v.Summary))
	if v.FixedIn == "" {
		h.advise(span.Words("No release fixes it yet."))
	} else {
		h.advise(span.Format("Its users need %s.", span.Version(v.FixedIn)))
	}
	return h
}

// possibleVulnerability turns a warning of code WarnVulnPossible into a hit.
func (s *subject) possibleVulnerability(w moddiff.Warning) hit {
	h := hit{module: w.Module, unproven: true, pos: w.Pos, what: w.Text().Capitalized()}
	if !vulndb.IsGo(w.Module) {
		h.required = w.Module
		h.version = s.selected(w.Module).Version
		return h
	}
	h.aliases = []string{"toolchain"}
	switch { // if it is neither line, the project names its Go elsewhere
	case w.Pos == s.To.GoPos:
		h.version = s.To.Go
	case w.Pos == s.To.ToolchainPos && w.Pos.File != "":
		h.version = s.To.Toolchain
	}
	return h
}
