package report

import (
	"slices"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// A vulnGroup is the entries that one kind of move fixes, or introduces.
type vulnGroup struct {
	fixed bool
	by    span.Text // such as "by upgrades"
	vulns []moddiff.Vuln
}

// The groups, in their order.
const (
	introducedOwn = iota
	introducedByModules
	introducedByGo
	fixedOwn
	fixedByUpgrades
	fixedByDowngrades
	fixedByRemoval
	fixedByGo
)

// groupVulns sets upgrades, removals, the project's own code and Go itself apart, since they
// promise different things. What is introduced comes first, and no group is empty.
func groupVulns(vulns []moddiff.Vuln) []vulnGroup {
	var source moddiff.GoSource
	if i := slices.IndexFunc(vulns, func(v moddiff.Vuln) bool { return v.Via == moddiff.MoveGo }); i >= 0 {
		source = vulns[i].GoSource
	}
	groups := []vulnGroup{
		introducedOwn:       {by: span.Words(inProject)},
		introducedByModules: {by: span.Words("by modules")},
		introducedByGo:      {by: byGo(source)},
		fixedOwn:            {fixed: true, by: span.Words(inProject)},
		fixedByUpgrades:     {fixed: true, by: span.Words("by upgrades")},
		fixedByDowngrades:   {fixed: true, by: span.Words("by downgrades")},
		fixedByRemoval:      {fixed: true, by: span.Words(byRemoval)},
		fixedByGo:           {fixed: true, by: byGo(source)},
	}
	for _, v := range vulns {
		g := &groups[vulnGroupOf(v)]
		g.vulns = append(g.vulns, v)
	}
	return slices.DeleteFunc(groups, func(g vulnGroup) bool { return len(g.vulns) == 0 })
}

func vulnGroupOf(v moddiff.Vuln) int {
	switch {
	case !v.Fixed && v.Own:
		return introducedOwn
	case !v.Fixed && v.Via == moddiff.MoveGo:
		return introducedByGo
	case !v.Fixed:
		return introducedByModules
	case v.Own:
		return fixedOwn
	case v.Via == moddiff.MoveGo:
		return fixedByGo
	case v.Via == moddiff.MoveDowngrade:
		return fixedByDowngrades
	case v.Via == moddiff.MoveRemoval:
		return fixedByRemoval
	}
	return fixedByUpgrades
}

func (g vulnGroup) status() span.Text {
	if g.fixed {
		return span.Words("fixed")
	}
	return span.Words("introduced")
}

// openingStatus is the status at the start of a line.
func (g vulnGroup) openingStatus() span.Text {
	if g.fixed {
		return span.Words("Fixed")
	}
	return span.Words("Introduced")
}

// vulnTotals returns "2 fixed, 0 introduced", with the groups if some entry is not of an ordinary bump.
func vulnTotals(vulns []moddiff.Vuln) span.Text {
	fixed, stillIn, unusual := 0, 0, false
	for _, v := range vulns {
		if v.Fixed {
			fixed++
		}
		if len(v.StillIn) > 0 {
			stillIn++
		}
		unusual = unusual || v.Via == moddiff.MoveGo || v.Via == moddiff.MoveRemoval || v.Own
	}
	totals := span.Format("%s fixed, %s introduced", span.Int(fixed), span.Int(len(vulns)-fixed))
	if unusual {
		totals = withRemarks(totals, groupTotals(groupVulns(vulns)))
	}
	if stillIn > 0 {
		totals = span.Format("%s; %s of the fixed still in another module", totals, span.Int(stillIn))
	}
	return totals
}

func groupTotals(groups []vulnGroup) span.Text {
	return span.Join(", ", each(groups, func(g vulnGroup) span.Text {
		return span.Join(" ", span.Int(len(g.vulns)), g.status(), g.by)
	})...)
}

// vulnCaveats says what a drift's vulnerabilities do not prove.
func vulnCaveats(d *moddiff.Drift, scope moddiff.Scope) span.Text {
	caveats := []span.Text{span.Words(byVersionCaveat)}
	isStated := func(r moddiff.GoRelease) bool { return r.Source != "" && !r.Source.IsMinimum() }
	switch from, to := d.BuiltWith.From, d.BuiltWith.To; {
	case isStated(from) || isStated(to):
		caveats = append(caveats, goCaveat(from, to))
	case slices.ContainsFunc(d.Vulns, func(v moddiff.Vuln) bool { return v.GoSource.IsMinimum() }):
		caveats = append(caveats, span.Words(minimumSentence))
	}
	if scope == moddiff.ScopeGoMod || scope == moddiff.ScopeDirect {
		caveats = append(caveats, span.Words("Only the rows of this scope count: a module that left it may still be built."))
	}
	return span.Join(" ", caveats...)
}

// vulnNotes returns one flat list, which is what the editor of release notes can replace.
func (opts Options) vulnNotes(d *moddiff.Drift, scope moddiff.Scope) doc.Block {
	groups := groupVulns(d.Vulns)
	caveats := vulnCaveats(d, scope)
	if len(groups) > 1 {
		caveats = span.Format("%s In all: %s.", caveats, groupTotals(groups))
	}
	if len(groups) == 0 {
		return doc.Group{doc.Paragraph{Text: noVulnsText(d).Aside()}, doc.Paragraph{Text: caveats.Aside()}}
	}
	var list doc.List
	for _, g := range groups {
		for _, v := range g.vulns {
			list = append(list, doc.Item{Text: span.Format("%s: %s", g.openingStatus(), opts.vulnLine(v))})
		}
	}
	return doc.Group{list, doc.Paragraph{Text: caveats.Aside()}}
}

func noVulnsText(d *moddiff.Drift) span.Text {
	isDoubt := func(w moddiff.Warning) bool {
		return w.Code == moddiff.WarnVulnUnknown || w.Code == moddiff.WarnVulnPossible
	}
	if slices.ContainsFunc(d.Warnings, isDoubt) {
		return span.Words("None is fixed or introduced for certain.")
	}
	return span.Words("None is fixed or introduced.")
}

// vulnsByGroup returns a drift's vulnerabilities as a terminal shows them.
func vulnsByGroup(d *moddiff.Drift, scope moddiff.Scope) doc.Block {
	blocks := doc.Group{doc.Heading{Text: span.Format("Vulnerabilities: %s", vulnTotals(d.Vulns))}}
	groups := groupVulns(d.Vulns)
	for _, g := range groups {
		if len(groups) > 1 {
			blocks = append(blocks, doc.Paragraph{Text: span.Format("%s %s:", g.openingStatus(), g.by)})
		}
		tone := span.Alarm
		if g.fixed {
			tone = span.Good
		}
		items := each(g.vulns, func(v moddiff.Vuln) doc.Item { return vulnItem(g.status(), v, tone) })
		blocks = append(blocks, doc.Indented{doc.List(items)})
	}
	return append(blocks, doc.Paragraph{Text: vulnCaveats(d, scope).Aside()})
}
