package report

import (
	"testing"

	"github.com/moddiff/moddiff/internal/doc/span"
)

func TestOnlyManyLesserFindingsAreFolded(t *testing.T) {
	for _, test := range []struct {
		rule, level       string
		count, open, rest int
	}{
		{"untidy", LevelWarning, 4, 4, 0},
		{"untidy", LevelWarning, 20, 2, 18},
		{"untidy", LevelError, 20, 20, 0},
		{"capability", LevelWarning, 20, 20, 0},
	} {
		r := &Report{Checklist: &Checklist{}}
		for i := range test.count {
			r.Checklist.Findings = append(r.Checklist.Findings, Finding{Rule: test.rule, Level: test.level, What: span.Int(i)})
		}
		first, last := r.findingLists()
		rest := last[0]
		if first.Len() != test.open || rest.Len() != test.rest {
			t.Errorf("%+v: %d items are open and %d folded", test, first.Len(), rest.Len())
		}
	}
}
