package changelog

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/moddiff/moddiff/report"
)

// A layout is how a project writes its changelog.
type layout struct {
	level   int
	section string // the title of a section
	list    func(name string, rows []string) string
	names   []string // of the three lists
}

func genLayout(t *rapid.T) layout {
	l := layout{level: rapid.IntRange(1, 3).Draw(t, "level")}
	l.section = atx(l.level+1, pick(t, "Dependencies", "Dependencies", "Dependency Changes", "📦 Dependency updates"))
	l.names = pick(t, listNames(), listNames(), []string{"New", "Updated", "Dropped"}, []string{"Added modules", "Upgraded modules", "Removed modules"})
	form := pick(t,
		atx(l.level+2, "%s\n%s\n"), atx(l.level+2, "%s\n\n%s\n"), "**%s**\n\n%s\n", "**%s:**\n%s\n", "%s:\n\n%s\n",
		"<details>\n<summary>%s</summary>\n\n%s\n\n</details>\n", "<details><summary><b>%s</b></summary>\n%s\n</details>\n",
		atx(l.level+2, "%s\n<details>\n<summary>Show</summary>\n\n%s\n\n</details>\n"),
	)
	l.list = func(name string, rows []string) string {
		return fmt.Sprintf(form, name, strings.Join(rows, "\n")) + "\n"
	}
	return l
}

// lists writes the three lists, each with its rows and perhaps an item that only looks like one.
func (l layout) lists(t *rapid.T, rows [3][]string) (s string) {
	for i, name := range l.names {
		items := slices.Clone(rows[i])
		if len(items) > 0 && pick(t, false, false, true) {
			items = append(items, pick(t, "- Node.js: 18.1 → 20.2", "- chart.js: 4.1.0 → 4.2.0 (#14)", "- chart.js: v4.1.0 → v4.2.0", "- actions/checkout: v3.0.0 → v4.0.0",
				"- docker.io/library/redis: 7.0.1 → 7.2.0", "- k8s.io/api: now needs a newer Go"))
		}
		if len(items) == 0 {
			items = []string{"_Nothing has changed._"}
		}
		s += l.list(name, items)
	}
	return s
}

// TestPromises builds changelogs whose every line has a known owner. The release's own rows
// have the word "stale" or are true; all other lines must stay, in their order.
func TestPromises(t *testing.T) {
	trueRows := [3][]string{{"- github.com/a/new: 0123456"}, {"- github.com/a/lib: v1.0.0 → v1.1.0", "- k8s.io/api: v0.1.0 → v0.2.0"}}
	at := Range{Release: "v1.2.3", Previous: "v1.2.2", Tags: []string{"v1.2.0", "v1.2.2", "v1.2.3"}}
	runs, refusals := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		l := genLayout(t)
		heading := func(title string) string { return atx(l.level, title) + "\n\n" }
		ownTitle, olderTitle, plain := heading(pick(t, "v1.2.3", "[1.2.3/0.9.1] - 2024-02-02", "Notes for 1.2.3")), "", true
		switch pick(t, "version", "version", "version", "odd", "odd", "odd", "name", "date") {
		case "version":
			olderTitle = heading(pick(t, "v1.2.2", "[1.2.2/0.9.0] - 2024-01-02", "Version 1.2"))
		case "odd":
			olderTitle = pick(t, "**v1.2.2**", "v1.2.2 (2024-01-02)", atx(l.level+1, "v1.2.2 (January 2, 2024)"), atx(l.level, "2024-01-02"), "<h2>Release 1.2.2</h2>") + "\n\n"
		case "name":
			olderTitle, plain = heading(pick(t, "Aardvark", "The winter release")), false
		case "date":
			ownTitle, olderTitle, plain = heading("2024-02-02"), heading(pick(t, "2024-01-02", "January 2, 2024")), false
		}
		own := ownTitle + "Some text.\n\n" + genText(t)
		if plain {
			own += pick(t, "", "", atx(max(l.level-1, 1), "Changes since 1.2.2\n\n"), atx(l.level+1, "Upgrading from v1.2.2\n\n"), atx(l.level+1, "Go 1.22\n\n"))
		}
		section := ""
		if pick(t, false, true, true) {
			section = l.section + "\n\n" + l.lists(t, pick(t, trueRows,
				[3][]string{{"- example.com/stale: v1.0.0"}, {"* github.com/a/lib: v1.0.0 -> v1.0.1-stale"}, nil},
				[3][]string{nil, {"- github.com/a/lib: 5 → v1.1.0-stale", "- k8s.io/api: v0.1.0 → v0.2.0"}, {"- example.com/stale: 0123abc"}},
			))
		}
		older := olderTitle + genText(t) + l.section + "\n\n" + l.lists(t, pick(t,
			[3][]string{{"- k8s.io/api: v0.1.0"}, {"- github.com/a/lib: v0.9.0 → v1.0.0"}, {"- example.com/ancient: v1.0.0"}},
			[3][]string{nil, {"- example.com/ancient: v0.1.0 → v0.2.0"}, nil},
			[3][]string{},
		))

		in, opts := own+section+older, report.Options{Go: pick(t, false, true), Fold: pick(t, false, true)}
		got, err := update(in, at, sample(), opts)
		if runs++; err != nil {
			if refusals++; plain || section != "" || !regexp.MustCompile(`^CHANGELOG.md:\d+: (?s:.*)empty Dependencies heading`).MatchString(err.Error()) {
				t.Fatalf("%v\n%s", err, in)
			}
			section = atx(l.level+1, "Dependencies\n\n")
			if got, err = update(own+section+older, at, sample(), opts); err != nil {
				t.Fatalf("the advice did not settle it: %v\n%s", err, in)
			}
		}
		middle, sameStart := strings.CutPrefix(got, strings.TrimRight(own, "\n"))
		middle, sameEnd := strings.CutSuffix(middle, older)
		if !sameStart || !sameEnd {
			t.Fatalf("changed outside the section:\n%s", cmp.Diff(in, got))
		}
		rest, allRows := middle, slices.Concat(trueRows[0], trueRows[1])
		for line := range strings.SplitSeq(section, "\n") {
			if !strings.Contains(line, "stale") && !slices.Contains(allRows, line) && !strings.HasPrefix(line, "_Nothing") {
				_, after, found := strings.Cut(rest, line)
				if rest = after; !found {
					t.Fatalf("lost %q:\n%s", line, cmp.Diff(in, got))
				}
			}
		}
		for _, row := range allRows {
			if strings.Count(middle, row+"\n") != 1 {
				t.Fatalf("%q is not there once:\n%s", row, cmp.Diff(in, got))
			}
		}
		if strings.Contains(middle, "stale") || strings.Count(middle, "Dependenc") != 1 || strings.Count(middle, "_Nothing") != 1 {
			t.Fatalf("not one true section:\n%s", cmp.Diff(in, got))
		}
		if again, err := update(got, at, sample(), opts); again != got {
			t.Fatalf("a second run (%v) changed:\n%s", err, cmp.Diff(got, again))
		}
	})
	if t.Logf("%d of %d were refused", refusals, runs); refusals == 0 || refusals > runs/5 {
		t.Errorf("want some refusals, and at most one in five")
	}
}

// The parser gets a long file in excerpts. Where they end must make no difference.
func TestExcerptsAgree(t *testing.T) {
	lines := []string{
		"", "", "# h", "text", "===", "---", "- a", "-", "  - b", "    - c", "  5. d", "     - e", "  text", "      code", "```", "  ```", "> q", "> - q",
		"<details>", "</details>", "<!--", "-->",
	}
	rapid.Check(t, func(t *rapid.T) {
		body := slices.Clip(rapid.SliceOfN(rapid.SampledFrom(lines), 1, 20).Draw(t, "lines"))
		whole, _ := parse("f", []byte(strings.Join(body, "\n")+"\n"))
		padding := excerptSize - rapid.IntRange(1, len(body)).Draw(t, "cut")
		cut, _ := parse("f", []byte(strings.Repeat("#\n", padding)+strings.Join(body, "\n")+"\n"))
		for i := range body {
			if !whole.line(i).blank() && whole.kinds[i] != cut.kinds[padding+i] {
				t.Fatalf("line %d of %q is of kind %d, but %d after a cut at %d", i, body, whole.kinds[i], cut.kinds[padding+i], excerptSize-padding)
			}
		}
	})
}
