package report

import (
	"cmp"
	"slices"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

const identicalNotice = "Both ends of the range are the same files as far as dependencies go, so there was nothing to compare."

// An outcome is the result of one rule. The most severe comes first.
type outcome int

const (
	failed outcome = iota
	warned
	unchecked
	allowed
	uncompared // both ends are identical, so it had nothing to check
	passed
	off
)

// outcomeOf returns the outcome that a finding of a level leads to.
func outcomeOf(level string) outcome {
	switch level {
	case LevelError:
		return failed
	case LevelWarning:
		return warned
	}
	return allowed
}

// A ruleResult is a rule with what it found.
type ruleResult struct {
	Rule
	outcome    outcome
	findings   []Finding
	notChecked span.Text // why it was not checked, or not for every module
}

// results returns the checklist's rules, the most severe outcome first.
func (c *Checklist) results() []ruleResult {
	results := each(c.Rules, c.resultOf)
	slices.SortStableFunc(results, func(a, b ruleResult) int { return cmp.Compare(a.outcome, b.outcome) })
	return results
}

// shownResults is results, less the idle ones if both ends are identical.
func (c *Checklist) shownResults() []ruleResult {
	if c.Identical {
		return slices.DeleteFunc(c.results(), c.isIdle)
	}
	return c.results()
}

func (c *Checklist) resultOf(rule Rule) ruleResult {
	result := ruleResult{Rule: rule, outcome: passed}
	switch {
	case rule.Level == LevelOff:
		result.outcome = off
	case c.Identical && !rule.Standalone:
		result.outcome = uncompared
	}
	for _, n := range c.NotChecked {
		if n.Rule == rule.Name {
			result.outcome = unchecked
			result.notChecked = asProse(n.Text())
		}
	}
	for _, f := range c.Findings {
		if f.Rule == rule.Name {
			result.outcome = min(result.outcome, outcomeOf(f.Level))
			result.findings = append(result.findings, f)
		}
	}
	return result
}

// isIdle reports whether a rule found nothing, and did not fail to look.
// One that needs imports has something to judge, which go.mod files cannot tell.
func (c *Checklist) isIdle(result ruleResult) bool {
	if result.Standalone {
		return false
	}
	failedToLook := func(n NotChecked) bool {
		return n.Rule == result.Name && (n.Need == "" || n.Need == NeedImports)
	}
	return len(result.findings) == 0 && !slices.ContainsFunc(c.NotChecked, failedToLook)
}

// doubts returns the warnings that qualify a checklist but belong to no rule.
// A file that is passed on has no stderr to say them.
func (r *Report) doubts() (doubts []span.Text) {
	for _, w := range r.AllWarnings() {
		switch w.Code {
		case moddiff.WarnPrevious, moddiff.WarnVulnUnknown, moddiff.WarnOtherModules,
			moddiff.WarnTags, moddiff.WarnEdited, moddiff.WarnWorkspace, moddiff.WarnSettings:
			doubts = append(doubts, asProse(w.Text()))
		}
	}
	return doubts
}
