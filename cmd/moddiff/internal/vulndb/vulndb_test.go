package vulndb

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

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
		{"1.23.4", "go1.22.0", "v1.23.4"}, {"", "go1.21.1", "v1.21.1"}, {"", "", ""},
	} {
		if got := goRelease(tt[0], tt[1]); got != tt[2] {
			t.Errorf("go %q, toolchain %q: %q, want %q", tt[0], tt[1], got, tt[2])
		}
	}
}

func database() map[string]string {
	return map[string]string{
		"index/modules.json": `[{"path":"a","vulns":[{"id":"GO-2"},{"id":"GO-1","fixed":"1.1.0"},{"id":"GO-3"}]},{"path":"b","vulns":[{"id":"GO-2"}]},
			{"path":"stdlib","vulns":[{"id":"GO-4"}]},{"path":"toolchain","vulns":[{"id":"GO-4"}]},{"path":"unmoved","vulns":[{"id":"GO-9"}]}]`,
		"ID/GO-1.json": record("GO-1", block("a", "introduced:0 fixed:1.1.0 introduced:1.5.0")),
		"ID/GO-2.json": record("GO-2", block("a", "introduced:1.2.0"), block("b", "introduced:0")),
		"ID/GO-3.json": `{"withdrawn":"2024-01-01T00:00:00Z",` + record("GO-3", block("a", "introduced:0 fixed:1.1.0"))[1:],
		"ID/GO-4.json": record("GO-4", block("stdlib", "introduced:0 fixed:1.22.7"), block("toolchain", "introduced:1.23.0-0")),
	}
}

func row(path, from, to string) *moddiff.Row {
	return &moddiff.Row{Path: path, From: moddiff.Side{Version: from}, To: moddiff.Side{Version: to}}
}

func bump() *moddiff.Drift {
	return &moddiff.Drift{Changed: []*moddiff.Row{row("a", "v1.0.0", "v1.2.0")}, Removed: []*moddiff.Row{row("b", "v1.0.0", "")}}
}

const bumped = "-GO-1:a +GO-2:a -GO-2:b"

func open(t *testing.T, location string) *DB {
	t.Helper()
	db, err := Open(location, web.New(web.Options{Backoff: time.Millisecond}), false, 1)
	if err != nil {
		t.Fatal(err)
	}
	return db
}

func compare(t *testing.T, db *DB, d *moddiff.Drift) string {
	vulns, err := db.Compare(t.Context(), d)
	if err != nil {
		return err.Error()
	}
	var words []string
	for _, v := range vulns {
		words = append(words, map[bool]string{true: "-", false: "+"}[v.Fixed]+v.ID+":"+v.Module)
	}
	return strings.Join(words, " ")
}

func TestCompare(t *testing.T) {
	dir := t.TempDir()
	gittest.WriteFiles(t, dir, database())
	db := open(t, "file:///"+strings.TrimPrefix(filepath.ToSlash(dir), "/"))
	goLine := func(from, to string) *moddiff.Drift {
		return moddiff.Compare(&moddiff.BuildList{Go: from}, &moddiff.BuildList{Go: to})
	}
	for name, tt := range map[string]struct {
		drift *moddiff.Drift
		want  string
	}{
		"bump and removal": {bump(), bumped},
		"affected again":   {&moddiff.Drift{Changed: []*moddiff.Row{row("a", "v1.4.0", "v1.5.0")}}, "+GO-1:a"},
		"two rows of a path": {&moddiff.Drift{
			Added: []*moddiff.Row{row("a", "", "v1.0.1")}, Changed: []*moddiff.Row{row("a", "v1.0.0", "v1.1.0")},
		}, ""},
		"go line":       {goLine("1.22.6", "1.23"), "-GO-4:stdlib +GO-4:toolchain"},
		"first go line": {goLine("", "1.21"), ""},
		"new module":    {moddiff.Compare(nil, &moddiff.BuildList{Go: "1.21"}), "+GO-4:stdlib"},
		"under a toolchain line": {&moddiff.Drift{
			Go: moddiff.Change{From: "1.21", To: "1.22.7"}, Toolchain: moddiff.Change{From: "go1.22.8", To: "go1.22.8"},
		}, ""},
	} {
		if got := compare(t, db, tt.drift); got != tt.want {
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
			if got := compare(t, db, bump()); got != bumped {
				t.Errorf("compressed %v: %s", compressed, got)
			}
		}
		if server.Count("ID/") != 3+1 || server.Count("modules.json.gz") != 1 || server.Peak() != 1 {
			t.Errorf("requests, up to %d at once: %q", server.Peak(), server.Requests())
		}
		server.Fail("GO-2", proxytest.Always, proxytest.Status(500))
		got := compare(t, open(t, strings.Replace(server.URL, "://", "://me:secret@", 1)), bump())
		if !strings.Contains(got, "500 Internal Server Error") || strings.Contains(got, "secret") {
			t.Error(got)
		}
		if _, err := Open(server.URL, nil, true, 0); err == nil || !strings.Contains(err.Error(), "--offline") {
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
			if got := compare(t, open(t, dir), bump()); !strings.Contains(got, "cannot read") || !strings.Contains(got, name) {
				t.Errorf("%s is %q: %s", name, text, got)
			}
		}
	}
	if got := compare(t, open(t, t.TempDir()), &moddiff.Drift{}); !strings.Contains(got, "index/modules.json") {
		t.Errorf("an empty directory, and no rows: %q", got)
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
		vulns, err := db.Compare(t.Context(), moddiff.Compare(lists[0], lists[1]))
		var got []string
		for _, v := range vulns {
			if v.Module != "stdlib" && v.Module != "toolchain" {
				got = append(got, map[bool]string{true: "fixed", false: "introduced"}[v.Fixed]+"\t"+v.Module+"\t"+v.ID+"\n")
			}
		}
		tsv, _ := os.ReadFile(file)
		slices.Sort(got)
		if want := slices.Sorted(strings.Lines(string(tsv))); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %v\n got %q\nwant %q", filepath.Base(dir), err, got, want)
		}
	}
}
