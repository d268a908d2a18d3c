package report

import (
	"slices"

	"github.com/moddiff/moddiff/internal/group"
)

// GroupFindings returns findings as people read them. A family of modules that
// moves together is one finding. Advice that the findings of a rule share follows
// them once, as a finding with no module and no position. Errors name every module.
func GroupFindings(findings []Finding) (grouped []Finding) {
	for len(findings) > 0 {
		first := findings[0]
		n := slices.IndexFunc(findings, func(f Finding) bool { return f.Rule != first.Rule || f.Level != first.Level })
		if n < 0 {
			n = len(findings)
		}
		messages := make([]group.Message, n)
		for i, f := range findings[:n] {
			messages[i] = group.Message{Kind: f.Pos.File, Module: f.Module, Text: f.Text().String(), Whole: f.Level == LevelError, Index: i}
		}
		joined, advice := group.Findings(messages)
		for _, m := range joined {
			f := findings[m.Index]
			f = Finding{Rule: f.Rule, Level: f.Level, Module: f.Module, Pos: f.Pos, Message: m.Text}
			grouped = append(grouped, f)
		}
		if advice != "" {
			grouped = append(grouped, Finding{Rule: first.Rule, Level: first.Level, Message: group.SharedAdvice + advice})
		}
		findings = findings[n:]
	}
	return grouped
}
