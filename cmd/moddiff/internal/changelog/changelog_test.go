package changelog

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

const pseudo = "v0.0.0-20240102030405-0123456789ab"

func newRow(path, from, to string) *moddiff.Row {
	return &moddiff.Row{Path: path, From: moddiff.Side{Version: from}, To: moddiff.Side{Version: to}}
}

// sample has one added row and two changed ones.
func sample() *report.Report {
	return &report.Report{Modules: []*moddiff.Drift{{
		Path: "example.com/app",
		Go:   moddiff.Change{From: "1.21", To: "1.22.0"}, Toolchain: moddiff.Change{To: "go1.22.3"},
		Added:   []*moddiff.Row{newRow("github.com/a/new", "", pseudo)},
		Changed: []*moddiff.Row{newRow("github.com/a/lib", "v1.0.0", "v1.1.0"), newRow("k8s.io/api", "v0.1.0", "v0.2.0")},
	}}}
}

// sampleLists is what "@N" stands for in a case: the lists of sample at level N.
func sampleLists(level int) string {
	return strings.ReplaceAll(`# Added
- github.com/a/new: 0123456

# Changed
- github.com/a/lib: v1.0.0 → v1.1.0
- k8s.io/api: v0.1.0 → v0.2.0

# Removed
_Nothing has changed._`, "#", strings.Repeat("#", level))
}

// evidence gives a report the least build lists that it can have come from.
func evidence(r *report.Report) Evidence {
	e := Evidence{Report: r}
	for _, d := range r.Modules {
		from, to := &moddiff.BuildList{}, &moddiff.BuildList{}
		for _, row := range append(d.Rows(), newRow("example.com/steady", "v1.0.0", "v1.0.0")) {
			if row.From.Version != "" {
				from.Modules = append(from.Modules, moddiff.Module{Path: row.Path, Version: row.From.Version})
			}
			if row.To.Version != "" {
				to.Modules = append(to.Modules, moddiff.Module{Path: row.Path, Version: row.To.Version})
			}
		}
		e.Lists = append(e.Lists, Lists{from, to})
	}
	return e
}

func update(data string, at Range, r *report.Report, opts report.Options) (string, error) {
	notes, err := Find("CHANGELOG.md", []byte(data), at)
	if err != nil {
		return "", err
	}
	updated, err := notes.Update(evidence(r), Options{Options: opts, KeepLinkStyle: opts.Links == report.LinkNone, KeepFolds: true})
	return string(updated), err
}

// savedAs lists the ways in which editors store one text.
func savedAs() map[string]func(string) string {
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	return map[string]func(string) string{
		"LF":       func(s string) string { return s },
		"CRLF":     crlf,
		"CR":       func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"BOM":      func(s string) string { return "\ufeff" + s },
		"UTF-16LE": func(s string) string { return string(encodeLike([]byte(markUTF16LE), []byte(crlf(s)))) },
		"UTF-16BE": func(s string) string { return string(encodeLike([]byte(markUTF16BE), []byte(s))) },
	}
}

// TestUpdate runs testdata/*.txtar. A case is the file "NAME [OPTION...]", and
// then either "want" or "error".
func TestUpdate(t *testing.T) {
	names, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatal(names, err)
	}
	expand := strings.NewReplacer("@2", sampleLists(2), "@3", sampleLists(3), "@4", sampleLists(4), "@6", sampleLists(6), "␠", " ").Replace
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for i := 0; i < len(archive.Files); i += 2 {
			in, want := archive.Files[i], archive.Files[i+1]
			words := strings.Fields(in.Name)
			t.Run(words[0], func(t *testing.T) {
				at, r, opts := caseOptions(t, words[1:])
				for how, save := range savedAs() {
					if len(in.Data) == 0 && how != "LF" {
						continue
					}
					got, err := update(save(expand(string(in.Data))), at, r, opts)
					if want.Name == "error" {
						got = fmt.Sprintln(err)
						save = strings.Clone
					} else if err != nil {
						t.Fatalf("%s: %v", how, err)
					} else if again, err := update(got, at, r, opts); again != got {
						t.Fatalf("%s: a second run (%v) changed:\n%s", how, err, cmp.Diff(got, again))
					}
					if diff := cmp.Diff(save(expand(string(want.Data))), got); diff != "" {
						t.Fatalf("%s: -want +got:\n%s", how, diff)
					}
				}
			})
		}
	}
}

func caseOptions(t *testing.T, words []string) (Range, *report.Report, report.Options) {
	at, r, opts := Range{Release: "v1.2.3", Previous: "v1.2.2"}, sample(), report.Options{}
	for _, word := range words {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "release":
			at.Release = value
		case "level":
			opts.HeaderLevel = int(value[0] - '0')
		case "link":
			opts.Links = report.LinkStyle(value)
		case "no-removed":
			opts.Omit = []report.List{report.Removed}
		case "changed-only":
			opts.Omit, r.Modules[0].Added = []report.List{report.Added, report.Removed}, nil
		case "explain":
			r.Explained = true
		case "imports":
			r.Imports = true
		case "fold":
			opts.Fold = true
		case "go":
			opts.Go = true
		case "vulns":
			r.VulnsChecked = true
		case "incomplete":
			r.Modules[0].Missing = []*moddiff.MissingError{{Err: os.ErrNotExist}}
			r.Modules[0].Missing[0].Module.Path, r.Modules[0].Missing[0].Module.Version = "example.com/gone", "v1.0.0"
		case "two":
			r.Modules = append(r.Modules, &moddiff.Drift{Path: "example.com/app/api"})
			opts.Omit = []report.List{report.Changed, report.Removed}
			r.Modules[0].Changed = nil
		default:
			t.Fatalf("unknown option %q", word)
		}
	}
	return at, r, opts
}

func TestReleaseHeading(t *testing.T) {
	for heading, want := range map[string]bool{
		"v1.2.3": true, "1.2.3": true, "V1.2.3": true, "[1.2.3] - 2024-01-02": true, "1.2.3 / 2024-01-02": true,
		"Release notes for v1.2.3.": true, "**v1.2.3**": true, "_v1.2.3_": true, "`v1.2.3`": true, "v1.2.3:": true,
		"app@v1.2.3": true, "my-app-v1.2.3": true, "k8s-app-v1.2.3": true, "v1.2.3 (changes since v1.2.2)": true, "v1.2.3+build": true,
		"v1.2.3\u00a0(final)": true, "版本v1.2.3": true, `v1\.2\.3`: true, `<a name="x"></a> v1.2.3`: true,
		"[1.2.3](https://example.com/compare/v1.2.2...v1.2.3) (2024-01-02)": true,

		"v1.2.30": false, "v11.2.3": false, "v1.2.3-rc.1": false, "v1.2.3.4": false, "v0.1.2.3": false, "go1.2.3": false,
		"v1.2.3rc1": false, "v1.2.4-1.2.3": false, "Changes since v1.2.3": false, "Changes Since release v1.2.3": false,
		"v1.2.4 (since v1.2.3)": false, "api/v1.2.3": false, `<a name="v1.2.3"></a> v1.2.4`: false,
		"[1.2.4](https://example.com/compare/v1.2.3...v1.2.4)": false, "[1.2.4][v1.2.3]": false,
	} {
		_, err := Find("f", []byte("## "+heading+"\n## v0.1.0\n"), Range{Release: "v1.2.3"})
		if got := err == nil; got != want {
			t.Errorf("%q is the heading of v1.2.3: got %v, want %v", heading, got, want)
		}
	}
}

func TestParseRow(t *testing.T) {
	const want = "example.com/a_b v1.0.0-rc.1 v2.0.0+incompatible"
	for _, spelling := range []string{
		"- P: F → T", "* P: F -> T  ", "+ P: F => T", "1. P: F-->T", "12) P: F→T", "•\tP : F ⇒ T", "P: F → T", "- P: F to T",
		"- P: F...T", "- P: F &rarr; T", "-\u00a0P:\u00a0F ➡️ T", "- P: F → T.", "- `P`: `F` → `T`", "- **P**: F → **T**", "- **P:** _F_ → _T_",
		"- P: [F → T](https://example.com/compare/a...b)", "- P: [F](u) → [T](u)", "- [P](u): F → T", "- P: [F → T][ref]", "- P: F → T (#12)", "- P F → T", "- P from F to T",
		"- P: F ==> T", "- P: F ➜ T", "- P: F ⮕ T", "- P: F ↦ T", "- P: F &#x2192; T", "- P: F -&gt; T", "- P: F » T", "- P: F ΓåÆ T", "- P: F ??? T",
		`- example.com/a\_b: F -\> T`,
	} {
		line := strings.NewReplacer("P", "example.com/a_b", "F", "v1.0.0-rc.1", "T", "v2.0.0+incompatible").Replace(spelling)
		if r, ok := parseRow(line); !ok || r.path+" "+strings.Join(r.versions, " ") != want {
			t.Errorf("parseRow(%q) = %+v, %v", line, r, ok)
		}
	}
	for _, line := range []string{
		"", "-", "- Bump example.com/a: v1.0.0", "- example.com/a: pinned for now", "- example.com/a: v1.0.0 needs a newer Go",
		"- example.com/a: 2 bugs fixed", "- example.com/a: sync → async", "- example.com/a: upgraded to v1.1.0", "example.com/a: v1.0.0 (see below)", "- https://example.com/v1.0.0",
	} {
		if r, ok := parseRow(line); ok {
			t.Errorf("parseRow(%q) = %+v, want no row", line, r)
		}
	}
}

func TestCheck(t *testing.T) {
	truth := "## Dependencies\n\n" + sampleLists(3) + "\n"
	for _, c := range []struct{ old, new, want string }{
		{"", "", ""},
		{"0123456", pseudo, ""},
		{"0123456", "0123456789ab", ""},
		{"0123456", "0123456789abcdef0123456789abcdef01234567", ""},
		{"0123456", "012345", "wrong github.com/a/new f:4 {Added 012345} {Added 0123456}"},
		{"0123456", "0123456f", "wrong github.com/a/new f:4 {Added 0123456f} {Added 0123456}"},
		{"0123456", "v0.0.0-20230102030405-0123456789ab", "wrong github.com/a/new f:4 {Added v0.0.0-20230102030405-0123456789ab} {Added " + pseudo + "}"},
		{"v0.1.0 → v0.2.0", "v0.2.0 → v0.1.0", "wrong k8s.io/api f:8 {Changed v0.2.0 → v0.1.0} {Changed v0.1.0 → v0.2.0}"},
		{"v0.1.0 → v0.2.0", "v0.2.0", "wrong k8s.io/api f:8 {Changed v0.2.0} {Changed v0.1.0 → v0.2.0}"},
		{"### Added", "### Removed", "wrong github.com/a/new f:4 {Removed 0123456} {Added 0123456}"},
		{"- k8s.io/api: v0.1.0 → v0.2.0", "```\n- k8s.io/api: v0.1.0 → v0.2.0\n```", "missing k8s.io/api f:1 { } {Changed v0.1.0 → v0.2.0}"},
		{"- k8s.io/api: v0.1.0 → v0.2.0", "<!--\n- k8s.io/api: v0.1.0 → v0.2.0\n-->", "missing k8s.io/api f:1 { } {Changed v0.1.0 → v0.2.0}"},
		{"_Nothing has changed._", "- example.com/old: v1.0.0", "extra example.com/old f:11 {Removed v1.0.0} { }"},
		{"0123456", "0123456\n- github.com/a/new: 0123456", "extra github.com/a/new f:5 {Added 0123456} { }"},
		{"v0.2.0", "v0.2.0 for the new API", ""},
		{"v0.2.0", "v0.2.0\n- example.com/old: v1.0.0 → v1.1.0 fixes a leak", "extra example.com/old f:9 {Changed v1.0.0 → v1.1.0} { }"},
		{"### Removed\n_Nothing has changed._", "", ""},
		{"v0.1.0 → v0.2.0", "5 → v0.2.0", "wrong k8s.io/api f:8 {Changed 5 → v0.2.0} {Changed v0.1.0 → v0.2.0}"},
		{"v0.2.0", "v0.2.0\n- k8s.io/api: 5 → v0.2.0", "extra k8s.io/api f:9 {Changed 5 → v0.2.0} { }"},
		{"v0.2.0", "v0.2.0+incompatible", "wrong k8s.io/api f:8 {Changed v0.1.0 → v0.2.0+incompatible} {Changed v0.1.0 → v0.2.0}"},
		{"_Nothing has changed._", "- gotest.tools: v2.2.0", "extra gotest.tools f:11 {Removed v2.2.0} { }"},
		{": v0.1.0 → v0.2.0", "", "wrong k8s.io/api f:8 {Changed no version} {Changed v0.1.0 → v0.2.0}"},
		{"v0.2.0", "v0.2.0\n- Node.js: 18.1 → 20.2", ""},
		{"### Changed", "**Updated**\n- example.com/old: v1.0.0 → v1.1.0", "extra example.com/old f:7 {Changed v1.0.0 → v1.1.0} { }"},
		{"- k8s.io/api: v0.1.0 → v0.2.0", "- Kubernetes\n  - k8s.io/api: v0.1.0 → v0.2.0", ""},
		{"## Dependencies", "## Other", "no section"},
	} {
		notes, err := Find("f", []byte(strings.Replace(truth, c.old, c.new, 1)), Range{})
		if err != nil {
			t.Fatal(err)
		}
		verdicts, err := notes.Check(evidence(sample()), nil, false)
		if err != nil {
			t.Fatal(err)
		}
		v, got := verdicts[0], ""
		if v.Line == 0 {
			got = "no section"
		}
		for kind, all := range map[string][]Difference{"missing": v.Missing, "extra": v.Extra, "wrong": v.Wrong} {
			for _, d := range all {
				got += fmt.Sprint(kind, " ", d.Path, " f:", d.Line, " ", d.Written, " ", d.Due)
			}
		}
		if got != c.want || True(verdicts) != (c.want == "") {
			t.Errorf("with %q for %q:\n got %q, true: %v\nwant %q", c.new, c.old, got, True(verdicts), c.want)
		}
	}
}

func TestTwoRowsOfOnePath(t *testing.T) {
	r := &report.Report{Modules: []*moddiff.Drift{{Added: []*moddiff.Row{newRow("example.com/fork", "", "v1.0.0"), newRow("example.com/fork", "", "v1.1.0")}}}}
	notes, err := Find("f", []byte("# Dependencies\n## Added\n- example.com/fork: v1.1.0\n"), Range{})
	if err != nil {
		t.Fatal(err)
	}
	verdicts, err := notes.Check(evidence(r), nil, false)
	want := []Verdict{{Line: 1, Rows: 2, Written: 1, FitsFrom: true, FitsTo: true, Missing: []Difference{{Path: "example.com/fork", Line: 1, Due: Entry{"Added", "v1.0.0"}}}}}
	if diff := cmp.Diff(want, verdicts); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestIncompatibleMayBeLeftOut(t *testing.T) {
	for written, want := range map[string]bool{"v2.4.0": true, "v2.4.0+incompatible": true, "v2.4.1": false, "2.4.0": false} {
		if got := spells(written, "v2.4.0+incompatible"); got != want {
			t.Errorf("spells(%q) = %v, want %v", written, got, want)
		}
	}
}

func TestNoFinalNewline(t *testing.T) {
	got, err := update("text", Range{}, sample(), report.Options{})
	if want := "text\n\n## Dependencies\n\n" + sampleLists(3) + "\n"; err != nil || got != want {
		t.Fatal(err, cmp.Diff(want, got))
	}
	current := strings.TrimSuffix(got, "\n")
	if got, err := update(current, Range{}, sample(), report.Options{}); err != nil || got != current {
		t.Error(err, cmp.Diff(current, got))
	}
}

// The parser gets a long file in excerpts, whose ends must fall anywhere without effect.
func TestLongFile(t *testing.T) {
	const unit = "# v1.0.0\n\n```\n# a\n\n# b\n```\n\nTitle\nof\nthree\n---\n- a\n- b\n- c\n  # d\n\n\n\n<!--\n# e\n-->\n"
	d, err := parse("f", []byte("```\n"+strings.Repeat("# code\n", 5000)+"```\n"+strings.Repeat(unit, 2000)))
	if err != nil || len(d.headings) != 4000 {
		t.Fatal(err, len(d.headings))
	}
	for i, got := range d.headings {
		at := 5002 + i/2*strings.Count(unit, "\n")
		want := heading{lineRange{at, at + 1}, 1, ""}
		if i%2 == 1 {
			want = heading{lineRange{at + 8, at + 12}, 2, ""}
		}
		if got.lineRange != want.lineRange || got.level != want.level {
			t.Fatalf("heading %d is %v, want %v", i, got, want)
		}
	}
}

func TestNotText(t *testing.T) {
	for data, want := range map[string]string{"\x89PNG\x00": "NUL", "\xff\xfea": "UTF-16", "\xff\xfe\x00\xd8": "UTF-16"} {
		if _, err := Find("f", []byte(data), Range{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Find(%q): %v, want an error with %q", data, err, want)
		}
	}
}

func BenchmarkUpdate(b *testing.B) {
	var releases strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&releases, "# v1.2.%d\n\n%s\n## Dependencies\n\n%s\n\n", i, strings.Repeat("- A change ([#1](https://example.com/1))\n", 10), sampleLists(3))
	}
	for name, data := range map[string]string{
		"releases": releases.String(),
		"quotes":   strings.Repeat("> ", 500_000) + "a\n",
		"lists":    strings.Repeat("- ", 500_000) + "a\n",
		"brackets": "# " + strings.Repeat("](<", 300_000) + "\n",
		"nested":   "# v1.2.3\n- a\n" + strings.Repeat("  - b\n    - c\n", 150_000),
		"labels":   "# v1.2.3\n## Dependencies\n" + strings.Repeat("**Changed**\n\n<details><summary>a</summary>\n\n", 20_000),
		"titles":   "# v1.2.3\n" + strings.Repeat("## Dependency updates\n- example.com/a: v1.0.0\n", 20_000),
		"links":    strings.Repeat("[a]: b\n", 150_000),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if _, err := update(data, Range{Release: "v1.2.3"}, sample(), report.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
