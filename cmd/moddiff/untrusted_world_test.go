package main

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/cli"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

// A world is everything that a run reads. As newWorld makes it, all of it is valid.
type world struct {
	repo      map[string]string // the files of v1.0.1
	links     map[string]string // its symbolic links
	subject   string
	lib       proxytest.Files   // the zip of example.com/lib v1.1.0
	vuln      map[string]string // the fields of its one vulnerability
	goVersion string
	buildInfo string
	reply     http.HandlerFunc // of the forge and the git server, and if isProxy of the proxy
	isProxy   bool
}

const worldGoMod = "module example.com/app\ngo 1.21\n"

func newWorld() *world {
	return &world{
		repo: map[string]string{
			"go.mod":       worldGoMod + "require example.com/lib v1.1.0\n",
			"go.work":      "go 1.21\nuse .\n",
			"main.go":      "package main\nimport _ \"example.com/lib\"\n",
			"CHANGELOG.md": "# v1.0.1\n\n## Dependencies\n\n### Added\n- example.com/a: v1.0.0\n\n# v1.0.0\n",
		},
		subject:   "Update",
		lib:       proxytest.Files{"go.mod": "module example.com/lib\ngo 1.21\n", "lib.go": "package lib\nimport _ \"os/exec\"\n"},
		vuln:      map[string]string{"id": "GO-1", "summary": "Bad", "alias": "CVE-1", "url": "https://example.com/1", "fixed": "1.2.0", "package": "example.com/lib"},
		goVersion: "go1.21.0",
		buildInfo: "path\texample.com/app\nmod\texample.com/app\t(devel)\t\ndep\texample.com/lib\tv1.1.0\th1:x\n",
		reply:     http.NotFound,
	}
}

// A place is where untrusted text can stand. A fatal one makes the input invalid.
type place struct {
	name  string
	fatal bool
	put   func(w *world, s string)
}

// add appends to a file the format's text, in which %q and %s both stand for the untrusted text.
func add(files func(*world) map[string]string, name, format string) func(*world, string) {
	return func(w *world, s string) {
		quoted := strconv.Quote(s)
		fill := strings.NewReplacer("%q", quoted[1:len(quoted)-1], "%s", s, "%w", strings.Join(strings.Fields(s), ""))
		files(w)[fill.Replace(name)] += fill.Replace(format)
	}
}

func inRepo(w *world) map[string]string { return w.repo }
func inLib(w *world) map[string]string  { return w.lib }

func both(puts ...func(*world, string)) func(*world, string) {
	return func(w *world, s string) {
		for _, put := range puts {
			put(w, s)
		}
	}
}

func inVuln(fields ...string) func(*world, string) {
	return func(w *world, s string) {
		for _, field := range fields {
			w.vuln[field] += s
		}
	}
}

// inProgram replaces text in the build information, whose format has no room for a line feed or a tab.
func inProgram(old, format string) func(*world, string) {
	return func(w *world, s string) {
		fill := strings.NewReplacer("%q", strconv.Quote(s), "%s", strings.NewReplacer("\n", "\r", "\t", " ").Replace(s))
		w.buildInfo = strings.Replace(w.buildInfo, old, fill.Replace(format), 1)
	}
}

func replying(status int, contentType string, isProxy bool, body func(s string) string) func(*world, string) {
	return func(w *world, s string) {
		w.isProxy, w.reply = isProxy, func(rw http.ResponseWriter, _ *http.Request) {
			rw.Header().Set("Content-Type", contentType)
			rw.WriteHeader(status)
			fmt.Fprint(rw, body(s))
		}
	}
}

func jsonString(s string) string {
	data, _ := json.Marshal(s)
	return string(data)
}

const (
	replacedByDir = "require example.com/dir v1.0.0\nreplace example.com/dir => \"./%q\"\n"
	importsDir    = "package main\nimport _ \"example.com/dir\"\n"
)

var untrustedPlaces = []place{
	{"replacement", false, both(add(inRepo, "go.mod", replacedByDir), add(inRepo, "%s/go.mod", "module example.com/dir\ngo 1.21\nrequire example.com/other v1.0.0\n"),
		add(inRepo, "%s/a.go", "package dir\nimport _ \"example.com/lib\"\n"), add(inRepo, "b.go", importsDir))},
	{"absent replacement", false, both(add(inRepo, "go.mod", replacedByDir), add(inRepo, "b.go", importsDir))},
	{"replacement outside", false, add(inRepo, "go.mod", strings.Replace(replacedByDir, "./", "../", 1))},
	{"module's directory", false, both(add(inRepo, "%s/go.mod", "module example.com/sub\ngo 1.22\nrequire example.com/lib v1.0.0\nreplace example.com/x => ../../x\n"),
		add(inRepo, "go.work", "use \"./%q\"\n"))},
	{"dependency's new origin", false, both(
		add(inRepo, "go.mod", "replace example.com/lib => \"./%q\"\n"),
		add(inRepo, "%s/go.mod", "module example.com/lib\ngo 1.21\n"),
		add(inRepo, "%s/lib.go", "package lib\nimport _ \"net\"\n"))},
	{"workspace's directory", false, both(
		add(inRepo, "%s/go.work", "go 1.21\nuse .\nreplace example.com/lib => example.com/lib v1.0.0\n"),
		add(inRepo, "%s/go.mod", "module example.com/sub\ngo 1.21\nrequire example.com/lib v1.1.0\n"))},
	{"directory of a broken module", true, add(inRepo, "%s/go.mod", "nonsense\n")},
	{"link that leaves", true, func(w *world, s string) { w.links = map[string]string{s + "/go.mod": "../../go.mod"} }},
	{"link in a loop", true, func(w *world, s string) { w.links = map[string]string{s + "/go.mod": "go.mod", s + ".go": s + ".go"} }},
	{"version", true, add(inRepo, "go.mod", "require example.com/a \"%q\"\n")},
	{"required path", true, add(inRepo, "go.mod", "require \"%q\" v1.0.0\n")},
	{"excluded version", true, add(inRepo, "go.mod", "exclude \"%q\" \"%q\"\n")},
	{"conflicting replacements", true, add(inRepo, "go.mod", "replace example.com/a => \"./%q\"\nreplace example.com/a => ./b\n")},
	{"directive", true, add(inRepo, "go.mod", "\"%q\" x\n")},
	{"tool", false, add(inRepo, "go.mod", "tool \"%q\"\n")},
	{"toolchain", false, func(w *world, _ string) { w.repo["go.mod"] += "toolchain go1.22.0-##::" + mark + "\n" }},
	{"use line", true, add(inRepo, "go.work", "use \"./%q\"\n")},
	{"hash", true, add(inRepo, "go.sum", "example.com/lib v1.1.0/go.mod h1:%w\n")},
	{"hash of a zip", true, add(inRepo, "go.sum", "example.com/lib v1.1.0 h1:%w\n")},
	{"commit", false, func(w *world, s string) { w.subject = strings.ReplaceAll(s, "\n", "\r") + " (#1)" }},
	{"config key", true, add(inRepo, ".moddiff.yaml", "version: 1\n\"%q\": 1\n")},
	{"config value", true, add(inRepo, ".moddiff.yaml", "version: 1\nrules: {minor: \"%q\"}\n")},
	{"config pattern", true, add(inRepo, ".moddiff.yaml", "version: 1\nallow: [{rule: \"%q\", module: \"[%q\", reason: x}]\n")},
	{"config reason", false, add(inRepo, ".moddiff.yaml", "version: 1\nallow: [{rule: minor, module: '*', reason: \"%q\"}]\n")},
	{"changelog", false, func(w *world, s string) {
		w.repo["CHANGELOG.md"] = strings.Replace(w.repo["CHANGELOG.md"], "v1.0.0\n", "v1.0.0 "+s+"\n- "+s+": v1.0.0\n"+s+"\n", 1)
	}},
	{"changelog heading", true, func(w *world, s string) {
		w.repo["CHANGELOG.md"] = "# v2.0.0 " + strings.ReplaceAll(s, "\n", "&#10;") + "\n"
	}},
	{"program's directory", false, add(inRepo, "%s/main.go", "package main\nimport _ \"example.com/lib\"\n")},
	{"Go file's name", true, add(inRepo, "%s.go", "package main\nimport (\n")},
	{"Go file's text", true, add(inRepo, "b.go", "package main\nimport x `%s` `%s`\n")},
	{"vendored file", false, both(add(inRepo, "vendor/modules.txt", "# example.com/lib v1.1.0\n## explicit; go 1.21\nexample.com/lib\n"),
		add(inRepo, "vendor/example.com/lib/lib.go", "package lib\n"), add(inRepo, "vendor/example.com/lib/%s.go", "package lib\n"))},
	{"modules.txt", false, add(inRepo, "vendor/modules.txt", "# example.com/lib v1.1.0\n## explicit; go 1.21\nexample.com/lib\n%w\n# %w v1.0.0 => %w\n## explicit\nexample.com/x\n")},

	{"dependency's version", true, add(inLib, "go.mod", "require example.com/a \"%q\"\n")},
	{"dependency's requirement", true, add(inLib, "go.mod", "require \"%q\" v1.0.0\n")},
	{"loaded requirement", true, func(w *world, s string) {
		w.lib["go.mod"] = "module example.com/lib\nrequire " + strconv.Quote(s) + " v1.0.0\n"
	}},
	{"declared path", true, func(w *world, s string) { w.lib["go.mod"] = "module " + strconv.Quote(s) + "\n" }},
	{"deprecation and retraction", false, func(w *world, s string) {
		s = strings.ReplaceAll(s, "\n", "\n// ")
		w.lib["go.mod"] = "// Deprecated: " + s + "\n" + w.lib["go.mod"] + "// " + s + "\nretract v1.1.0\n"
	}},
	{"name in a zip", true, add(inLib, "%s.go", "package lib\n")},
	{"code in a zip", false, both(add(inLib, "lib.go", "/*\n%s\n*/\n//go:linkname a %w\n//go:embed \"%q\"\n"), add(inLib, "LICENSE", "%s\n"),
		add(inLib, "c.go", "package lib\n/*\n#cgo LDFLAGS: %s\n*/\nimport \"C\"\n"))},
	{"broken code in a zip", true, add(inLib, "b.go", "package lib\nimport x `%s` `%s`\n")},

	{"vulnerability", false, inVuln("summary", "alias", "url", "package")},
	{"vulnerability's ID", true, inVuln("id")},
	{"vulnerability's fix", true, inVuln("fixed")},

	{"program's module", true, inProgram("mod\texample.com/app", "mod\t%s")},
	{"program's member", true, inProgram("dep\t", "dep\t%s\t(devel)\t\ndep\t")},
	{"program's dependency", true, inProgram("v1.1.0", "%s")},
	{"program's replacement", false, inProgram("\th1:x\n", "\n=>\t./%s\t(devel)\t\n")},
	{"program's settings", false, both(inProgram("path\texample.com/app", "path\t%s"), inProgram("(devel)\t", "%s\th1:%s"),
		inProgram("h1:x\n", "h1:x\nbuild\tGOOS=%q\nbuild\tGOARCH=%q\nbuild\t-tags=%q\nbuild\tvcs.revision=%q\n"), func(w *world, s string) { w.goVersion += "-" + s })},

	{"proxy's refusal", false, replying(http.StatusForbidden, "text/plain; charset=utf-8", true, func(s string) string { return s })},
	{"forge's refusal", true, replying(http.StatusUnprocessableEntity, "application/json", false, func(s string) string { return `{"message":` + jsonString(s) + `}` })},
	{"forge's pull request", true, replying(http.StatusOK, "application/json", false, func(s string) string {
		return strings.ReplaceAll(`{"state":"open","head":{"sha":S,"ref":S},"base":{"sha":S,"ref":S},"sha":S,"target_branch":S,"html_url":S,"web_url":S,"login":S,"username":S}`, "S", jsonString(s))
	})},
	{"git server's error", true, replying(http.StatusOK, "application/x-git-upload-pack-advertisement", false, func(s string) string { return fmt.Sprintf("%04xERR %s", len(s)+8, s) })},
}

// start writes the world to disk and serves it. It returns a process that runs in the repository, and the server's URL.
func (w *world) start(t *testing.T) (cli.Process, string) {
	if runtime.GOOS == "windows" {
		t.Skip("a file's name cannot hold such text")
	}
	dir := t.TempDir()
	proxy := fstest.MapFS{"example.com/lib/@v/list": {Data: []byte("v1.0.0\nv1.1.0\n")}}
	old := proxytest.NewRelease("example.com/lib@v1.0.0", proxytest.Files{"go.mod": "module example.com/lib\ngo 1.21\n", "lib.go": "package lib\n"})
	current := proxytest.NewRelease("example.com/lib@v1.1.0", w.lib)
	old.AddTo(proxy)
	current.AddTo(proxy)
	proxytest.NewRelease("example.com/other@v1.0.0", nil).AddTo(proxy)
	if err := os.CopyFS(filepath.Join(dir, "proxy"), proxy); err != nil {
		t.Fatal(err)
	}
	field := func(name string) string { return jsonString(w.vuln[name]) }
	gittest.WriteFiles(t, dir, map[string]string{
		"vulndb/index/modules.json": `[{"path":"example.com/lib","vulns":[{"id":` + field("id") + `}]}]`,
		"vulndb/index/vulns.json":   `[{"id":` + field("id") + `,"aliases":[` + field("alias") + `]}]`,
		"vulndb/ID/GO-1.json": fmt.Sprintf(`{"id":%s,"summary":%s,"aliases":[%s],"database_specific":{"url":%s},"affected":[{"package":{"name":"example.com/lib"},
			"ranges":[{"type":"SEMVER","events":[{"introduced":"1.1.0"},{"fixed":%s}]}],"ecosystem_specific":{"imports":[{"path":%s}]}}]}`,
			field("id"), field("summary"), field("alias"), field("url"), field("fixed"), field("package")),
		"program":  w.program(),
		"template": "{{range .warnings}}{{.message}}\n{{end}}",
	})

	repo := &gittest.Repo{TB: t, Dir: filepath.Join(dir, "app")}
	first := map[string]string{"go.mod": worldGoMod + "require example.com/lib v1.0.0\n", "go.sum": old.GoSum(), "main.go": newWorld().repo["main.go"]}
	if config, ok := w.repo[".moddiff.yaml"]; ok { // comment reads that of the base
		first[".moddiff.yaml"] = config
	}
	repo.Write(first)
	repo.Git("init", "-q", "-b", "main")
	repo.Commit("Start", nil, "v1.0.0")
	files := maps.Clone(w.repo)
	if files["go.sum"] == "" && current.Sum != "" { // a zip with a line break in a name has no hash
		files["go.sum"] = old.GoSum() + current.GoSum()
	}
	for name, target := range w.links {
		name = filepath.Join(repo.Dir, name)
		if os.MkdirAll(filepath.Dir(name), 0o777) != nil || os.Symlink(target, name) != nil {
			t.Fatalf("cannot make the link %q", name)
		}
	}
	repo.Commit(w.subject, files, "v1.0.1")

	server := httptest.NewServer(w.reply)
	t.Cleanup(server.Close)
	goproxy := (&url.URL{Scheme: "file", Path: filepath.Join(dir, "proxy")}).String()
	env := append(isolatedEnv(dir, goproxy), "GOVULNDB="+filepath.Join(dir, "vulndb"), "MODDIFF_TOKEN=token")
	if w.isProxy {
		env = append(env, "GOPROXY="+server.URL)
	}
	return cli.Process{Dir: repo.Dir, Environ: env, Stdin: strings.NewReader("")}, server.URL
}

// program returns the least of an ELF file in which debug/buildinfo finds the build information.
func (w *world) program() string {
	frame := strings.Repeat("0", 16)
	data := []byte("\xff Go buildinf:\x08\x02" + strings.Repeat("\x00", 16))
	for _, s := range []string{w.goVersion, frame + w.buildInfo + frame} {
		data = append(binary.AppendUvarint(data, uint64(len(s))), s...)
	}
	data = append(data, make([]byte, 16)...)
	var b bytes.Buffer
	_ = binary.Write(&b, binary.LittleEndian, struct {
		elf.Header64
		elf.Prog64
		_ [8]byte
	}{
		Header64: elf.Header64{Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Type: uint16(elf.ET_EXEC), Version: 1, Phoff: 64, Phentsize: 56, Phnum: 1},
		Prog64:   elf.Prog64{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_W), Off: 128, Vaddr: 4096, Filesz: uint64(len(data)), Memsz: uint64(len(data))},
	})
	return b.String() + string(data)
}
