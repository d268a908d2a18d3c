package report

import (
	"cmp"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
)

// SARIF writes r.Checklist, which must be set, in the Static Analysis Results
// Interchange Format 2.1.0, as the work of the given version of moddiff.
//
// An allowed finding has no result, since code scanning would open an alert even
// for a suppressed one. A rule that was not checked is a notification of the run.
// Paths start at the root of the repository.
func SARIF(w io.Writer, r *Report, version string) error {
	c := r.Checklist
	var run sarifRun
	run.Tool.Driver = sarifDriver{"moddiff", version, each(c.Rules, newSARIFRule)}
	open := slices.DeleteFunc(slices.Clone(c.Findings), func(f Finding) bool { return f.Level == LevelAllowed })
	run.Results = each(open, func(f Finding) sarifResult { return newSARIFResult(f, c.Rules) })
	notes := each(c.NotChecked, func(n NotChecked) sarifNotification {
		message := newSARIFText(n.Rule + " was not checked: " + n.Text().String())
		return sarifNotification{Level: "warning", Message: message, Rule: sarifRuleID{n.Rule}}
	})
	if c.Identical {
		notes = append(notes, sarifNotification{Level: "warning", Message: newSARIFText(identicalNotice)})
	}
	if !r.Complete() {
		notes = append(notes, sarifNotification{Level: "warning", Message: newSARIFText(incompleteNotice)})
	}
	for _, doubt := range r.doubts() {
		notes = append(notes, sarifNotification{Level: "warning", Message: newSARIFText(doubt.String())})
	}
	run.Invocations = []sarifInvocation{{true, notes}}

	return writeJSON(w, Options{}, sarifLog{
		Schema:  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		Version: "2.1.0",
		Runs:    []sarifRun{run},
	})
}

type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version,omitempty"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		sarifRuleID
		Description   sarifText `json:"shortDescription"`
		Full          sarifText `json:"fullDescription"`
		Help          sarifText `json:"help"`
		Configuration struct {
			Enabled bool   `json:"enabled"`
			Level   string `json:"level"`
		} `json:"defaultConfiguration"`
	}
	sarifRuleID struct {
		ID string `json:"id"`
	}
	sarifInvocation struct {
		Successful    bool                `json:"executionSuccessful"`
		Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
	}
	sarifNotification struct {
		Level   string      `json:"level"`
		Message sarifText   `json:"message"`
		Rule    sarifRuleID `json:"associatedRule,omitzero"`
	}
	sarifResult struct {
		RuleID    string           `json:"ruleId"`
		RuleIndex int              `json:"ruleIndex"`
		Level     string           `json:"level"`
		Message   sarifText        `json:"message"`
		Locations [1]sarifLocation `json:"locations"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI  string `json:"uri"`
				Base string `json:"uriBaseId"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

// newSARIFText escapes brackets, with which even a plain message can hold a link.
func newSARIFText(s string) sarifText {
	return sarifText{strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text.Line(s))}
}

func newSARIFRule(rule Rule) sarifRule {
	s := sarifRule{sarifRuleID: sarifRuleID{rule.Name}, Description: newSARIFText(rule.Summary + ".")}
	s.Full = newSARIFText(cmp.Or(rule.Description, rule.Summary+".")) // code scanning accepts no empty text
	s.Help = newSARIFText(cmp.Or(rule.Help, rule.Summary+"."))
	s.Configuration.Enabled = rule.Level != LevelOff
	s.Configuration.Level = rule.Level
	if rule.Level == LevelOff {
		s.Configuration.Level = "none"
	}
	return s
}

func newSARIFResult(f Finding, rules []Rule) sarifResult {
	s := sarifResult{
		RuleID:    f.Rule,
		RuleIndex: slices.IndexFunc(rules, func(rule Rule) bool { return rule.Name == f.Rule }),
		Level:     f.Level,
		Message:   newSARIFText(f.Text().String()),
	}
	at := &s.Locations[0].Physical
	at.Artifact.URI = (&url.URL{Path: f.Pos.File}).String()
	at.Artifact.Base = "%SRCROOT%"
	at.Region.StartLine = max(f.Pos.Line, 1) // code scanning shows no result without a line
	return s
}
