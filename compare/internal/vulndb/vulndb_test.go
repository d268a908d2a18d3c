package vulndb

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
	"github.com/moddiff/moddiff/internal/web"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/moddiff/modsource"
)

// block writes an "affected" object. Each range is like "introduced:0 fixed:1.2.0".
func block(path string, ranges ...string) string {
	for i, r := range ranges {
		events := strings.Fields(r)
		for j, e := range events {
			events[j] = `{"` + strings.Replace(e, ":", `":"`, 1) + `"}`
		}
		ranges[i] = `{"type":"SEMVER","events":[` + strings.Join(events, ",") + `]}`
	}
	return fmt.Sprintf(`{"package":{"ecosystem":"Go","name":%q},"ranges":[%s]}`, path, strings.Join(ranges, ","))
}

func record(id string, blocks ...string) string {
	return fmt.Sprintf(`{"id":%q,"summary":"Bad","aliases":["CVE-1"],"affected":[%s]}`, id, strings.Join(blocks, ","))
}

func TestAffects(t *testing.T) {
	const early = "v0.0.0-20200101000000-abcdefabcdef"
	for name, tt := range map[string]struct{ blocks, in, out string }{
		"from the start": {block("m", "introduced:0 fixed:1.2.0"), early + " v1.2.0-rc.1 v1.1.1-0.20240101000000-abcdefabcdef", "v1.2.0 v2.0.0+incompatible"},
		"pseudo fix":     {block("m", "introduced:0 fixed:0.0.0-20210101000000-abcdefabcdef"), early, "v0.0.0-20220101000000-abcdefabcdef v0.1.0"},
		"unsorted":       {block("m", "fixed:1.4.0 introduced:2.0.0 fixed:1.1.0 introduced:1.3.0 introduced:1.0.0"), "v1.0.0 v1.3.9 v3.0.0", "v0.9.0 v1.1.0 v1.4.0"},
		"touching":       {block("m", "introduced:1.1.0 introduced:1.0.0 fixed:1.1.0 fixed:1.2.0"), "v1.0.0 v1.1.0", "v1.2.0"},
		"two ranges":     {block("m", "introduced:0 fixed:1.0.0", "introduced:1.5.0"), "v0.1.0 v1.5.0", "v1.0.0"},
		"three blocks":   {block("m", "introduced:0 fixed:1.0.0") + "," + block("other", "introduced:0") + "," + block("m", "introduced:1.5.0"), "v0.1.0 v1.5.0", "v1.0.0"},
		"last affected":  {block("m", "introduced:1.0.0 last_affected:1.0.0 introduced:2.0.0 last_affected:2.1.0"), "v1.0.0 v2.1.0+incompatible", "v1.0.1 v2.1.1"},
		"limits":         {block("m", "introduced:0 limit:1.0.0 limit:2.0.0"), "v1.5.0", "v2.0.0"},
		"no ranges":      {block("m"), "v1.0.0", ""},
		"versions":       {`{"package":{"name":"m"},"versions":["1.0.1"],"ranges":[{"type":"GIT","events":[{"introduced":"abc"}]}]}`, "v1.0.1", "v1.0.0"},
		"not Go":         {`{"package":{"ecosystem":"npm","name":"m"}}`, "", "v1.0.0"},
	} {
		e, err := decodeEntry([]byte(record("GO-1", tt.blocks)), "GO-1")
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for want, versions := range map[bool]string{true: tt.in, false: tt.out} {
			for v := range strings.FieldsSeq(versions) {
				if e.affects("m", v) != want {
					t.Errorf("%s: affects %s is %v", name, v, !want)
				}
			}
		}
	}
}

func TestGoRelease(t *testing.T) {
	for _, tt := range [][3]string{
		{"1.23", "", "v1.23.0"}, {"1.22.3", "default", "v1.22.3"}, {"1.21rc1", "", "v1.21.0-rc.1"},
		{"1.21", "go1.22.1-custom", "v1.22.1"}, {"1.23", "go1.24beta2", "v1.24.0-beta.2"},
		{"1.23.4", "go1.22.0", "v1.23.4"}, {"", "go1.21.1", "v1.21.1"}, {"", "", "v1.16.0"},
	} {
		release := GoOf(&moddiff.BuildList{Go: tt[0], Toolchain: tt[1]}, moddiff.GoRelease{})
		if got := goSemver(release.Version); got != tt[2] {
			t.Errorf("go %q, toolchain %q: %q, want %q", tt[0], tt[1], got, tt[2])
		}
	}
}

func database() map[string]string {
	return map[string]string{
		"index/modules.json": `[{"path":"a","vulns":[{"id":"GO-2"},{"id":"GO-1","fixed":"1.1.0"},{"id":"GO-3"}]},{"path":"b","vulns":[{"id":"GO-2"}]},
			{"path":"c","vulns":[{"id":"GO-5"}]},{"path":"c/v2","vulns":[{"id":"GO-5"}]},{"path":"d","vulns":[{"id":"GO-6"}]},
			{"path":"stdlib","vulns":[{"id":"GO-4"},{"id":"GO-6"}]},{"path":"toolchain","vulns":[{"id":"GO-4"}]},{"path":"unmoved","vulns":[{"id":"GO-9"}]}]`,
		"ID/GO-1.json": record("GO-1", block("a", "introduced:0 fixed:1.1.0 introduced:1.5.0")),
		"ID/GO-2.json": record("GO-2", block("a", "introduced:1.2.0"), block("b", "introduced:0")),
		"ID/GO-3.json": `{"withdrawn":"2024-01-01T00:00:00Z",` + record("GO-3", block("a", "introduced:0 fixed:1.1.0"))[1:],
		"ID/GO-4.json": record("GO-4", block("stdlib", "introduced:0 fixed:1.22.7"), block("toolchain", "introduced:1.23.0-0")),
		"ID/GO-5.json": record("GO-5", block("c", "introduced:0"), block("c/v2", "introduced:0 fixed:2.1.0")),
		"ID/GO-6.json": record("GO-6", block("d", "introduced:0 fixed:1.1.0"), block("stdlib", "introduced:0 fixed:1.21.1")),
	}
}

// list builds one side from items such as "a@v1.0.0", "a@v1.0.0=>fork@v0.1.0", "a@v1.0.0=>../a",
// "go@1.22" and "toolchain@go1.22.1". A module after "~" is not in go.mod, and one after "/" is
// indirect under the direct scope. "missing" makes the list incomplete.
func list(items string) *moddiff.BuildList {
	if items == "absent" {
		return nil
	}
	l := &moddiff.BuildList{Go: "1.22.7"}
	for item := range strings.FieldsSeq(items) {
		left, right, _ := strings.Cut(strings.TrimLeft(item, "~/"), "=>")
		var m moddiff.Module
		m.Path, m.Version, _ = strings.Cut(left, "@")
		m.Replace.Path, m.Replace.Version, _ = strings.Cut(right, "@")
		switch {
		case item == "missing":
			l.Missing = []*moddiff.MissingError{{}}
		case m.Path == "go":
			l.Go = m.Version
		case m.Path == "toolchain":
			l.Toolchain = m.Version
		case item[0] == '~':
			l.Modules = append(l.Modules, m)
		case item[0] == '/':
			l.Scope, l.Requires = moddiff.ScopeDirect, append(l.Requires, moddiff.Requirement{Path: m.Path, Version: m.Version})
		default:
			l.Modules, l.Requires = append(l.Modules, m), append(l.Requires, moddiff.Requirement{Path: m.Path, Version: m.Version})
		}
	}
	return l
}

func subject(l *moddiff.BuildList) Subject { return Subject{List: l, Go: GoOf(l, moddiff.GoRelease{})} }

func all(string) bool { return true }

const before, after = "a@v1.0.0 b@v1.0.0", "a@v1.2.0"

const bumped = "-GO-1:a +GO-2:a -GO-2:b(a)"

func open(t *testing.T, location string) *DB {
	t.Helper()
	db, err := Open(location, web.New(web.Options{Backoff: time.Millisecond}), false, 1)
	if err != nil {
		t.Fatal(err)
	}
	return db
}

// compare returns "-ID:module" for what is fixed, with "(still in)", "+ID:module" for
// what is introduced, with "<fixed in", and "?code" for each warning.
func compare(t *testing.T, db *DB, from, to string) string {
	d := moddiff.Compare(list(from), list(to))
	d.Warnings = nil
	if err := db.Compare(t.Context(), d, subject(list(from)), subject(list(to)), all); err != nil {
		return err.Error()
	}
	var words []string
	for _, v := range d.Vulns {
		word := map[bool]string{true: "-", false: "+"}[v.Fixed] + v.ID + ":" + v.Module
		if len(v.StillIn) > 0 {
			word += "(" + strings.Join(v.StillIn, ",") + ")"
		}
		words = append(words, strings.TrimSuffix(word+"<"+v.FixedIn, "<"))
	}
	for _, w := range d.Warnings {
		words = append(words, "?"+string(w.Code))
	}
	return strings.Join(words, " ")
}

func TestCompare(t *testing.T) {
	dir := t.TempDir()
	gittest.WriteFiles(t, dir, database())
	db := open(t, "file:///"+strings.TrimPrefix(filepath.ToSlash(dir), "/"))
	for name, tt := range map[string]struct{ from, to, want string }{
		"bump and removal":   {before, after, bumped},
		"affected again":     {"a@v1.4.0", "a@v1.5.0", "+GO-1:a"},
		"two rows of a path": {"a@v1.0.0", "a@v1.1.0 z@v1.0.0=>a@v1.0.1", ""},
		"down":               {"a@v1.1.0", "a@v1.0.0", "+GO-1:a<v1.1.0"},

		"by a directory":     {"a@v1.0.0", "a@v1.0.0=>../a", "?vuln-unknown"},
		"by a fork":          {"a@v1.0.0", "a@v1.1.0=>fork@v1.1.0", "?vuln-unknown"},
		"by a later version": {"a@v1.0.0", "a@v1.0.0=>a@v1.1.0", "-GO-1:a"},
		"by an affected one": {"c@v1.0.0", "c@v1.0.0=>c/v2@v2.0.0", ""},
		"a fork no more":     {"a@v1.0.0=>fork@v1.0.0", "a@v1.0.0", "?vuln-possible"},
		"an affected fork":   {"z@v1.0.0", "z@v1.0.0=>a@v1.0.0", "+GO-1:a<v1.1.0"},
		"back to upstream":   {"z@v1.0.0=>a@v1.0.0", "z@v1.0.0", "-GO-1:a"},

		"to an affected /v2": {"c@v1.0.0", "c/v2@v2.0.0", ""},
		"to a new name":      {"b@v1.0.0", "a@v1.2.0", ""},
		"to a fixed /v2":     {"c@v1.0.0", "c/v2@v2.1.0", "-GO-5:c"},
		"/v2 joins":          {"c@v1.0.0", "c@v1.0.0 c/v2@v2.0.0", "+GO-5:c/v2<v2.1.0"},
		"/v2 stays":          {"c@v1.0.0 c/v2@v2.0.0", "c/v2@v2.0.0", "-GO-5:c(c/v2)"},
		"stdlib stays":       {"d@v1.0.0 go@1.21.0", "d@v1.1.0 go@1.21.0", "-GO-6:d(stdlib)"},
		"a module stays":     {"d@v1.0.0 go@1.21.0", "d@v1.0.0 go@1.21.1", "-GO-6:stdlib(d)"},

		"indirect now":       {"a@v1.0.0", "/a@v1.0.0", ""},
		"direct now":         {"/a@v1.0.0", "a@v1.0.0", ""},
		"direct, and raised": {"/a@v1.0.0", "a@v1.1.0", "-GO-1:a"},

		"gone with a go.mod":   {"~a@v1.0.0", "missing", "?vuln-unknown"},
		"new with a go.mod":    {"missing", "a@v1.0.0", "?vuln-unknown"},
		"no longer raised":     {"~a@v1.1.0", "~a@v1.0.0 missing", "?vuln-unknown"},
		"listed on both sides": {"a@v1.0.0 missing", "a@v1.1.0 missing", "-GO-1:a"},

		"go line":                {"go@1.22.6", "go@1.23", "-GO-4:stdlib(toolchain) +GO-4:toolchain ?vuln-possible"},
		"first go line":          {"go@", "go@1.20", ""},
		"new module":             {"absent", "go@1.22.0", "+GO-4:stdlib<v1.22.7 ?vuln-possible"},
		"under a toolchain line": {"go@1.21 toolchain@go1.22.8", "toolchain@go1.22.8", ""},
	} {
		if got := compare(t, db, tt.from, tt.to); got != tt.want {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
	}
}

func TestServer(t *testing.T) {
	for _, compressed := range []bool{true, false} {
		files := fstest.MapFS{}
		for name, text := range database() {
			if !compressed {
				files[name] = &fstest.MapFile{Data: []byte(text)}
				continue
			}
			var b bytes.Buffer
			w := gzip.NewWriter(&b)
			_, _ = w.Write([]byte(text))
			w.Close()
			files[name+".gz"] = &fstest.MapFile{Data: b.Bytes()}
		}
		server := proxytest.New(t, files)
		server.SetDelay(5 * time.Millisecond)
		server.Fail("GO-1", 1, proxytest.LoginPage)
		db := open(t, server.URL+"/")
		for range 2 {
			if got := compare(t, db, before, after); got != bumped {
				t.Errorf("compressed %v: %s", compressed, got)
			}
		}
		if server.Count("ID/") != 3+1 || server.Count("modules.json.gz") != 1 || server.Peak() != 1 {
			t.Errorf("requests, up to %d at once: %q", server.Peak(), server.Requests())
		}
		server.Fail("GO-2", proxytest.Always, proxytest.Status(500))
		got := compare(t, open(t, strings.Replace(server.URL, "://", "://me:secret@", 1)), before, after)
		if !strings.Contains(got, "500 Internal Server Error") || strings.Contains(got, "secret") {
			t.Error(got)
		}
		if _, err := Open(server.URL, nil, true, 0); !errors.Is(err, ErrOffline) {
			t.Errorf("offline: %v", err)
		}
	}
}

func TestUnreadableIsAnError(t *testing.T) {
	for name, texts := range map[string][]string{
		"index/modules.json": {"", "[]", "null", "{}", "[{}]", "<html>", `[{"path":"a"`, `[{"path":"a","vulns":[{"id":"../x"}]}]`, "\x1f\x8b"},
		"ID/GO-1.json":       {"", "{}", `{"id":"GO-1"}`, record("GO-2", block("a")), record("GO-1", block("a", "introduced:soon"))},
	} {
		for _, text := range texts {
			dir, files := t.TempDir(), database()
			files[name] = text
			gittest.WriteFiles(t, dir, files)
			if got := compare(t, open(t, dir), before, after); !strings.Contains(got, "cannot read") || !strings.Contains(got, name) {
				t.Errorf("%s is %q: %s", name, text, got)
			}
		}
	}
	if got := compare(t, open(t, t.TempDir()), "", ""); !strings.Contains(got, "index/modules.json") {
		t.Errorf("an empty directory, and no rows: %q", got)
	}
}

func TestLimits(t *testing.T) {
	for _, c := range []struct{ name, content string }{
		{"index/modules.json", "[" + strings.Repeat("{},", indexLimit.values+1) + "{}]"},
		{"index/modules.json", strings.Repeat(" ", indexLimit.mebibytes<<20) + "[]"},
		{"ID/GO-1.json", `{"id":"GO-1","affected":[` + strings.Repeat("{},", entryLimit.values) + "{}]}"},
	} {
		var b bytes.Buffer
		w := gzip.NewWriter(&b)
		_, _ = w.Write([]byte(c.content))
		w.Close()
		dir, files := t.TempDir(), database()
		files[c.name] = b.String()
		gittest.WriteFiles(t, dir, files)
		if got := compare(t, open(t, dir), before, after); !strings.Contains(got, c.name+": it is over the limit") {
			t.Errorf("%s: %s", c.name, got)
		}
	}
}

func TestCorpus(t *testing.T) {
	corpus := gittest.Corpus(t)
	db := open(t, filepath.Join(corpus, "vulndb"))
	source := modsource.New(modsource.Config{Environ: []string{"GOPROXY=file://" + filepath.ToSlash(corpus) + "/modproxy"}})
	defer source.Close()
	resolver := moddiff.NewResolver(source)
	cases, _ := filepath.Glob(filepath.Join(corpus, "corpus", "*", "vulns.tsv"))
	if len(cases) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range cases {
		dir := filepath.Dir(file)
		about, _ := os.ReadFile(filepath.Join(dir, "case.txt"))
		_, moduleDir, _ := strings.Cut(string(about), "module-dir: ")
		var lists [2]*moddiff.BuildList
		for i, side := range []string{"from", "to"} {
			var err error
			lists[i], err = resolver.Resolve(t.Context(), &moddiff.Tree{FS: os.DirFS(filepath.Join(dir, side))}, strings.Fields(moduleDir)[0], moddiff.Options{})
			if err != nil {
				t.Fatal(err)
			}
		}
		d := moddiff.Compare(lists[0], lists[1])
		err := db.Compare(t.Context(), d, subject(lists[0]), subject(lists[1]), all)
		var got []string
		for _, v := range d.Vulns {
			if v.Module != "stdlib" && v.Module != "toolchain" {
				got = append(got, map[bool]string{true: "fixed", false: "introduced"}[v.Fixed]+"\t"+v.Module+"\t"+v.ID+"\n")
			}
		}
		tsv, _ := os.ReadFile(file)
		slices.Sort(got)
		if want := slices.Sorted(strings.Lines(string(tsv))); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %v\n%s", filepath.Base(dir), err, cmp.Diff(want, got))
		}
	}
}
