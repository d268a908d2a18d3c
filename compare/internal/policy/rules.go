package policy

import (
	"fmt"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/moddiff"
)

// A rule is one line of the checklist. Its name is in users' files, so it never changes.
type rule struct {
	name         string
	summary      string // what holds if it finds nothing
	patch, minor level  // its level in each preset
	needs        need
	find         func(*subject) []hit
	asks         func(*subject) []candidate // under needsLatest, what to look up
}

// appliesTo reports whether the rule is on the checklist of the named release.
func (r rule) appliesTo(release string) bool {
	return r.needs != needsLineBefore || PresetFor(release) == Minor
}

// A need is the most that a rule has to know.
type need int

const (
	needsGoMod     need = iota
	needsBuildList      // of any scope
	needsGraph
	needsLatest
	needsVulns
	needsLineBefore
	needsInspection
	needsFiles // of both revisions, beside go.mod
)

// The rules about the main module's own lines, and so about no dependency.
const (
	ruleGoVersion = "go-version"
	ruleToolchain = "toolchain"
)

func rules() []rule {
	return []rule{
		{"downgrade", "No lower version is built", levelError, levelWarning, needsBuildList, downgrades, nil},
		{ruleGoVersion, "The language version does not rise", levelError, levelWarning, needsGoMod, raisedGo, nil},
		{"major", "No module moves to another major version", levelError, levelWarning, needsBuildList, majorMoves, nil},
		{"retracted", "No newly selected version is retracted", levelError, levelError, needsLatest, retractions, newlySelected},
		{"vulnerability", "No known vulnerability is introduced", levelError, levelError, needsVulns, vulnerabilities, nil},
		{"local-replace", "No replace points outside the repository", levelError, levelError, needsGoMod, localReplaces, nil},
		{ruleChecksum, "No version has another hash in go.sum", levelError, levelError, needsFiles, changedSums, nil},
		{ruleVendor, "What changed in vendor/ is what go mod vendor writes", levelError, levelError, needsFiles, vendorProblems, nil},
		{"license", "No built module's licence changes or is missing", levelError, levelWarning, needsInspection, licenseProblems, nil},
		{"capability", "No built module gains a capability", levelWarning, levelWarning, needsInspection, gainedCapabilities, nil},
		{ruleBackport, "The last release of the line before shows no further downgrade", levelWarning, levelWarning, needsLineBefore, lostBackports, nil},
		{"masked", "No replace undoes a requirement's move", levelWarning, levelWarning, needsBuildList, masked, nil},
		{"untidy", "Each version listed is the one selected", levelWarning, levelWarning, needsGraph, untidy, nil},
		{"replace", "No replace is added, removed or changed", levelWarning, levelWarning, needsGoMod, replaced, nil},
		{"deprecated", "No added or changed requirement is deprecated", levelWarning, levelWarning, needsLatest, deprecations, newlyRequired},
		{"unreleased", "No direct requirement moves to an unreleased version", levelWarning, levelWarning, needsBuildList, unreleased, nil},
		{"minor", "No direct requirement moves by a minor version", levelWarning, levelOff, needsBuildList, minorMoves, nil},
		{"added", "No direct requirement is new", levelWarning, levelOff, needsGoMod, newDirect, nil},
		{ruleToolchain, "The toolchain line stays as it was", levelWarning, levelOff, needsGoMod, changedToolchain, nil},
		{ruleSkew, "The modules require each dependency at one version", levelOff, levelOff, needsGoMod, skews, nil},
	}
}

func downgrades(s *subject) (hits []hit) {
	for _, row := range s.Drift.Changed {
		if !row.Downgrade {
			continue
		}
		message := fmt.Sprintf("%s goes down from %s to %s", row.Path, row.From.Version, row.To.Version)
		switch {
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
	const advice = " Undo the move, or make sure that it breaks nothing for your users."
	for _, row := range s.arrivals() {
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
		if row.Relation == moddiff.Direct && !module.IsPseudoVersion(row.To.Version) &&
			crosses(row, semver.MajorMinor) && !crosses(row, semver.Major) {
			hits = append(hits, rowHit(row, fmt.Sprintf("%s moves by a minor version, from %s to %s. "+
				"Read its release notes, or stay on %s.x.", row.Path, row.From.Version, row.To.Version, semver.MajorMinor(row.From.Version))))
		}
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
		hits = append(hits, rowHit(row, fmt.Sprintf("%s is now at the %s %s. Use a release of it, if there is one.", row.Path, kind, row.To.Version)))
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
			hits = append(hits, hit{
				module: m.Path, version: m.Version, required: m.Path, pos: s.requires[m.Path],
				message: fmt.Sprintf("%s %s is a new direct requirement. Review it and its licence, or leave it for a minor release.", m.Path, m.Version),
			})
		}
	}
	return hits
}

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

// untidy looks at TO alone: the last release can no longer be changed.
func untidy(s *subject) []hit {
	if s.To == nil {
		return nil
	}
	return s.warned(s.To.Warnings, moddiff.WarnUntidy, "") // the warning has the advice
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
