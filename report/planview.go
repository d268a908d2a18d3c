package report

import (
	"cmp"
	"io"
	"slices"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/phrase"
	"github.com/moddiff/moddiff/moddiff"
)

func (p *Plans) writeDocument(w io.Writer, format Format, opts Options) error {
	if format == FormatTable {
		return format.write(w, opts, p.view(opts)...)
	}
	return doc.Markdown{Strict: true}.Write(w, p.view(opts)...) // it is for pasting into an issue
}

func (p *Plans) view(opts Options) (blocks []doc.Block) {
	for _, plan := range p.Plans {
		title := span.Format("Plan for %s at %s", span.Path(plan.Module), span.Name(plan.Revision.Name))
		if plan.Revision.Commit == "" {
			title = span.Format("Plan for %s", span.Path(plan.Module))
		}
		blocks = append(blocks,
			doc.Heading{Level: cmp.Or(opts.HeaderLevel, 2), Text: title},
			doc.Paragraph{Text: p.verdict(plan)},
			plan.tasks(),
			plan.openView(),
		)
	}
	caveat := span.Words(byVersionCaveat)
	if p.HasSteps() {
		caveat = span.Join(" ", caveat, span.Words("Nothing was compiled: build and test after each step."))
	}
	blocks = append(blocks, doc.Paragraph{Text: caveat.Aside()})
	if p.Incomplete {
		notice := span.Words("This plan is incomplete: something that it needs was unavailable.")
		blocks = append(blocks, doc.Paragraph{Text: notice.Strong().Tone(span.Alarm)})
	}
	return blocks
}

// verdict says why there is no step. It is empty if there is one.
func (p *Plans) verdict(plan Plan) span.Text {
	needsAttention := func(v OpenVuln) bool { return v.Reason != OpenNotImported }
	switch {
	case len(plan.Steps) > 0:
		return span.Text{}
	case slices.ContainsFunc(plan.Open, needsAttention):
		return span.Words("There is no bump to make, but not all is closed.").Tone(span.Caution)
	case plan.Incomplete:
		return span.Words("No bump is known, but not all could be read.").Tone(span.Caution)
	case p.Filtered:
		return span.Words("Nothing to bump in the chosen dependencies. The others were not looked at.")
	case plan.Narrowed:
		return span.Words("Nothing to bump for the chosen packages and platforms. The others were not looked at.")
	case len(p.Only) > 0:
		return span.Format("Nothing to bump: no dependency has %s.", phrase.Identifiers(p.Only)).Tone(span.Good)
	}
	return span.Words("Nothing to bump: no imported package of a dependency has a known vulnerability.").Tone(span.Good)
}

// tasks has the steps, and the Go to build with. Only markdown gives them boxes.
func (p Plan) tasks() doc.Block {
	var tasks doc.List
	goLine := p.Go
	for i, step := range p.Steps {
		tasks = append(tasks, step.item(i+1, goLine))
		goLine = step.Go
	}
	if line := p.toolchainLine(); !line.IsZero() {
		tasks = append(tasks, doc.Item{Text: line, Apart: len(tasks) > 0})
	}
	boxed := slices.Clone(tasks)
	for i := range boxed {
		boxed[i].Box = doc.Unticked
	}
	return doc.ByFormat{Terminal: []doc.Block{tasks}, Markdown: []doc.Block{boxed}}
}

func (s Step) item(number int, goBefore string) doc.Item {
	about := span.Words("leaves the go line as it is")
	switch {
	case s.NeedsGo != "" && s.NeedsGo == s.Go:
		about = span.Format("needs Go %s, which becomes the go line", span.Version(s.Go))
	case s.NeedsGo != "":
		about = span.Format("needs Go %s for the workspace or another module", span.Version(s.NeedsGo))
	case s.Go != goBefore:
		about = span.Format("keeps the language version, with the go line at %s", span.Version(s.Go))
	}

	var facts doc.List
	for _, vulns := range vulnsByModule(s.Fixes) {
		line := span.Format("Fixes in %s: %s", span.Path(vulns[0].Module), phrase.Identifiers(distinctIDs(vulns)))
		facts = append(facts, doc.Item{Text: line.Tone(span.Good)})
	}
	for _, vulns := range vulnsByModule(s.Avoids) {
		line := span.Format("No longer imported in %s: %s", span.Path(vulns[0].Module), phrase.Identifiers(distinctIDs(vulns)))
		facts = append(facts, doc.Item{Text: line.Tone(span.Good)})
	}
	for _, v := range s.Introduces {
		line := span.Format("Introduces in %s: %s", span.Path(v.Module), span.Name(v.ID))
		facts = append(facts, doc.Item{Text: withRemarks(line, span.Foreign(v.Summary)).Tone(span.Alarm)})
	}
	for _, m := range s.Followed {
		line := span.Format("Takes %s ahead of another module's step, which would bring in an entry or a newer Go",
			span.Module(m))
		facts = append(facts, doc.Item{Text: line})
	}
	for _, effect := range s.Siblings {
		facts = append(facts, effect.items()...)
	}
	for _, m := range s.Unused {
		line := span.Format("%s provides no package, so the next go mod tidy may undo its bump", span.Path(m.Path))
		facts = append(facts, doc.Item{Text: line.Tone(span.Caution)})
	}
	facts = append(facts, s.cost())
	return doc.Item{
		Text:   span.Format("Step %s %s", span.Int(number), about).Strong(),
		Blocks: []doc.Block{doc.Code{Lines: each(s.Commands, span.Foreign)}, facts},
		Apart:  number > 1,
	}
}

func (e SiblingEffect) items() (items []doc.Item) {
	if e.Go != "" {
		line := span.Format("Raises the go line of %s to %s", span.Path(e.Module), span.Version(e.Go))
		items = append(items, doc.Item{Text: line.Tone(span.Caution)})
	}
	for _, v := range e.Introduces {
		line := span.Format("Brings into %s: %s in %s", span.Path(e.Module), span.Name(v.ID), span.Path(v.Module))
		items = append(items, doc.Item{Text: withRemarks(line, span.Foreign(v.Summary)).Tone(span.Alarm)})
	}
	return items
}

// cost counts the modules that move, and has a line for each rule that finds something.
func (s Step) cost() doc.Item {
	found := span.Words("check finds nothing")
	if len(s.Findings) > 0 {
		found = span.Format("check has %s", span.Count(len(s.Findings), "finding"))
	}
	if s.NotChecked {
		found = span.Format("%s, but one of its lookups failed", found)
	}
	var findings doc.List
	for _, f := range s.Findings {
		line := span.Format("%s (%s): %s", levelLabel(f.Level), span.Name(f.Rule), f.What)
		findings = append(findings, doc.Item{Text: line})
	}
	return doc.Item{
		Text:   span.Format("Moves %s; %s", span.Count(s.BuiltMoves, "built module"), found),
		Blocks: []doc.Block{findings},
	}
}

// toolchainLine names the Go to build with, before the steps and after one that needs another.
func (p Plan) toolchainLine() span.Text {
	var sentences []span.Text
	t := p.Toolchain
	if t.BuildWith != "" {
		sentences = append(sentences, span.Format("Build with Go %s: Go %s, by %s, has %s.",
			span.Version(t.BuildWith).Strong(), span.Version(t.BuiltWith.Version), phrase.GoSource(t.BuiltWith.Source),
			span.Some(1, each(t.Fixes, span.Name)...)))
	}
	buildWith := t.BuildWith
	for i, step := range p.Steps {
		if step.BuildWith != "" && step.BuildWith != buildWith {
			buildWith = step.BuildWith
			sentences = append(sentences,
				span.Format("After step %s, build with Go %s.", span.Int(i+1), span.Version(buildWith).Strong()))
		}
	}
	return span.Join(" ", sentences...)
}

// openView has a line for the entries that share a module and a reason, the gravest reason first.
func (p Plan) openView() doc.Block {
	if len(p.Open) == 0 {
		return nil
	}
	var list doc.List
	for _, reason := range []OpenReason{OpenUnavailable, OpenNoFix, OpenReplaced, OpenAllowed, OpenNotImported} {
		var kinds []openKind
		ids := map[openKind][]string{}
		for _, v := range p.Open {
			if v.Reason != reason {
				continue
			}
			kind := openKind{module: v.Module, detail: v.detail()}
			if ids[kind] == nil {
				kinds = append(kinds, kind)
			}
			ids[kind] = append(ids[kind], v.ID)
		}
		slices.SortStableFunc(kinds, func(a, b openKind) int { return cmp.Compare(a.module, b.module) })
		for _, kind := range kinds {
			list = append(list, kind.item(reason, ids[kind]))
		}
	}
	return doc.Group{
		doc.Paragraph{Text: span.Words("Stays open").Strong()},
		doc.Indented{list},
	}
}

// An openKind is what the entries on one line have in common.
type openKind struct {
	module string
	detail span.Text
}

func (k openKind) item(reason OpenReason, ids []string) doc.Item {
	names := phrase.Identifiers(ids)
	tone := span.Caution
	if reason == OpenNotImported {
		const most = 3
		names = span.Some(most, each(ids, span.Name)...)
		tone = span.Muted
	}
	line := span.Format("%s: %s in %s", span.Name(string(reason)), names, span.Path(k.module))
	return doc.Item{Text: withRemarks(line, k.detail).Tone(tone)}
}

// detail is what the reason alone does not say.
func (v OpenVuln) detail() span.Text {
	switch {
	case v.Own && v.FixedIn != "":
		return span.Format("it is the project's own code, which %s fixes", span.Version(v.FixedIn))
	case v.Own:
		return span.Words(inProject)
	case v.FixElsewhere.Path != "":
		return span.Join("; ", span.Foreign(v.Cause), span.Format("it is fixed in %s", span.Module(v.FixElsewhere)))
	case v.Reason == OpenReplaced:
		return span.Format("by %s", span.Join(" ", span.File(v.Replacement.Path), span.Version(v.Replacement.Version)))
	}
	return span.Foreign(v.Cause)
}

// vulnsByModule groups entries in the order of their modules' paths.
func vulnsByModule(vulns []moddiff.Vuln) (groups [][]moddiff.Vuln) {
	sorted := slices.SortedStableFunc(slices.Values(vulns), func(a, b moddiff.Vuln) int {
		return cmp.Compare(a.Module, b.Module)
	})
	for i, v := range sorted {
		if i == 0 || v.Module != sorted[i-1].Module {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], v)
	}
	return groups
}
