package report

import (
	"slices"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/review"
)

// mostOfRule is how many warnings of one rule a comment opens with, so that what is built stays on its first screen.
const mostOfRule = 4

// findingLists returns the findings that a comment opens with, and a fold of the others for its end.
func (r *Report) findingLists() (first, rest *review.List) {
	var shown, folded []Finding
	var pointers doc.List
	for _, findings := range byRuleAndLevel(r.findings()) {
		if !mayFold(findings[0]) || len(newFindingRun(findings).entries) <= mostOfRule {
			shown = append(shown, findings...)
			continue
		}
		const examples = 2
		shown = append(shown, findings[:examples]...)
		folded = append(folded, findings[examples:]...)
		more := span.Count(len(findings)-examples, "more finding")
		pointers = append(pointers, doc.Item{Text: span.Format("%s (%s): see the end.", more, span.Name(findings[0].Rule))})
	}
	first = &review.List{
		Title: span.Words("Findings").Strong(),
		Kind:  review.Finding,
		Items: append(findingItems(r.withFindings(shown)), pointers...),
	}
	rest = &review.List{
		Summary: span.Count(len(folded), "more finding"),
		Kind:    review.Finding,
		Items:   findingItems(r.withFindings(folded)),
	}
	return first, rest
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
