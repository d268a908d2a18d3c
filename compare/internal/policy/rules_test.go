package policy

import "testing"

func TestEveryRuleHasHelp(t *testing.T) {
	for _, r := range rules() {
		// Code scanning takes a description of 1 to 1,024 characters.
		if r.summary == "" || r.meaning == "" || len(r.meaning) > 1024 || r.remedy == "" {
			t.Errorf("the rule %s needs a summary, a meaning and a remedy", r.name)
		}
	}
}
