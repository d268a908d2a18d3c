package policy

import (
	"fmt"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/moddiff"
)

func downgrades(s *subject) (hits []hit) {
	for _, row := range s.Drift.Changed {
		if !row.Downgrade {
			continue
		}
		message := fmt.Sprintf("%s goes down from %s to %s", row.Path, row.From.Version, row.To.Version)
		switch fixes := s.fixedBy(row.Path); {
		case fixes != "":
			message += ". The move is a security fix, of " + fixes + ". Keep it until a higher version has that fix."
		case row.To.Replaces.Path != "":
			message += fmt.Sprintf(" through a replace. Remove the replace, or raise it to %s.", row.From.Version)
		case row.From.Replaces.Path != "" && row.Relation != moddiff.Transitive:
			message += fmt.Sprintf(" now that no replace holds it. Restore the replace, or require %s.", row.From.Version)
		default:
			message += ". To keep the higher version, " + s.adviseVersion(row.Path, row.From.Version) + "."
		}
		hits = append(hits, rowHit(row, message))
	}
	return hits
}

func majorMoves(s *subject) (hits []hit) {
	for _, row := range s.arrivals() {
		advice := " Undo the move" + s.unlessAFixNeedsIt() + ", or make sure that it breaks nothing for your users."
		if fixes := s.fixedBy(row.Path, row.MovedFrom); fixes != "" {
			advice = " The move is a security fix, of " + fixes + ". Make sure that it breaks nothing for your users."
		}
		switch {
		case s.uncertainMoves[row.Path]:
		case row.MovedFrom != "":
			h := rowHit(row, fmt.Sprintf("%s gives way to another major version, %s %s.", row.MovedFrom, row.Path, row.To.Version)+advice)
			h.aliases = []string{row.MovedFrom}
			hits = append(hits, h)
		case crosses(row, semver.Major):
			hits = append(hits, rowHit(row, fmt.Sprintf("%s moves by a major version, from %s to %s.", row.Path, row.From.Version, row.To.Version)+advice))
		}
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
		advice := fmt.Sprintf("Read its release notes, or stay on %s.x%s.", semver.MajorMinor(row.From.Version), s.unlessAFixNeedsIt())
		if fixes := s.fixedBy(row.Path); fixes != "" {
			advice = "The move is a security fix, of " + fixes + ". Read its release notes."
		}
		message := fmt.Sprintf("%s moves by a minor version, from %s to %s. %s", row.Path, row.From.Version, row.To.Version, advice)
		hits = append(hits, rowHit(row, message))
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
		kind := "pre-release"
		if module.IsPseudoVersion(row.To.Version) {
			kind = "pseudo-version"
		}
		advice := "Use a release of it, if there is one."
		if fixes := s.fixedBy(row.Path); fixes != "" {
			advice = "The move is a security fix, of " + fixes + ". Use a later release of it, if there is one."
		}
		hits = append(hits, rowHit(row, fmt.Sprintf("%s is now at the %s %s. %s", row.Path, kind, row.To.Version, advice)))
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
		if m.Relation == moddiff.Direct && s.keep(m.Path) && !listed[m.Path] && !listed[movedFrom[m.Path]] {
			advice := "Review it and its licence, or leave it for a minor release."
			if fixes := s.fixedBy(m.Path); fixes != "" {
				advice = "The move is a security fix, of " + fixes + ". Review it and its licence."
			}
			hits = append(hits, hit{
				module:   m.Path,
				version:  m.Version,
				required: m.Path,
				pos:      s.requires[m.Path],
				message:  fmt.Sprintf("%s %s is a new direct requirement. %s", m.Path, m.Version, advice),
			})
		}
	}
	return hits
}
