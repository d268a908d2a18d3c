package inspect

import (
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"
)

func mapFS(files map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

func notesOf(t *testing.T, file, from, before, to, after string) string {
	t.Helper()
	text, _, err := notes(Side{Code: Code{Version: from, FS: mapFS(map[string]string{file: before})}}, Side{Code: Code{Version: to, FS: mapFS(map[string]string{file: after})}})
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestNotesInEachStyle(t *testing.T) {
	for file, heading := range map[string]string{
		"CHANGELOG.md":     "## [V] - 2024-01-31",
		"Changelog.md":     "# vV (January 31, 2024)",
		"changelog.md":     "### [V](https://example.com/compare/v0.1.0...v9.0.0) (2024-01-31)",
		"CHANGES":          "## V\n\n~~~sh\n# 0.5.0\n~~~",
		"CHANGES.md":       "## Release V",
		"HISTORY.md":       "V / 2024-01-31\n==========",
		"History.rst":      "Version V\n-------",
		"RELEASE-NOTES.md": "## Widget vV",
		"RELEASES.md":      "## 2024.01.31 - **vV**",
		"NEWS":             "vV (2024-01-31):",
		"CHANGES.txt":      "Changes in V",
	} {
		entry := func(v string) string {
			return strings.Replace(heading, "V", v, 1) + "\n\n* Needs lib 1.1.5.\n* About " + v + "."
		}
		if strings.HasPrefix(heading, "Version") {
			entry = func(v string) string { return "Version " + v + "\n-------\n* About " + v + "." }
		}
		log := "Changes\n=======\n\n" + entry("1.10.1") + "\n\n" + entry("1.10.0") + "\n\n" + entry("1.2.1") + "\n\n" + entry("1.2.0") + "\n"
		want := entry("1.10.0") + "\n\n" + entry("1.2.1")
		for _, log := range []string{log, "\uFEFF" + strings.ReplaceAll(log, "\n", "\r\n")} {
			if got := notesOf(t, file, "v1.2.0", "", "v1.10.0", log); got != want {
				t.Errorf("%s: got\n%s\nwant\n%s", file, got, want)
			}
		}
	}
}

func TestNotesUnderIndentedHeadings(t *testing.T) {
	if got := notesOf(t, "CHANGELOG.md", "v1.0.0", "", "v1.1.0", " ## 1.1.0\nnew\n ## 1.0.0\nold\n"); got != "## 1.1.0\nnew" {
		t.Errorf("got %q", got)
	}
}

func TestNotes(t *testing.T) {
	const (
		pseudo1, pseudo2 = "v0.0.0-20240101000000-aaaaaaaaaaaa", "v1.1.1-0.20240201000000-bbbbbbbbbbbb"
		old              = "## 1.0.0\nfirst\n"
		tricky           = "## 1.1.0\n### Update lib to v0.3.0\n```\n# 0.1.0\n```\n## Fixed\n#12 is fixed"
	)
	for _, c := range []struct{ name, from, before, to, after, want string }{
		{"headings within an entry", "v1.0.0", old, "v1.1.0", tricky + "\n" + old, tricky},
		{"oldest first", "v1.0.0", old, "v1.1.0", old + "## 1.1\nnew\n## Thanks\nall\n[1.1]: https://example.com\n", "## 1.1\nnew"},
		{"unreleased at a tag", "v1.0.0", old, "v1.1.0", "## Unreleased\nsoon\n## 1.1.0\nnew\n" + old, "## 1.1.0\nnew"},
		{"between commits", pseudo1, "## Unreleased\n- a\n" + old, pseudo2, "## Unreleased\n- b\n- a\n## 1.1.0\nnew\n" + old, "## Unreleased\n- b\n\n## 1.1.0\nnew"},
		{"nothing new between commits", pseudo1, "## Unreleased\n- a\n" + old, pseudo2, "## Unreleased\n- a\n" + old, ""},
		{"incompatible", "v1.0.0", old, "v2.0.0+incompatible", "## 2.0.0\nnew\n## 2.0.0-rc.1\nsoon\n" + old, "## 2.0.0\nnew\n\n## 2.0.0-rc.1\nsoon"},
		{"downgrade", "v1.1.0", tricky + "\n" + old, "v1.0.0", old, ""},
		{"no versions", "v1.0.0", "", "v1.1.0", "See the releases.\n", ""},
	} {
		if got := notesOf(t, "CHANGELOG.md", c.from, c.before, c.to, c.after); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", c.name, got, c.want)
		}
	}
}

func TestNotesAreBounded(t *testing.T) {
	for _, filler := range []string{"é", "- a line\n", "\xff "} {
		got := notesOf(t, "CHANGES", "v1.0.0", "", "v1.1.0", "# 1.1.0\n"+strings.Repeat(filler, 100_000))
		if len(got) > maxNotes || len(got) < maxNotes/2 || !utf8.ValidString(got) || !strings.HasSuffix(got, "(the rest is in CHANGES)") {
			t.Errorf("%q: %d bytes that end in %q", filler, len(got), got[max(0, len(got)-40):])
		}
	}
}
