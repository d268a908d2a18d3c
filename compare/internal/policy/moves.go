package policy

import (
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

func downgrades(s *subject) (hits []hit) {
	for _, row := range s.Drift.Changed {
		if row.Downgrade {
			hits = append(hits, s.downgrade(row))
		}
	}
	return hits
}

func (s *subject) downgrade(row *moddiff.Row) hit {
	h := rowHit(row)
	h.what = span.Format("%s goes down %s", span.Path(row.Path), fromTo(row))
	higher := span.Version(row.From.Version)
	fixes := s.fixedBy(row.Path)
	switch {
	case len(fixes) > 0:
		h.advise(fixes.sentence(), span.Words("Keep it until a higher version has that fix."))
	case row.To.Replaces.Path != "":
		h.what = span.Format("%s through a replace", h.what)
		h.advise(span.Format("Remove the replace, or raise it to %s.", higher))
	case row.From.Replaces.Path != "" && row.Relation != moddiff.Transitive:
		h.what = span.Format("%s now that no replace holds it", h.what)
		h.advise(span.Format("Restore the replace, or require %s.", higher))
	default:
		h.advise(span.Format("To keep the higher version, %s.", s.adviseVersion(row.Path, row.From.Version)))
	}
	return h
}

// fromTo returns "from v1.0.0 to v1.1.0".
func fromTo(row *moddiff.Row) span.Text {
	return span.Format("from %s to %s", span.Version(row.From.Version), span.Version(row.To.Version))
}

func majorMoves(s *subject) (hits []hit) {
	for _, row := range s.arrivals() {
		h := rowHit(row)
		switch {
		case s.uncertainMoves[row.Path]:
			continue
		case row.MovedFrom != "":
			h.aliases = []string{row.MovedFrom}
			h.what = span.Format("%s gives way to another major version, %s",
				span.Path(row.MovedFrom), versioned(row.Path, row.To.Version))
		case crosses(row, semver.Major):
			h.what = span.Format("%s moves by a major version, %s", span.Path(row.Path), fromTo(row))
		default:
			continue
		}
		verify := span.Words("Make sure that it breaks nothing for your users.")
		usual := span.Format("Undo the move%s, or make sure that it breaks nothing for your users.", s.unlessAFixNeedsIt())
		if s.preset == Minor { // which is the place for such a move
			usual = verify
		}
		h.adviseByFixes(s.fixedBy(row.Path, row.MovedFrom), usual, verify)
		hits = append(hits, h)
	}
	return hits
}

func minorMoves(s *subject) (hits []hit) {
	for _, row := range s.Drift.Changed {
		// A move to a pseudo-version is for the rule "unreleased" to report.
		isMinor := crosses(row, semver.MajorMinor) && !crosses(row, semver.Major)
		if row.Relation != moddiff.Direct || module.IsPseudoVersion(row.To.Version) || !isMinor {
			continue
		}
		h := rowHit(row)
		h.what = span.Format("%s moves by a minor version, %s", span.Path(row.Path), fromTo(row))
		line := span.Version(semver.MajorMinor(row.From.Version) + ".x")
		h.adviseByFixes(s.fixedBy(row.Path),
			span.Format("Read its release notes, or stay on %s%s.", line, s.unlessAFixNeedsIt()),
			span.Words("Read its release notes."))
		hits = append(hits, h)
	}
	return hits
}

// crosses reports whether a row's versions differ in the given prefix. A
// pseudo-version counts as the tag that it follows; one that follows none says
// nothing about the size of a move.
func crosses(row *moddiff.Row, prefix func(string) string) bool {
	untagged := func(v string) bool {
		base, err := module.PseudoVersionBase(v)
		return v == "" || module.IsPseudoVersion(v) && (err != nil || base == "")
	}
	from, to := row.From.Version, row.To.Version
	return !untagged(from) && !untagged(to) && prefix(from) != prefix(to)
}

func unreleased(s *subject) (hits []hit) {
	for _, row := range s.arrivals() {
		if row.Relation != moddiff.Direct || semver.Prerelease(row.To.Version) == "" {
			continue
		}
		kind := span.Words("pre-release")
		if module.IsPseudoVersion(row.To.Version) {
			kind = span.Words("pseudo-version")
		}
		h := rowHit(row)
		h.what = span.Format("%s is now at the %s %s", span.Path(row.Path), kind, span.Version(row.To.Version))
		h.adviseByFixes(s.fixedBy(row.Path),
			span.Words("Use a release of it, if there is one."),
			span.Words("Use a later release of it, if there is one."))
		hits = append(hits, h)
	}
	return hits
}

// newDirect reads go.mod rather than the rows, where a fork of an old
// requirement looks new, and a module that was only in the graph does not. One
// that merely loses its "// indirect" brings no new code.
func newDirect(s *subject) (hits []hit) {
	if s.To == nil {
		return nil
	}
	listed := map[string]bool{}
	if s.From != nil {
		for _, r := range s.From.Requires {
			listed[r.Path] = true
		}
	}
	movedFrom := map[string]string{}
	for _, row := range s.Drift.Added {
		movedFrom[row.Required()] = row.MovedFrom
	}
	for _, m := range s.To.Modules {
		wasListed := listed[m.Path] || listed[movedFrom[m.Path]]
		if m.Relation != moddiff.Direct || wasListed || !s.keep(m.Path) {
			continue
		}
		h := hit{module: m.Path, version: m.Version, required: m.Path, pos: s.requires[m.Path]}
		h.what = span.Format("%s is a new direct requirement", versioned(m.Path, m.Version))
		h.adviseByFixes(s.fixedBy(m.Path),
			span.Words("Review it and its licence, or leave it for a minor release."),
			span.Words("Review it and its licence."))
		hits = append(hits, h)
	}
	return hits
}
