package main

import (
	"debug/macho"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

// A toolWorld is a tool at two versions, and a database with entries about it and its dependency.
type toolWorld struct {
	dir, database string
	env           []string
}

func newToolWorld(t *testing.T) toolWorld {
	modules := map[string]proxytest.Files{}
	for _, version := range []string{"v1.0.0", "v1.1.0"} {
		modules["example.com/lib@"+version] = proxytest.Files{"go.mod": "module example.com/lib\ngo 1.21\n", "lib.go": "package lib\n"}
		modules["example.com/tool@"+version] = proxytest.Files{
			"go.mod":  "module example.com/tool\ngo 1.21\nrequire example.com/lib " + version + "\n",
			"main.go": "package main\n\nimport _ \"example.com/lib\"\n\nfunc main() {}\n",
		}
	}
	const (
		fixed = `{"introduced":"0"},{"fixed":"1.1.0"}`
		open  = `{"introduced":"0"}`
	)
	database := map[string]string{"index/db.json": `{"modified":"2024-01-01T00:00:00Z"}`}
	ids := map[string][]string{}
	for i, e := range []struct{ module, events, limits string }{
		{"example.com/tool", fixed, ""},
		{"example.com/tool", open, `,"goos":["windows"]`},
		{"example.com/lib", fixed, ""},
		{"example.com/lib", open, `,"goos":["darwin","windows"]`},
		{"example.com/lib", open, `,"goos":["darwin"],"goarch":["arm64"]`},
		{"example.com/lib", open, `,"goarch":["386"]`},
	} {
		id := fmt.Sprintf("GO-2000-%04d", i+1)
		ids[e.module] = append(ids[e.module], fmt.Sprintf(`{"id":%q,"modified":"2024-01-01T00:00:00Z"}`, id))
		database["ID/"+id+".json"] = fmt.Sprintf(`{"id":%q,"affected":[{"package":{"name":%q,"ecosystem":"Go"},`+
			`"ranges":[{"type":"SEMVER","events":[%s]}],"ecosystem_specific":{"imports":[{"path":%[2]q%[4]s}]}}]}`, id, e.module, e.events, e.limits)
	}
	database["index/modules.json"] = fmt.Sprintf(`[{"path":"example.com/lib","vulns":[%s]},{"path":"example.com/tool","vulns":[%s]}]`,
		strings.Join(ids["example.com/lib"], ","), strings.Join(ids["example.com/tool"], ","))

	dir := t.TempDir()
	w := toolWorld{dir: dir, database: filepath.Join(dir, "vulndb")}
	gittest.WriteFiles(t, w.database, database)
	files, _ := proxytest.Code(modules)
	w.env = append(isolatedEnv(dir, proxytest.New(t, files).URL), "PATH="+os.Getenv("PATH"), "GOCACHE="+buildCache(),
		"GOPATH="+filepath.Join(dir, "gopath"), "GOSUMDB=off", "GOTOOLCHAIN=local", "GOFLAGS=-modcacherw", "CGO_ENABLED=0")
	return w
}

// install runs go install for a GOOS/GOARCH, and returns the program's file.
func (w toolWorld) install(t *testing.T, version, platform string) string {
	goos, goarch, _ := strings.Cut(platform, "/")
	env := slices.Concat(w.env, []string{"GOOS=" + goos, "GOARCH=" + goarch})
	output(t, w.dir, env, "go", "install", "example.com/tool@"+version)
	bin := filepath.Join(w.dir, "gopath", "bin")
	native, _ := filepath.Glob(filepath.Join(bin, "tool*"))
	foreign, _ := filepath.Glob(filepath.Join(bin, "*", "tool*"))
	name := filepath.Join(w.dir, version+goos+goarch)
	if err := os.Rename(slices.Concat(native, foreign)[0], name); err != nil {
		t.Fatal(err)
	}
	return name
}

// open returns the IDs that moddiff finds in a program, and its warnings.
func (w toolWorld) open(t *testing.T, program string) (ids []string, warnings string) {
	var doc struct {
		Modules  []struct{ Vulns []struct{ ID string } }
		Warnings json.RawMessage
	}
	if err := json.Unmarshal([]byte(output(t, w.dir, w.env, "moddiff", "list", program, "-q", "--vulns", "-o", "json")), &doc); err != nil {
		t.Fatal(err)
	}
	for _, v := range doc.Modules[0].Vulns {
		ids = append(ids, v.ID)
	}
	return ids, string(doc.Warnings)
}

// govulncheck returns the IDs that govulncheck finds in the modules of the programs, sorted.
func (w toolWorld) govulncheck(t *testing.T, programs ...string) (ids []string) {
	for _, program := range programs {
		out := output(t, w.dir, w.env, "govulncheck", "-db", fileURL(w.database), "-mode", "binary", "-scan", "module", "-format", "json", program)
		for messages := json.NewDecoder(strings.NewReader(out)); messages.More(); {
			var message struct{ Finding struct{ OSV string } }
			if err := messages.Decode(&message); err != nil {
				t.Fatal(err)
			}
			if id := message.Finding.OSV; id != "" {
				ids = append(ids, id)
			}
		}
	}
	return slices.Compact(sorted(ids))
}

// writeUniversal joins programs for macOS into one file, as lipo does.
func writeUniversal(t *testing.T, programs ...string) string {
	const alignment = 14 // as a power of two
	header := []uint32{macho.MagicFat, uint32(len(programs))}
	file := make([]byte, 1<<alignment)
	for _, name := range programs {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		cpu, subCPU := binary.LittleEndian.Uint32(data[4:]), binary.LittleEndian.Uint32(data[8:])
		header = append(header, cpu, subCPU, uint32(len(file)), uint32(len(data)), alignment)
		file = append(file, data...)
		file = append(file, make([]byte, -len(file)&(1<<alignment-1))...)
	}
	if _, err := binary.Encode(file, binary.BigEndian, header); err != nil {
		t.Fatal(err)
	}
	name := filepath.Join(t.TempDir(), "universal")
	if err := os.WriteFile(name, file, 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func TestProgramsAgreeWithGovulncheck(t *testing.T) {
	if _, err := exec.LookPath("govulncheck"); err != nil {
		t.Skip("govulncheck is not on PATH")
	}
	w := newToolWorld(t)
	oldLinux, newLinux := w.install(t, "v1.0.0", "linux/amd64"), w.install(t, "v1.1.0", "linux/amd64")
	newIntel := w.install(t, "v1.1.0", "darwin/amd64")
	oldARM, newARM := w.install(t, "v1.0.0", "darwin/arm64"), w.install(t, "v1.1.0", "darwin/arm64")
	for name, c := range map[string]struct {
		parts  []string
		count  int
		warned string
	}{
		"its own entry":   {parts: []string{oldLinux}, count: 2},
		"fixed":           {parts: []string{newLinux}},
		"for macOS":       {parts: []string{newIntel}, count: 1},
		"universal":       {parts: []string{newIntel, newARM}, count: 2},
		"parts that vary": {[]string{newIntel, oldARM}, 4, "example.com/lib is v1.1.0 for darwin/amd64, but v1.0.0 for darwin/arm64"},
	} {
		program := c.parts[0]
		if len(c.parts) > 1 {
			program = writeUniversal(t, c.parts...)
		}
		got, warnings := w.open(t, program)
		if diff := cmp.Diff(w.govulncheck(t, c.parts...), got); diff != "" || len(got) != c.count {
			t.Errorf("%s: %d entries, want %d (-govulncheck +moddiff):\n%s", name, len(got), c.count, diff)
		}
		if !strings.Contains(warnings, c.warned) || (warnings == "[]") != (c.warned == "") {
			t.Errorf("%s: the warnings are %s", name, warnings)
		}
	}

	out := output(t, w.dir, w.env, "moddiff", oldLinux, newLinux, "--vulns")
	if !strings.Contains(out, "Fixed: GO-2000-0001 in example.com/tool") {
		t.Errorf("the tool's own fix is missing:\n%s", out)
	}
	out = output(t, w.dir, w.env, "moddiff", newIntel, writeUniversal(t, newIntel, oldARM), "-q", "--vulns")
	if !strings.Contains(out, "Introduced: GO-2000-0003 in example.com/lib") {
		t.Errorf("the entry of the second program is missing:\n%s", out)
	}
}
