package report

import (
	"fmt"
	"go/version"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/internal/vulntext"
	"github.com/moddiff/moddiff/moddiff"
)

func vulnStatus(v moddiff.Vuln) string {
	if v.Fixed {
		return "fixed"
	}
	return "introduced"
}

func vulnTotals(vulns []moddiff.Vuln) string {
	fixed := 0
	for _, v := range vulns {
		if v.Fixed {
			fixed++
		}
	}
	totals := fmt.Sprintf("%d fixed, %d introduced", fixed, len(vulns)-fixed)
	if groups := vulntext.Groups(vulns); slices.ContainsFunc(vulns, func(v moddiff.Vuln) bool {
		return v.Via == moddiff.MoveGo || v.Via == moddiff.MoveRemoval || v.Own
	}) {
		totals += " (" + groupTotals(groups) + ")"
	}
	if n := len(slices.DeleteFunc(slices.Clone(vulns), func(v moddiff.Vuln) bool { return len(v.StillIn) == 0 })); n > 0 {
		totals += fmt.Sprintf("; %d of the fixed still in another module", n)
	}
	return totals
}

func groupTotals(groups []vulntext.Group) string {
	return strings.Join(each(groups, func(g vulntext.Group) string { return fmt.Sprintf("%d %s", len(g.Vulns), g.Title) }), ", ")
}

// vulnCaveats says what a drift's vulnerabilities do not prove.
func vulnCaveats(d *moddiff.Drift, scope moddiff.Scope) string {
	s := byVersionCaveat
	isStated := func(r moddiff.GoRelease) bool { return r.Source != "" && !r.Source.IsMinimum() }
	switch from, to := d.BuiltWith.From, d.BuiltWith.To; {
	case isStated(from) || isStated(to):
		s += goCaveat(from, to)
	case slices.ContainsFunc(d.Vulns, func(v moddiff.Vuln) bool { return v.GoSource.IsMinimum() }):
		s += minimumCaveat
	}
	if scope == moddiff.ScopeGoMod || scope == moddiff.ScopeDirect {
		s += " Only the rows of this scope count: a module that left it may still be built."
	}
	return s
}

const minimumCaveat = " The go or toolchain line is a minimum, not proof of what built the release."

// goCaveat says by which Go the entries of Go itself were judged. It is "" if none of the releases is known.
func goCaveat(releases ...moddiff.GoRelease) string {
	var sources []moddiff.GoSource
	versions := map[moddiff.GoSource][]string{}
	for _, r := range releases {
		if r.Version == "" {
			continue
		}
		if versions[r.Source] == nil {
			sources = append(sources, r.Source)
		}
		versions[r.Source] = append(versions[r.Source], r.Version)
	}
	if len(sources) == 0 {
		return ""
	}
	named := each(sources, func(source moddiff.GoSource) string {
		return vulntext.GoSource(source) + " (" + versionSpan(versions[source]) + ")"
	})
	s := " Go's own entries follow " + strings.Join(named, " and ") + "."
	if slices.ContainsFunc(sources, moddiff.GoSource.IsMinimum) {
		s += minimumCaveat
	}
	return s
}

// versionSpan returns "Go 1.24.9", or "Go 1.23.0 to 1.24.9".
func versionSpan(versions []string) string {
	order := func(a, b string) int { return version.Compare("go"+a, "go"+b) }
	oldest, newest := slices.MinFunc(versions, order), slices.MaxFunc(versions, order)
	if oldest == newest {
		return "Go " + oldest
	}
	return "Go " + oldest + " to " + newest
}

func capitalized(s string) string { return strings.ToUpper(s[:1]) + s[1:] }

// vulns writes one flat list, which is what the changelog editor can replace.
func (m *markdown) vulns(d *moddiff.Drift, scope moddiff.Scope) {
	switch {
	case len(d.Vulns) > 0:
	case slices.ContainsFunc(d.Warnings, func(w moddiff.Warning) bool {
		return w.Code == moddiff.WarnVulnUnknown || w.Code == moddiff.WarnVulnPossible
	}):
		m.line("_None is fixed or introduced for certain._")
	default:
		m.line("_None is fixed or introduced._")
	}
	groups := vulntext.Groups(d.Vulns)
	for _, g := range groups {
		for _, v := range g.Vulns {
			status := "Introduced"
			if v.Fixed {
				status = "Fixed"
			}
			m.line("- ", status, ": ", m.vuln(v))
		}
	}
	caveats := vulnCaveats(d, scope)
	if len(groups) > 1 {
		caveats += " In all: " + groupTotals(groups) + "."
	}
	m.line()
	m.line("_", caveats, "_")
}

// vuln returns "ID (aliases) in module: summary".
func (m *markdown) vuln(v moddiff.Vuln) string {
	id := text.Code(v.ID)
	if isGoVulnID(v.ID) {
		id = v.ID
		if m.opts.Links == LinkAll {
			id = "[" + id + "](https://pkg.go.dev/vuln/" + id + ")"
		}
	}
	if len(v.Aliases) > 0 {
		id += " (" + text.Code(strings.Join(v.Aliases, ", ")) + ")"
	}
	if v.Module != "" {
		id += " in " + v.Module
	}
	return strings.TrimSuffix(id+": "+text.Code(v.Summary), ": ") + vulntext.Suffix(v, markdownWords)
}

// markdownWords writes paths, versions and names of platforms as they are, unless they hold anything else.
func markdownWords(s string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789./+-_~, "
	if strings.Trim(s, plain) != "" || strings.Contains(s, "www.") {
		return text.Code(s)
	}
	return s
}

func (t *table) vulns(d *moddiff.Drift, scope moddiff.Scope) {
	vulns := d.Vulns
	t.line("")
	t.paragraph("", bold, "Vulnerabilities: "+vulnTotals(vulns))
	groups := vulntext.Groups(vulns)
	for _, g := range groups {
		if len(groups) > 1 {
			t.paragraph("", plain, capitalized(g.Title)+":")
		}
		for _, v := range g.Vulns {
			st := alarm
			if v.Fixed {
				st = green
			}
			t.vuln(st, vulnStatus(v)+" ", v)
		}
	}
	t.paragraph("", faint, vulnCaveats(d, scope))
}

func (g *grid) vuln(st style, prefix string, v moddiff.Vuln) {
	title := prefix + v.ID + " in " + v.Module
	if status := vulntext.Status(v, text.Line); status != "" {
		title += "; " + status
	}
	g.paragraph("  ", st, text.Line(title))
	about := v.Summary
	if len(v.Aliases) > 0 {
		about += " (" + strings.Join(v.Aliases, ", ") + ")"
	}
	if about != "" {
		g.paragraph("    ", plain, text.Line(about))
	}
}
