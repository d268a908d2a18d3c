package report

import (
	"slices"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/review"
)

// mostOfRule is how many warnings of one rule a comment opens with, so that what is built stays on its first screen.
const mostOfRule = 4

// findingLists returns the findings that a comment opens with, and folds of the others for its end.
func (r *Report) findingLists() (first *review.List, last []*review.List) {
	var shown, more []Finding
	var rules []span.Text
	openBefore, others := splitOpenBefore(r.findings())
	for _, findings := range byRuleAndLevel(others) {
		if !mayFold(findings[0]) || len(newFindingRun(findings).entries) <= mostOfRule {
			shown = append(shown, findings...)
			continue
		}
		const examples = 2
		shown = append(shown, findings[:examples]...)
		more = append(more, findings[examples:]...)
		rules = appendNew(rules, span.Name(findings[0].Rule))
	}
	fold := func(summary span.Text, findings []Finding) *review.List {
		return &review.List{
			Section: span.Words("Other findings"),
			Summary: summary,
			Kind:    review.Finding,
			Items:   findingItems(r.withFindings(findings)),
		}
	}
	rest := fold(span.Count(len(more), "more finding"), more)
	first = &review.List{
		Title: span.Words("Findings").Strong(),
		Kind:  review.Finding,
		Items: findingItems(r.withFindings(shown)),
	}
	if len(more) > 0 {
		first.Pointer = span.Format("%s (%s): see the end.", rest.Summary, span.Join(", ", rules...))
		first.PointsTo = rest
	}
	return first, []*review.List{rest, fold(openBeforeText(len(openBefore)), openBefore)}
}

// splitOpenBefore takes out the warnings that the base would get too. They are no reason against a bump.
func splitOpenBefore(findings []Finding) (openBefore, others []Finding) {
	for _, f := range findings {
		if f.OpenBefore && f.Level == LevelWarning {
			openBefore = append(openBefore, f)
		} else {
			others = append(others, f)
		}
	}
	return openBefore, others
}

func openBeforeText(warnings int) span.Text {
	return span.Format("%s of vulnerabilities that were open before", span.Count(warnings, "warning"))
}

// findingTotals counts the errors and warnings.
func (r *Report) findingTotals() (totals []span.Text) {
	openBefore, others := splitOpenBefore(r.findings())
	levels := map[string]int{}
	for _, f := range others {
		levels[f.Level]++
	}
	if n := levels[LevelError]; n > 0 {
		totals = append(totals, span.Count(n, "error"))
	}
	if n := levels[LevelWarning]; n > 0 {
		totals = append(totals, span.Count(n, "warning"))
	}
	if len(openBefore) > 0 {
		totals = append(totals, openBeforeText(len(openBefore)))
	}
	return totals
}

// mayFold reports whether a finding is unlikely to be by itself the reason not to merge.
func mayFold(f Finding) bool {
	isOfCode := slices.Contains([]string{"vulnerability", "license", "capability", "checksum", "vendor"}, f.Rule)
	return f.Level == LevelAllowed || f.Level == LevelWarning && !isOfCode
}

// byRuleAndLevel splits findings that are sorted by level and rule.
func byRuleAndLevel(findings []Finding) (runs [][]Finding) {
	for i, f := range findings {
		if i == 0 || f.Rule != findings[i-1].Rule || f.Level != findings[i-1].Level {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], f)
	}
	return runs
}
