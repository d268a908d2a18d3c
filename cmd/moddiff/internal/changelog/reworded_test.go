package changelog

import "testing"

func TestEarlierWordsAreStillTrue(t *testing.T) {
	const (
		sentence = "1 of 2 modules is built into app, and one no longer is: 2 packages, +58 −17 lines (40 to read)"
		facts    = "1 of 2 modules is built into app: x.io/a. 1 package changed (3 built) and 2 no longer built, " +
			"+9 −1 lines (2 to read, 8 marked as generated): x.io/a. Marked as generated: a.pb.go, b.pb.go."
	)
	for _, test := range []struct {
		written, due string
		want         bool
	}{
		{"1 of 1 module is built into the program: 2 packages, +58 −17 lines", sentence, true},
		{"1 of 1 module is built into the program: 2 packages, +5 −17 lines", sentence, false},
		{"2 of 2 modules are built into the program: 2 packages, +58 −17 lines", sentence, false},
		{"1 of 1 module is built into app: 2 packages, +58 −17 lines, only in comments and layout", sentence, false},
		{"No code that is built changes", sentence, false},
		{"1 of 1 module is built into cmd/app: x.io/a. 3 packages changed (3 built), +9 −1 lines: x.io/a.", facts, true},
		{"1 of 1 module is built into cmd/app: x.io/b. 3 packages changed (3 built), +9 −1 lines: x.io/b.", facts, false},
	} {
		if got := saidEarlier(test.written, test.due); got != test.want {
			t.Errorf("saidEarlier(%q, %q) = %v", test.written, test.due, got)
		}
	}
}

func TestSentencesOfMovesWithoutRows(t *testing.T) {
	for item, want := range map[string]bool{
		"One module that is new is now built: 1 package, +8 −0 lines":    true,
		"2 modules that moved have other built code: 2 packages":         true,
		"One module that was removed is no longer built":                 true,
		"One module that is new deserves a word: it replaces our parser": false,
	} {
		if got := isInspectionItem(item); got != want {
			t.Errorf("isInspectionItem(%q) = %v", item, got)
		}
	}
}
