package report

import (
	"cmp"
	"path"
	"slices"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/review"
	"github.com/moddiff/moddiff/internal/sets"
	"github.com/moddiff/moddiff/moddiff"
)

// HasNews reports whether the range is worth a new comment on a pull request.
// Most findings alone are not, since they may be about something that the base has too.
func (r *Report) HasNews() bool {
	return !r.Complete() || slices.ContainsFunc(r.drifts(), (*moddiff.Drift).HasNews) || r.filesDiffer()
}

// filesDiffer reports whether a finding is of code that changed without a row.
func (r *Report) filesDiffer() bool {
	return slices.ContainsFunc(r.findings(), func(f Finding) bool { return f.Rule == "checksum" || f.Rule == "vendor" })
}

func (r *Report) findings() []Finding {
	if r.Checklist == nil {
		return nil
	}
	return r.Checklist.Findings
}

// Review returns what the command's comment on a pull request can say. key tells it from other comments, and may be "".
// It names no commit and no line number, so it stays the same for as long as the drift does.
func Review(r *Report, key string, choice review.Choice, opts Options) *review.Draft {
	r = r.withDistinctFindings()
	draft := &review.Draft{Closing: r.reviewFooter(), Inspected: r.Inspected}
	if r.Inspected {
		draft.Opening = append(draft.Opening, doc.Paragraph{Text: r.reviewSentence().Strong()})
	}
	draft.Opening = append(draft.Opening, doc.Paragraph{Text: r.reviewTotals(key)})
	findings, moreFindings := r.findingLists()
	draft.Lists = []*review.List{r.unavailableList(), findings, r.unlistedList()}
	addSection := func(heading span.Text, d *moddiff.Drift, rows ...*review.List) {
		for _, l := range slices.Insert(rows, 0, r.vulnList(d)) {
			l.Section = heading
			draft.Lists = append(draft.Lists, l)
		}
	}
	for _, d := range r.Shown() {
		var heading span.Text
		if len(r.Shown()) > 1 || cmp.Or(d.Dir, ".") != "." && len(d.Merged) == 0 {
			heading = span.Code(d.Path)
		}
		rows := newReviewRows(d, choice, opts)
		if r.Inspected {
			addSection(heading, d, rows.built(), rows.notBuilt())
		} else {
			addSection(heading, d, append([]*review.List{rows.direct()}, rows.indirect()...)...)
		}
	}
	for _, d := range r.Workspaces {
		rows := newReviewRows(d, choice, opts)
		addSection(span.Code(path.Join(d.Dir, "go.work")), d, rows.onlyInWorkspace())
	}
	draft.Lists = slices.Concat(draft.Lists, r.excerptLists(choice), moreFindings)
	return draft
}

func (r *Report) reviewSentence() span.Text {
	sentence := tallyOf(r.Shown()...).sentence()
	if r.filesDiffer() {
		return span.Format("%s; go.sum or vendor/ does not match the published code.", sentence)
	}
	return span.Format("%s.", sentence)
}

// reviewTotals returns the line that counts rows and findings.
func (r *Report) reviewTotals(key string) span.Text {
	title := span.Words("Dependencies:").Strong()
	if key != "" {
		title = span.Format("%s (%s):", span.Words("Dependencies").Strong(), span.Code(key))
	}
	counts := r.reviewRowTotals()
	switch {
	case r.HasNews():
	case r.leavesOut():
		counts = span.Words("none that was compared changes, but others may.")
	default:
		counts = span.Words("no change. This pull request leaves them as they are.")
	}

	parts := append([]span.Text{span.Join(" ", title, counts)}, r.findingTotals()...)
	if !r.Complete() {
		parts = append(parts, span.Words("incomplete: rows may be missing or wrong").Strong())
	}
	return span.Join(" · ", parts...)
}

// leavesOut reports whether something may differ that the report does not show.
func (r *Report) leavesOut() bool {
	hidesBuilt := func(d *moddiff.Drift) bool { return d.BuiltLeftOut > 0 }
	return r.Checklist != nil && r.Checklist.LeavesOut || slices.ContainsFunc(r.Modules, hidesBuilt)
}

// reviewRowTotals counts the rows. Below the sentence of an inspection, it counts the same ones as that.
func (r *Report) reviewRowTotals() span.Text {
	rows := slices.Concat(each(r.Shown(), (*moddiff.Drift).Rows)...)
	inWorkspace := slices.Concat(each(r.Workspaces, (*moddiff.Drift).Rows)...)
	if !r.Inspected || len(inWorkspace) == 0 {
		return r.rowTotals(slices.Concat(rows, inWorkspace), Options{})
	}
	return span.Format("%s · %s only in the workspace", r.rowTotals(rows, Options{}), span.Count(len(inWorkspace), "more row"))
}

// reviewFooter says what was compared, and what was not checked.
func (r *Report) reviewFooter() doc.Block {
	if !r.HasNews() {
		return nil
	}
	compared := comparedScopeText(r.Scope)
	var rules []span.Text
	if c := r.Checklist; c != nil {
		compared = span.Format("%s, and ran its checks with the preset %s", compared, span.Code(c.Preset))
		for _, n := range c.NotChecked {
			rules = appendNew(rules, span.Code(n.Rule))
		}
	}
	sentences := []span.Text{span.Format("moddiff compared %s.", compared)}
	if r.Inspected {
		sentences = append(sentences, span.Words(capabilityCaveat), span.Words(namesCaveat))
	}
	if len(rules) > 0 {
		unchecked := span.Format("Not checked, or only in part: %s; the job's log says why.", span.Join(", ", rules...))
		sentences = append(sentences, unchecked)
	}
	return doc.Paragraph{Text: span.Join(" ", sentences...), Small: true}
}

const capabilityCaveat = "A capability is read from imports: it is a reason to look, and its absence is no proof of safety."

const namesCaveat = "Exported names are compared, but not their types."

func comparedScopeText(scope moddiff.Scope) span.Text {
	switch scope {
	case moddiff.ScopeGoMod:
		return span.Format("what %s requires", span.Code("go.mod"))
	case moddiff.ScopeDirect:
		return span.Words("the direct requirements")
	case moddiff.ScopeBuilt:
		return span.Words("the modules that are built")
	}
	return span.Words("the whole build list")
}

// appendNew appends t unless texts has it.
func appendNew(texts []span.Text, t span.Text) []span.Text {
	if slices.Contains(texts, t) {
		return texts
	}
	return append(texts, t)
}

func titledList(title span.Text, kind review.Kind, lines []span.Text) *review.List {
	return &review.List{Title: title, Kind: kind, Items: itemsOf(lines, func(line span.Text) span.Text { return line })}
}

// unavailableList has the files that could not be read.
func (r *Report) unavailableList() *review.List {
	var lines []span.Text
	for _, d := range r.drifts() {
		for _, m := range d.Missing {
			name := m.Module.Path + " " + m.Module.Version
			lines = appendNew(lines, span.Format("The %s of %s", span.Code("go.mod"), span.Code(name)))
		}
		for _, m := range d.MissingCode {
			name := cmp.Or(m.Package, m.Module.Path+" "+m.Module.Version)
			lines = appendNew(lines, span.Format("The code of %s", span.Code(name)))
		}
	}
	return titledList(span.Words("Could not be read").Strong(), review.Gap, lines)
}

// unlistedList has what changes with no row, and what qualifies the rows.
func (r *Report) unlistedList() *review.List {
	var lines []span.Text
	taggedIn := map[span.Text][]string{}
	for _, d := range r.drifts() {
		for _, w := range d.Warnings {
			switch w.Code {
			case moddiff.WarnTags:
				lines = appendNew(lines, w.Text())
				taggedIn[w.Text()] = append(taggedIn[w.Text()], cmp.Or(d.Dir, "."))
			case moddiff.WarnEdited, moddiff.WarnWorkspace, moddiff.WarnSettings:
				lines = appendNew(lines, w.Text())
			}
		}
	}
	// What one module builds only under tags, another may always build.
	for i, line := range lines {
		if dirs := sets.Sorted(taggedIn[line]); len(dirs) > 0 && len(dirs) < len(r.Modules) {
			lines[i] = span.Format("In %s: %s", moduleNames(dirs), line)
		}
	}
	return titledList(span.Words("Also").Strong(), review.Finding, lines)
}

// vulnList has what the drift introduces, unless a finding says so, and then what it fixes.
func (r *Report) vulnList(d *moddiff.Drift) *review.List {
	var lines []span.Text
	add := func(verb span.Text, v moddiff.Vuln) {
		line := span.Join(" in ", span.Join(" ", verb, span.Code(v.ID)), span.Code(v.Module))
		lines = append(lines, withRemarks(span.Join(": ", line, span.Foreign(v.Summary)), vulnRemarks(v)))
	}
	for _, g := range groupVulns(d.Vulns) {
		for _, v := range g.vulns {
			isAbout := func(f Finding) bool { return f.Module == v.Module && f.ID == v.ID }
			switch {
			case v.Fixed:
				add(span.Words("Fixes"), v)
			case v.Via == moddiff.MoveGo || !slices.ContainsFunc(r.findings(), isAbout):
				add(span.Words("Introduces"), v)
			}
		}
	}
	for _, w := range d.Warnings {
		if w.Code == moddiff.WarnVulnUnknown {
			lines = append(lines, span.Format("Unknown: %s", w.Text()))
		}
	}
	title := span.Format("%s (matched by version, not by reachable code)", span.Words("Vulnerabilities").Strong())
	return titledList(title, review.Vuln, lines)
}
