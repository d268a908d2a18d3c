package report

import (
	"cmp"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

func (r *Report) whyView(opts Options) []doc.Block {
	blocks := []doc.Block{whyList(r, opts)}
	for _, d := range r.whyDrifts() {
		vulns := notesPart{name: PartVulnerabilities, body: opts.vulnNotes(d, r.Scope)}
		blocks = append(blocks, doc.ByFormat{
			Terminal: []doc.Block{vulnsByGroup(d, r.Scope)},
			Markdown: []doc.Block{vulns.titled(cmp.Or(opts.HeaderLevel, 2) + 1)},
		})
	}
	if !r.Complete() {
		blocks = append(blocks, incompleteParagraph())
	}
	return blocks
}

// whyList returns the headlines of each module that has the dependency, with the story below the last of them.
func whyList(r *Report, opts Options) doc.List {
	var list doc.List
	for _, why := range r.Why {
		var in span.Text
		if len(r.Modules) > 1 {
			in = span.Format(" in %s", span.Path(why.Drift.Path))
		}
		for i, headline := range why.headlines() {
			list = append(list, doc.Item{Text: span.Concat(headline, in).Tone(span.Title), Apart: i == 0, Flush: true})
		}
		var story doc.List
		for _, c := range why.decisions() {
			story = append(story, doc.Item{Text: span.Format("Cause: %s", span.Code(c.title.String()))})
		}
		story = append(story, why.side(r, r.From, why.From), why.side(r, r.To, why.To))
		list[len(list)-1].Blocks = []doc.Block{story, movedBy(why.commits(), opts)}
	}
	return list
}

// headlines returns a line for each of the dependency's rows, or one that says why it has none.
func (why Why) headlines() []span.Text {
	rows := why.rows()
	if len(rows) == 0 {
		return []span.Text{why.withoutRow()}
	}
	return each(rows, func(row *moddiff.Row) span.Text {
		return span.Format("%s: %s (%s, %s)",
			span.Path(row.Path), moveText(row), changeOf(row).inColumn(), span.Name(string(row.Relation)))
	})
}

func (why Why) withoutRow() span.Text {
	path := span.Path(why.Module)
	from, to := cmp.Or(why.From.Version, "none"), cmp.Or(why.To.Version, "none")
	switch {
	case why.isGo() && from == to:
		return span.Format("The %s line did not change: %s", path, span.Version(to))
	case why.isGo():
		return newGoLine(why.Module, moddiff.Change{From: why.From.Version, To: why.To.Version}).text()
	case why.From.isDirectory() || why.To.isDirectory():
		return span.Format("%s has no row: it is replaced by a directory", path)
	case why.From.Version == "" || why.To.Version == "":
		return span.Format("%s has no row: the same code is built under another requirement", path)
	case why.To.Replace.Path != "":
		fork := why.To.Replace
		return span.Format("%s did not change: %s %s is built", path, span.Path(fork.Path), versionText(fork.Version))
	}
	return span.Format("%s did not change: %s", path, versionText(to))
}

// side tells how the dependency is in the build list of one revision.
func (why Why) side(r *Report, rev Revision, s Selection) doc.Item {
	var list doc.List
	for _, link := range why.chain(r, s) {
		list = append(list, doc.Item{Text: span.Code(link)})
	}
	if len(s.RequiredBy) > 0 {
		title := span.Words("Asked for by these requirements of go.mod:")
		if why.isGo() {
			title = span.Words("Asked for by:")
		}
		modules := each(s.RequiredBy, func(m module.Version) span.Text { return span.Code(m.Path + " " + m.Version) })
		list = append(list, doc.Item{Text: title, Series: modules})
	}
	if r.Imports && !why.isGo() && s.Version != "" {
		list = append(list, usageItem(s.Usage))
	}
	return doc.Item{Text: span.Format("At %s:", span.Code(rev.Name)), Blocks: []doc.Block{list}, Apart: true}
}

// chain returns the requirements that lead to the dependency, or one line that stands in for them.
func (why Why) chain(r *Report, s Selection) []string {
	switch {
	case why.isGo():
		line := why.Module + " " + cmp.Or(s.Version, "is not set")
		sawAll := r.Scope == moddiff.ScopeAll && r.Complete()
		if why.Module == "go" && s.Version != "" && len(s.RequiredBy) == 0 && sawAll {
			line += ", which no dependency asks for"
		}
		return []string{line}
	case s.Version == "" && r.Scope == moddiff.ScopeBuilt:
		return []string{"not built"}
	case s.Version == "":
		return []string{"not in the build list"}
	}
	links := []string{why.Drift.Path}
	for _, m := range s.Chain {
		if m != (module.Version{Path: s.Path, Version: s.Version}) {
			links = append(links, "→ "+m.Path+" "+m.Version)
		}
	}
	return append(links, "→ "+s.String())
}

// usageItem says how one side uses a dependency, above the chain of imports.
func usageItem(use moddiff.ModuleUse) doc.Item {
	title := useTitle(use.Use)
	if len(use.Programs) > 0 {
		title = span.Format("%s into %s", title, programsText(use.Programs))
	}
	where, chainWhere := use.Chain.Module.String(), use.Chain.Limits.String()
	title = span.Join(", ", title, span.Foreign(where))
	if chainWhere != where {
		title = span.Format("%s; the shortest chain holds %s", title, span.Foreign(chainWhere))
	}
	if len(use.Chain.Packages) == 0 {
		return doc.Item{Text: span.Format("%s.", title)}
	}
	chain := doc.List{{Text: span.Code(use.Chain.Packages[0])}}
	for _, importPath := range use.Chain.Packages[1:] {
		chain = append(chain, doc.Item{Text: span.Code("imports " + importPath)})
	}
	return doc.Item{Text: span.Format("%s:", title), Blocks: []doc.Block{chain}}
}

func useTitle(use moddiff.Use) span.Text {
	switch use {
	case moddiff.UseBuilt:
		return span.Words("Built")
	case moddiff.UseTest:
		return span.Words("Used by tests")
	case moddiff.UseTool:
		return span.Words("Used by tools")
	case moddiff.UseOther:
		return span.Words("Used only by other packages, on other platforms or under other tags")
	case moddiff.UseUnused:
		return span.Words("Unused: nothing imports it")
	}
	return span.Words("Its use is unknown, as code is unavailable")
}

// movedBy lists commits. As a terminal has no links, it shows the address of each pull request.
func movedBy(commits []moddiff.Commit, opts Options) doc.Block {
	if len(commits) == 0 {
		return nil
	}
	var spelledOut, linked doc.List
	for _, c := range commits {
		address := span.Code(opts.pullRequestURL(c)).Tone(span.Muted)
		spelledOut = append(spelledOut, doc.Item{Text: commitText(c), Details: []span.Text{address}})
		linked = append(linked, doc.Item{Text: span.Format("Moved by %s", opts.linkedCommitText(c))})
	}
	titled := doc.Item{Text: span.Words("Moved by:"), Blocks: []doc.Block{spelledOut}, Apart: true}
	return doc.ByFormat{Terminal: []doc.Block{doc.List{titled}}, Markdown: []doc.Block{linked}}
}
