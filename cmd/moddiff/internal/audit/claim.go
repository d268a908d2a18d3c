package audit

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/changelog"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/report"
)

// A claim is a release's section, for the range that its notes name.
type claim struct {
	file    Changelog
	release changelog.Release
	since   string // a version, or "" for the previous release
	noTag   string // the version from which the notes count, if it has no tag

	result   report.AuditedSection
	obstacle obstacle
	covered  []int // the lines of the sections that were found for it
}

// An obstacle is why a claim is skipped.
type obstacle int

const (
	noObstacle obstacle = iota
	lacksTag
	lacksSection
	lacksPrevious
	lacksModule
	inDoubt    // which section is the release's
	unresolved // something was unavailable
)

const noSection = "no section"

func (c *claim) skip(why obstacle, reason string) {
	c.obstacle = why
	c.result.Reason = reason
}

func (c *claim) skipForError(why obstacle, err error) {
	c.skip(why, text.Summary(err))
	c.result.Err = err
}

// claimsOf returns what a release's notes claim. One that cannot be judged has its obstacle.
func claimsOf(file Changelog, release changelog.Release, r *releases) []*claim {
	base := claim{
		file:    file,
		release: release,
		result: report.AuditedSection{
			Release: release.Names[0],
			File:    file.Name,
			Line:    release.Line,
			Verdict: report.VerdictSkipped,
		},
	}
	tagged := slices.IndexFunc(release.Names, func(name string) bool { return r.tag(name) != "" })
	if tagged < 0 {
		reason := "no tag"
		if r.hasTag(release.Names[0]) {
			reason = "a release of another module"
		}
		base.skip(lacksTag, reason)
		return []*claim{&base}
	}
	base.result.Release = r.tag(release.Names[tagged])
	starts := file.Claims(release)
	if len(starts) == 0 {
		base.skip(lacksSection, noSection)
		return []*claim{&base}
	}

	own := "v" + strings.TrimPrefix(path.Base(base.result.Release), "v")
	var claims []*claim
	for _, since := range starts {
		c := base
		switch {
		case semver.Compare(since, own) >= 0: // a slip of the pen
		case r.tag(since) == "":
			c.noTag = since
		default:
			c.since = since
		}
		if !slices.ContainsFunc(claims, func(other *claim) bool { return other.since == c.since }) {
			claims = append(claims, &c)
		}
	}
	return claims
}

// results returns a file's verdicts by line. Every section is among them, also one that no release took for its own.
func results(file Changelog, claims []*claim) []report.AuditedSection {
	var all []report.AuditedSection
	judged := map[int]bool{}    // by the line of a section
	hasResult := map[int]bool{} // by the line of a release

	// Notes may make several claims, of which only some have a section of their own.
	for _, c := range slices.Backward(claims) {
		if len(c.covered) == 0 || judged[c.covered[0]] {
			continue
		}
		all = append(all, c.result)
		hasResult[c.release.Line] = true
		for _, line := range c.covered {
			judged[line] = true
		}
	}
	for _, c := range claims {
		if len(c.covered) > 0 || c.obstacle == lacksSection && hasResult[c.release.Line] {
			continue
		}
		all = append(all, c.result)
		hasResult[c.release.Line] = true
	}

	skipped := func(line int, reason string) report.AuditedSection {
		return report.AuditedSection{File: file.Name, Line: line, Verdict: report.VerdictSkipped, Reason: reason}
	}
	for _, line := range file.SectionLines() {
		above := claimAbove(claims, line)
		switch {
		case judged[line]:
		case above == nil:
			all = append(all, skipped(line, "no heading names its release"))
		case len(above.covered) == 0 && above.obstacle != lacksSection: // it is skipped with its release
		default:
			all = append(all, skipped(line, "of another module, range or release than the heading above it names"))
		}
	}
	if len(all) == 0 {
		all = append(all, skipped(1, noSection))
	}
	slices.SortStableFunc(all, func(a, b report.AuditedSection) int { return a.Line - b.Line })
	return all
}

// claimAbove returns the last of the claims whose release begins at or above line, or nil.
func claimAbove(claims []*claim, line int) *claim {
	below, _ := slices.BinarySearchFunc(claims, line+1, func(c *claim, line int) int { return c.release.Line - line })
	if below == 0 {
		return nil
	}
	return claims[below-1]
}
