package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// findingsAbout returns a finding for each path, which says the same after it.
func findingsAbout(paths, level string, predicate span.Text, advice ...span.Text) (findings []Finding) {
	for path := range strings.FieldsSeq(paths) {
		what := span.Join(" ", span.Path(path), predicate)
		findings = append(findings, Finding{Level: level, Module: path, What: what, Advice: advice})
	}
	return findings
}

func TestFindingRuns(t *testing.T) {
	const six = "k.io/a k.io/b k.io/c k.io/d k.io/e k.io/f"
	fell, look, tidy := span.Words("fell"), span.Words("Look."), span.Words("Then tidy.")
	at := func(version string) span.Text { return span.Format("is %s", span.Version(version)) }
	in := func(dir string) span.Text { return span.Format("is in %s", span.File(dir)) }
	warn := func(paths string, predicate span.Text, advice ...span.Text) []Finding {
		return findingsAbout(paths, LevelWarning, predicate, advice...)
	}
	quoting := span.Format("says %s", span.Foreign("Stop. Go away"))
	for _, c := range []struct {
		name     string
		findings []Finding
		want     []string
	}{
		{"two stay apart", warn("k.io/a k.io/b", fell, look), []string{"k.io/a fell. Look.", "k.io/b fell. Look."}},
		{
			"owners on a forge are no family",
			warn("github.com/a/x github.com/b/x github.com/c/x", fell),
			[]string{"github.com/a/x fell.", "github.com/b/x fell.", "github.com/c/x fell."},
		},
		{
			"another version stays apart",
			slices.Concat(warn("k.io/a k.io/b", at("v1"), look), warn("k.io/c", at("v2"), look), warn("k.io/d", at("v1"), look)),
			[]string{"k.io/a is v1 (3 modules alike: also k.io/b, k.io/d).", "k.io/c is v2.", "For each of these: Look."},
		},
		{
			"each has its own directory",
			slices.Concat(warn("k.io/a", in("../a")), warn("k.io/b", in("./x/b")), warn("k.io/c k.io/d", in("../c"))),
			[]string{"k.io/a is in ../a (3 modules alike: also k.io/b, k.io/c).", "k.io/d is in ../c."},
		},
		{
			"many are counted",
			warn(six, fell, look),
			[]string{"k.io/a fell (6 modules alike: also k.io/b, k.io/c, k.io/d and 2 more). Look."},
		},
		{
			"errors are all named",
			findingsAbout(six, LevelError, fell),
			[]string{"k.io/a fell (6 modules alike: also k.io/b, k.io/c, k.io/d, k.io/e, k.io/f)."},
		},
		{
			"only the last sentences are shared",
			slices.Concat(warn("a.io b.io", fell, look, tidy), warn("c.io", fell, tidy)),
			[]string{"a.io fell. Look.", "b.io fell. Look.", "c.io fell.", "For each of these: Then tidy."},
		},
		{
			"foreign sentences are no advice",
			warn("a.io b.io c.io", quoting),
			[]string{"a.io says Stop. Go away.", "b.io says Stop. Go away.", "c.io says Stop. Go away."},
		},
	} {
		var got []string
		for _, run := range findingRuns(c.findings) {
			for _, e := range run.entries {
				got = append(got, e.text().String())
			}
			if !run.shared.IsZero() {
				got = append(got, run.shared.String())
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestGroupWarnings(t *testing.T) {
	var warnings []moddiff.Warning
	for _, path := range []string{"k.io/a", "k.io/a", "k.io/b", "k.io/c"} {
		warnings = append(warnings,
			moddiff.Warning{Code: moddiff.WarnUntidy, Module: path, What: span.Path(path), Advice: span.Words("tidy")},
			moddiff.Warning{Code: moddiff.WarnIncomplete, Module: path, Failure: "no " + path + "\n  404"},
			moddiff.Warning{Code: moddiff.WarnGo, What: span.Words("once")})
	}
	want := []string{
		"k.io/a; tidy (3 modules alike: also k.io/b, k.io/c)",
		"no k.io/a\n  404 (3 modules alike: also k.io/b, k.io/c)",
		"once",
	}
	if got := each(GroupWarnings(warnings), moddiff.Warning.String); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
