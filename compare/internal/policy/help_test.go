package policy

import "testing"

func TestEveryRuleHasHelp(t *testing.T) {
	_, fallback := help("no such rule")
	for _, r := range rules() {
		// Code scanning takes a description of 1 to 1,024 characters.
		if meaning, remedy := help(r.name); meaning == "" || len(meaning) > 1024 || remedy == fallback {
			t.Errorf("the rule %s needs its two sentences in help.go", r.name)
		}
	}
}
