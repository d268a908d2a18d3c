package changelog

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

func TestMain(m *testing.M) {
	// Defaults, which the command line overrides.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true", "rapid.shrinktime": "3s"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func pick[T any](t *rapid.T, values ...T) T { return rapid.SampledFrom(values).Draw(t, "choice") }

func genReport(t *rapid.T) *report.Report {
	version := func() string { return pick(t, "v1.0.0", "v1.2.0-rc.1", "v2.0.0+incompatible", pseudo) }
	d := &moddiff.Drift{Path: "example.com/app"}
	for _, path := range []string{"example.com/a_b", "github.com/A/b/v2", "gopkg.in/yaml.v3", "k8s.io/api"} {
		switch pick(t, added, changed, removed, "") {
		case added:
			d.Added = append(d.Added, newRow(path, "", version()))
		case changed:
			d.Changed = append(d.Changed, newRow(path, "v0.1.0", version()))
		case removed:
			d.Removed = append(d.Removed, newRow(path, version(), ""))
		}
	}
	return &report.Report{Modules: []*moddiff.Drift{d}, Explained: pick(t, false, true), VulnsChecked: pick(t, false, true)}
}

func genHeading(t *rapid.T, level int, title string) string {
	space := pick(t, "", "  ")
	if level <= 2 && pick(t, false, true) {
		return title + space + "\n" + strings.Repeat("=-"[level-1:level], 5) + space + "\n\n"
	}
	return atx(level, title) + pick(t, "", " ##") + space + "\n" + pick(t, "", "\n")
}

// genText returns blocks that hold no heading and no row, though some look so.
// Every line that is not blank has the word "kept", or is a fence.
func genText(t *rapid.T) (s string) {
	for range rapid.IntRange(0, 3).Draw(t, "blocks") {
		s += pick(t,
			"kept: about v1.2.3  \n", "* kept one\n* kept two\n", "- kept\n  - example.com/kept: v1.0.0\n", "> ## Dependencies kept\n",
			"```\n# v1.2.3 kept\n\n- example.com/kept: v1.0.0\n```\n", "~~~\n## Dependencies (kept)\n~~~\n",
			"<!-- kept\n# v9.9.9 kept\nkept -->\n", "kept\n\n    # v1.2.3 kept\n", "kept \xe9\n", "| kept |\n| --- | <!-- kept -->\n",
		) + "\n"
	}
	return s
}

func genSection(t *rapid.T, level int) string {
	s := genHeading(t, level, "Dependencies") + genText(t)
	parts := render(sample(), genReport(t).Modules[0], report.Options{Links: pick(t, report.LinkNone, report.LinkGitHub, report.LinkAll)})
	for _, name := range rapid.Permutation(listNames()).Draw(t, "order")[:rapid.IntRange(0, 3).Draw(t, "parts")] {
		s += genHeading(t, level+1, name) + genText(t)
		spell := strings.NewReplacer("- ", pick(t, "- ", "* ", "+ "), "→", pick(t, "→", "->"))
		for _, line := range parts.lines[name] {
			s += spell.Replace(line) + pick(t, "\n", " \n", "\n\n")
		}
		s += "\n" + genText(t)
	}
	return s
}

// TestOnlyTheSectionChanges builds a changelog from three pieces, of which the
// middle is the section of v1.2.3, or the place for it.
func TestOnlyTheSectionChanges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		level := rapid.IntRange(1, 3).Draw(t, "level")
		style := pick(t, "v%s", "[%s] - 2024-01-02", "Release notes for v%s", "[%s](https://example.com/v1.2.3...v9)")
		release := func(version string) string {
			return genHeading(t, level, fmt.Sprintf(style, version)) + genText(t) +
				genHeading(t, level+pick(t, 0, 1), "Changes since v1.2.3") + genText(t)
		}
		others := func(versions ...string) (s string) {
			for _, v := range versions[:rapid.IntRange(0, len(versions)).Draw(t, "releases")] {
				s += release(v) + genSection(t, level+1)
			}
			return s
		}
		before, section, after := genText(t)+others("1.2.30", "1.2.4")+release("1.2.3"), "", ""
		if pick(t, false, true) {
			section = genSection(t, level+1)
			after = genHeading(t, level+1, "Thanks") + genText(t)
		} else {
			before = strings.TrimRight(before, "\n") + "\n"
			after = "\n"
		}
		after += others("1.2.3-rc.1", "1.2.2")
		eol := strings.NewReplacer("\n", pick(t, "\n", "\r\n"))
		before, section, after = pick(t, "", "\ufeff")+eol.Replace(before), eol.Replace(section), eol.Replace(after)

		at, r := Range{Release: "v1.2.3"}, genReport(t)
		got, err := update(before+section+after, at, r, report.Options{})
		if err != nil {
			t.Fatalf("%v\n%s", err, before+section+after)
		}
		middle, sameStart := strings.CutPrefix(got, before)
		middle, sameEnd := strings.CutSuffix(middle, after)
		if !sameStart || !sameEnd {
			t.Fatalf("changed outside the section:\n%s", cmp.Diff(before+section+after, got))
		}
		kept := func(s string) []string {
			return slices.DeleteFunc(slices.Collect(strings.Lines(s)), func(l string) bool { return !strings.Contains(l, "kept") })
		}
		if !slices.Equal(kept(section), kept(middle)) {
			t.Fatalf("lost text in the section:\n%s", cmp.Diff(section, middle))
		}
		if eol.Replace(strings.ReplaceAll(middle, "\r\n", "\n")) != middle {
			t.Fatalf("mixed line ends: %q", middle)
		}
		notes, err := Find("f", []byte(got), at)
		if err != nil {
			t.Fatal(err)
		}
		if verdicts, err := notes.Check(evidence(r), nil, false); err != nil || !True(verdicts) {
			t.Fatalf("not true after a write: %+v, %v\n%s", verdicts, err, got)
		}
		if again, err := update(got, at, r, report.Options{}); again != got {
			t.Fatalf("a second run (%v) changed:\n%s", err, cmp.Diff(got, again))
		}
	})
}

// TestAnyLines throws lines together without regard for markdown. No text is
// lost, and only a block left open, a heading given twice or a stray row is an error.
func TestAnyLines(t *testing.T) {
	lines := []string{
		"", "", "", "# v1.2.3", "## Dependencies", "\nDependencies\n---", "\n---", "\nkept\n===", "### Added", "### Changed", "### Removed", "\nAdded\n---", "#### kept", "#",
		"- k8s.io/api: v0.0.1 → v0.2.0", "* github.com/a/new: v1.0.0", "- k8s.io/api: v0.3.0\n  - kept", "_Nothing has changed._", "kept", "  kept", "\tkept",
		"- example.com/gone: v1.0.0 (kept)", "* k8s.io/api: v0.0.1 → v0.2.0 kept", "- example.com/gone: v1.0.0\n\n  kept", "</details>",
		"- kept", "\n-", "1. kept", "```", "> kept", "<details>", "<!--", "-->", "[kept]: https://example.com", `<a name="kept"></a>`,
	}
	rapid.Check(t, func(t *rapid.T) {
		in := "## Dependencies\n" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(lines), 0, 25).Draw(t, "lines"), "\n")
		at := Range{Release: "v1.2.3"}
		got, err := update(in, at, sample(), report.Options{})
		if err != nil {
			unclosed := strings.Contains(in, "```") || strings.Contains(in, "<!--")
			twice := strings.Contains(err.Error(), "name the module twice") || strings.Contains(err.Error(), "stand apart")
			if !unclosed && !twice && strings.Count(in, "Dependencies") == 1 && strings.Count(in, "v1.2.3") < 2 {
				t.Fatalf("%v\n%s", err, in)
			}
			return
		}
		if strings.Count(got, "kept") != strings.Count(in, "kept") {
			t.Fatalf("lost text:\n%s", cmp.Diff(in, got))
		}
	})
}
