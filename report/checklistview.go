package report

import (
	"cmp"
	"slices"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// checklistView is a table in a terminal, and a task list in markdown.
func checklistView(r *Report, format Format, opts Options) []doc.Block {
	r = r.withDistinctFindings()
	c := r.Checklist
	results := c.shownResults()
	if len(results) == 0 && r.Complete() && len(r.doubts()) == 0 {
		line := span.Format("%s: nothing to compare, as dependencies come from the same files.", r.checkedRange())
		return []doc.Block{doc.Paragraph{Text: line.Tone(span.Caution)}}
	}
	title := span.Format("%s, as a %s release", r.checkedRange(), span.Foreign(c.Preset))
	notices := r.checklistNotices()
	if format == FormatTable {
		return []doc.Block{
			append(doc.Group{doc.Heading{Text: title}}, notices...),
			resultTable(results, opts.Width),
			doc.Paragraph{Text: c.totals(results).Tone(span.Title)},
		}
	}

	markdown := []doc.Block{
		doc.Heading{Level: cmp.Or(opts.HeaderLevel, 2), Text: span.Words("Dependency checklist")},
		doc.Paragraph{Text: span.Format("%s: %s.", title, c.totals(results))},
	}
	markdown = append(markdown, notices...)
	for _, doubt := range r.doubts() {
		markdown = append(markdown, doc.Paragraph{Text: span.Format("%s %s.", span.Words("Warning:").Strong(), doubt)})
	}
	return append(markdown, taskList(results), offRules(results))
}

// checkedRange returns "example.com/app v1.0.0 → v1.0.1".
func (r *Report) checkedRange() span.Text {
	modules := span.Count(len(r.Modules), "module")
	if len(r.Modules) == 1 {
		modules = span.Path(r.Modules[0].Path)
	}
	return span.Format("%s %s → %s", modules, span.Foreign(r.From.Name), span.Foreign(r.To.Name))
}

func (r *Report) checklistNotices() (notices []doc.Block) {
	if r.Checklist.Identical {
		notices = append(notices, doc.Paragraph{Text: span.Words(identicalNotice).Strong().Tone(span.Caution)})
	}
	if !r.Complete() {
		notices = append(notices, doc.Paragraph{Text: span.Words(incompleteNotice).Strong().Tone(span.Alarm)})
	}
	return notices
}

// totals returns "1 error, 2 warnings, 1 rule not checked".
func (c *Checklist) totals(shown []ruleResult) span.Text {
	judgedTo := slices.ContainsFunc(c.Rules, func(r Rule) bool { return r.Standalone })
	needsImports := slices.ContainsFunc(c.NotChecked, func(n NotChecked) bool { return n.Need == NeedImports })
	if c.Identical && len(c.Findings) == 0 && !judgedTo && !needsImports {
		return span.Words("nothing to check")
	}
	count := map[outcome]int{}
	for _, f := range c.Findings {
		count[outcomeOf(f.Level)]++
	}
	totals := []span.Text{span.Count(count[failed], "error"), span.Count(count[warned], "warning")}
	if count[allowed] > 0 {
		totals = append(totals, span.Format("%s allowed", span.Int(count[allowed])))
	}
	notChecked := 0
	for _, result := range shown {
		if !result.notChecked.IsZero() {
			notChecked++
		}
	}
	if notChecked > 0 {
		totals = append(totals, span.Format("%s not checked", span.Count(notChecked, "rule")))
	}
	return span.Join(", ", totals...)
}

// placeText returns a finding's file and line. The revision is always TO.
func placeText(pos moddiff.Position) span.Text {
	pos.Revision = ""
	return span.Code(pos.String())
}

func partlyNotChecked(why span.Text) span.Text { return span.Format("Partly not checked: %s", why) }

func resultTable(results []ruleResult, width int) doc.Table {
	return doc.Table{
		Columns: []doc.Column{
			{Title: span.Words("Result")},
			{Title: span.Words("Rule")},
			{Title: span.Words("Detail"), Fit: doc.Wrap},
		},
		Rows: each(results, func(result ruleResult) doc.Row { return result.row(width) }),
	}
}

// row has a rule's outcome, and its findings below it.
func (result ruleResult) row(width int) doc.Row {
	var detail span.Text
	below := result.findingLines()
	switch {
	case len(result.findings) > 0:
		detail = span.Count(len(result.findings), "finding")
		if !result.notChecked.IsZero() {
			below = append(below, partlyNotChecked(result.notChecked))
		}
	case result.outcome == passed:
		detail = span.Foreign(result.Summary)
	case fitsDetail(result.notChecked, width):
		detail = result.notChecked
	default:
		below = append(below, result.notChecked)
	}
	row := doc.NewRow(result.outcome.word(), span.Name(result.Name), detail)
	row.Blocks = each(below, func(line span.Text) doc.Block { return doc.Paragraph{Text: line} })
	return row
}

// fitsDetail reports whether a reason is short enough for a row's last column. An error's text reads better below.
func fitsDetail(reason span.Text, width int) bool {
	const (
		otherColumns = 28 // at their widest, with their gaps
		leastRoom    = 15
	)
	return len(reason.String()) <= max(width-otherColumns, leastRoom)
}

func (result ruleResult) findingLines() (lines []span.Text) {
	for _, run := range findingRuns(result.findings) {
		var level span.Text
		if outcomeOf(run.level) != result.outcome {
			level = span.Name(run.level)
		}
		for _, e := range run.entries {
			lines = append(lines, span.Join(": ", placeText(e.pos), level, e.text()))
		}
		if !run.shared.IsZero() {
			lines = append(lines, run.shared)
		}
	}
	return lines
}

// word names an outcome. Capitals make it stand out without colour.
func (o outcome) word() span.Text {
	switch o {
	case failed:
		return span.Words("ERROR").Tone(span.Alarm)
	case warned:
		return span.Words("WARNING").Tone(span.Caution)
	case unchecked:
		return span.Words("not checked").Tone(span.Caution)
	case allowed:
		return span.Words("allowed")
	case uncompared:
		return span.Words("-").Tone(span.Muted)
	case passed:
		return span.Words("ok").Tone(span.Good)
	}
	return span.Words("off").Tone(span.Muted)
}

func taskList(results []ruleResult) (tasks doc.List) {
	for _, result := range results {
		if result.outcome != off {
			tasks = append(tasks, result.task())
		}
	}
	return tasks
}

// task has a box that is ticked only if the rule was checked and holds.
func (result ruleResult) task() doc.Item {
	box := doc.Unticked
	if result.outcome == passed || result.outcome == allowed {
		box = doc.Ticked
	}
	var below doc.List
	for _, run := range findingRuns(result.findings) {
		for _, e := range run.entries {
			heading := span.Join(" at ", span.Name(run.level).Strong(), placeText(e.pos))
			below = append(below, doc.Item{Text: span.Format("%s: %s", heading, e.text())})
		}
		if !run.shared.IsZero() {
			below = append(below, doc.Item{Text: run.shared})
		}
	}
	if !result.notChecked.IsZero() && result.outcome != unchecked {
		below = append(below, doc.Item{Text: partlyNotChecked(result.notChecked)})
	}
	return doc.Item{
		Box:    box,
		Text:   span.Format("%s: %s", span.Code(result.Name), result.state()),
		Blocks: []doc.Block{below},
	}
}

// state says in a task how a rule fared.
func (result ruleResult) state() span.Text {
	switch result.outcome {
	case unchecked:
		return span.Format("not checked: %s", result.notChecked)
	case uncompared:
		return span.Words("nothing to compare")
	case passed:
		return span.Foreign(result.Summary)
	case allowed:
		return span.Count(len(result.findings), "allowed finding")
	}
	return span.Count(len(result.findings), "finding")
}

// offRules names the rules that are off. It is nil if there are none.
func offRules(results []ruleResult) doc.Block {
	var names []span.Text
	for _, result := range results {
		if result.outcome == off {
			names = append(names, span.Code(result.Name))
		}
	}
	if len(names) == 0 {
		return nil
	}
	return doc.Paragraph{Text: span.Format("Off: %s.", span.Join(", ", names...))}
}
