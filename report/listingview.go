package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/phrase"
	"github.com/moddiff/moddiff/moddiff"
)

func (l *Listing) view(opts Options) []doc.Block {
	heading := doc.Heading{Level: cmp.Or(opts.HeaderLevel, 2), Text: span.Words("Build list")}
	if l.VulnsChecked {
		heading.Text = span.Words("Open vulnerabilities")
	}
	var blocks []doc.Block
	for _, m := range l.Modules {
		var body []doc.Block
		if m.Incomplete() {
			body = append(body, doc.Paragraph{Text: span.Words(incompleteNotice).Strong().Tone(span.Alarm)})
		}
		if l.VulnsChecked {
			body = append(body, m.vulnList(opts), m.caveats(l.Scope))
		}
		title := l.title(m)
		blocks = append(blocks, doc.ByFormat{
			Terminal: []doc.Block{doc.Group{doc.Heading{Text: title}, doc.Group(body)}},
			Markdown: append([]doc.Block{heading, doc.Paragraph{Text: span.Format("%s.", title)}}, body...),
		})
		if !l.VulnsChecked || l.Inspected {
			blocks = append(blocks, l.table(m))
		}
		if len(m.Licenses) > 0 {
			blocks = append(blocks, m.licenseCounts())
		}
	}
	return blocks
}

// title names a module, and counts what is shown of it.
func (l *Listing) title(m ListedModule) span.Text {
	count := span.Count(len(m.List.Modules), "module")
	if l.VulnsChecked {
		count = span.Format("%s open in %s", span.Int(len(m.Vulns)), count)
	}
	if len(m.Unjudged) > 0 {
		count = span.Format("%s; there may be more in %s", count, phrase.Identifiers(m.Unjudged))
	}
	revision := strings.TrimPrefix(l.Revision.Name, m.List.Path+"@")
	return span.Format("%s at %s: %s", span.Foreign(m.List.Path), span.Foreign(revision), count)
}

// table has a row for each of a module's dependencies.
func (l *Listing) table(m ListedModule) doc.Table {
	table := doc.Table{
		Columns: []doc.Column{
			{Title: span.Words("Module")},
			{Title: span.Words("Version")},
			{Title: span.Words("Relation")},
			{Title: span.Words("Replaced by")},
		},
		Aligned: true,
	}
	if l.Imports {
		table.Columns = append(table.Columns, doc.Column{Title: span.Words("Use")})
	}
	if l.Inspected {
		table.Columns = append(table.Columns, doc.Column{Title: span.Words("Licences"), Fit: doc.Wrap})
	}
	for _, d := range m.List.Modules {
		cells := []span.Text{
			span.Path(d.Path),
			versionText(d.Version),
			span.Name(string(d.Relation)),
			span.Name(strings.TrimSpace(d.Replace.Path + " " + d.Replace.Version)),
		}
		if l.Imports {
			cells = append(cells, span.Name(m.use(d)))
		}
		if l.Inspected {
			cells = append(cells, m.licenses(d))
		}
		table.Rows = append(table.Rows, doc.NewRow(cells...))
	}
	return table
}

// licenseCounts says how many dependencies have each licence, the most common first.
func (m ListedModule) licenseCounts() doc.Table {
	counts := map[string]int{}
	unlicensed := 0
	for _, names := range m.Licenses {
		for _, name := range names {
			counts[name]++
		}
		if len(names) == 0 {
			unlicensed++
		}
	}
	mostFirst := func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) }
	table := doc.Table{Columns: []doc.Column{{Title: span.Words("Licence")}, {Title: span.Words("Modules")}}}
	for _, name := range slices.SortedFunc(maps.Keys(counts), mostFirst) {
		table.Rows = append(table.Rows, doc.NewRow(phrase.Licenses([]string{name}), span.Int(counts[name])))
	}
	if unlicensed > 0 {
		table.Rows = append(table.Rows, doc.NewRow(span.Words("no licence"), span.Int(unlicensed)))
	}
	return table
}

// caveats says what the module's vulnerabilities do not prove.
func (m ListedModule) caveats(scope moddiff.Scope) doc.Block {
	sentences := []span.Text{span.Words(byVersionCaveat), goCaveat(m.BuiltWith), scopeCaveat(scope)}
	if len(m.Platforms) > 0 {
		sentences = append(sentences, span.Format("Only the entries for %s count.", phrase.Identifiers(m.Platforms)))
	}
	return doc.Paragraph{Text: span.Join(" ", sentences...).Aside()}
}
