package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// An openGroup is the open entries of one module, or of Go itself.
type openGroup struct {
	path  string
	vulns []moddiff.Vuln // those that are imported first
}

func (g openGroup) isGo() bool { return g.vulns[0].GoSource != "" }

// importOrder puts an entry that is imported first, and then one that may be.
func importOrder(a, b moddiff.Vuln) int {
	rank := func(v moddiff.Vuln) int {
		switch {
		case v.Imported == nil:
			return 1
		case *v.Imported:
			return 0
		}
		return 2
	}
	return cmp.Compare(rank(a), rank(b))
}

// openGroups returns the modules with an imported entry first, then the others, and last Go.
func (m ListedModule) openGroups() (groups []openGroup) {
	byPath := map[string][]moddiff.Vuln{}
	var ofGo []moddiff.Vuln
	for _, v := range slices.SortedStableFunc(slices.Values(m.Vulns), importOrder) {
		if v.GoSource != "" {
			ofGo = append(ofGo, v)
		} else {
			byPath[v.Module] = append(byPath[v.Module], v)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		groups = append(groups, openGroup{path, byPath[path]})
	}
	slices.SortStableFunc(groups, func(a, b openGroup) int { return importOrder(a.vulns[0], b.vulns[0]) })
	if len(ofGo) > 0 {
		groups = append(groups, openGroup{ofGo[0].Module, ofGo})
	}
	return groups
}

func (m ListedModule) vulnList(opts Options) doc.Block {
	var terminal, markdown doc.List
	for _, g := range m.openGroups() {
		title := span.Format("%s: %s", m.groupName(g), span.Join("; ", g.counts(), m.groupFix(g)))
		var details []span.Text
		var nested doc.List
		if !g.isGo() {
			details = each(g.vulns, openVulnText)
			nested = each(g.vulns, func(v moddiff.Vuln) doc.Item { return doc.Item{Text: opts.vulnLine(v)} })
		}
		terminal = append(terminal, doc.Item{Text: title.Tone(span.Caution), Details: details})
		markdown = append(markdown, doc.Item{Text: title, Blocks: []doc.Block{nested}})
	}
	return doc.ByFormat{Terminal: []doc.Block{doc.Indented{terminal}}, Markdown: []doc.Block{markdown}}
}

// openVulnText returns "ID (state): summary", for a terminal. The module's line has the version to move to.
func openVulnText(v moddiff.Vuln) span.Text {
	var unfixed span.Text
	if v.FixedIn == "" {
		unfixed = span.Words("no fix")
	}
	v.FixedIn = ""
	name := withRemarks(span.Name(v.ID), span.Join("; ", vulnState(v), unfixed))
	return span.Join(": ", name, span.Foreign(v.Summary))
}

// groupName returns "PATH VERSION", or "Go 1.24.9".
func (m ListedModule) groupName(g openGroup) span.Text {
	switch {
	case g.isGo():
		return span.Format("Go %s", span.Version(m.BuiltWith.Version))
	case g.vulns[0].Own:
		return span.Format("%s, the project itself", span.Path(g.path))
	}
	for _, d := range m.List.Modules {
		if d.Replace.Path == g.path {
			return span.Format("%s %s, by a replace", span.Path(g.path), versionText(d.Replace.Version))
		}
	}
	d, _ := m.List.Lookup(g.path)
	return span.Join(" ", span.Path(g.path), versionText(d.Version))
}

// counts returns "3 open, 1 imported". Go's entries have no lines of their own, so a few are named.
func (g openGroup) counts() span.Text {
	const mostNamed = 3
	open := span.Format("%s open", span.Int(len(g.vulns)))
	if g.isGo() && len(g.vulns) <= mostNamed {
		ids := each(g.vulns, func(v moddiff.Vuln) span.Text { return span.Name(v.ID) })
		open = withRemarks(open, span.Join(", ", ids...))
	}
	imported := g.count(func(v moddiff.Vuln) bool { return v.Imported != nil && *v.Imported })
	unknown := g.count(func(v moddiff.Vuln) bool { return v.Imported == nil })
	switch {
	case unknown == 0:
		return span.Format("%s, %s imported", open, span.Int(imported))
	case imported > 0:
		return span.Format("%s, at least %s imported", open, span.Int(imported))
	}
	return open
}

func (g openGroup) count(counts func(moddiff.Vuln) bool) (n int) {
	for _, v := range g.vulns {
		if counts(v) {
			n++
		}
	}
	return n
}

// groupFix names the one version to move to.
func (m ListedModule) groupFix(g openGroup) span.Text {
	fixable := g.count(func(v moddiff.Vuln) bool { return v.FixedIn != "" })
	version := m.MoveTo[g.path]
	var move span.Text
	switch {
	case fixable == 0:
		return span.Words("no fix")
	case version == "":
		return span.Words("no usable version has all the fixes")
	case g.isGo():
		move = span.Format("build with Go %s", span.Version(strings.TrimPrefix(version, "v")))
	default:
		move = span.Format("move to %s", span.Version(version))
	}
	if fixable < len(g.vulns) {
		return span.Format("%s, which leaves %s with no fix", move, span.Int(len(g.vulns)-fixable))
	}
	return move
}
