package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// adviceWorld writes a proxy with code, which go mod tidy needs, and a vulnerability database.
func adviceWorld(t *testing.T) (env []string) {
	const fixedIn = `"ranges":[{"type":"SEMVER","events":[{"introduced":"1.0.1"},{"fixed":"1.0.2"}]}]`
	dir, files := t.TempDir(), map[string]string{
		"vulndb/index/modules.json": `[{"path":"x.io/weak","vulns":[{"id":"GO-1"}]}]`,
		"vulndb/ID/GO-1.json":       `{"id":"GO-1","affected":[{"package":{"name":"x.io/weak"},` + fixedIn + `}]}`,
	}
	for name, lines := range map[string]string{
		"lib@v0.9.0": "", "lib@v1.0.0": "", "lib@v1.0.1": "", "lib@v1.0.2-rc.1": "", "lib@v1.1.0": "",
		"lib@v1.0.3": "go 1.24.0", "lib@v1.0.4": "go 1.21.5",
		"weak@v1.0.0": "", "weak@v1.0.1": "", "weak@v1.0.2": "",
		"bad@v1.0.0": "", "bad@v1.0.1": "", "bad@v1.0.2": "retract v1.0.1",
		"old@v1.0.0": "",
		"top@v1.0.0": "require x.io/lib v1.0.1", "top@v1.0.1": "require x.io/lib v1.0.0", "top@v1.0.2": "require x.io/weak v1.0.1",
		"top@v1.0.3": "require x.io/lib v1.0.1", "top@v1.0.4": "require x.io/weak v1.0.2",
	} {
		base, version, _ := strings.Cut(name, "@")
		gomod := "module x.io/" + base + "\n" + lines + "\n"
		if !strings.HasPrefix(lines, "go ") {
			gomod += "go 1.21.0\n"
		}
		if base == "old" {
			gomod = "// Deprecated: use x.io/lib.\n" + gomod
		}
		var archive bytes.Buffer
		w := zip.NewWriter(&archive)
		for file, content := range map[string]string{"go.mod": gomod, "p.go": "package " + base + "\n"} {
			f, _ := w.Create("x.io/" + name + "/" + file)
			_, _ = f.Write([]byte(content))
		}
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		at := "proxy/x.io/" + base + "/@v/"
		files[at+version+".mod"], files[at+version+".zip"] = gomod, archive.String()
		files[at+version+".info"] = `{"Version":"` + version + `"}`
		files[at+"list"] += version + "\n"
	}
	gittest.WriteFiles(t, dir, files)
	return append(isolatedEnv(dir, fileURL(filepath.Join(dir, "proxy"))),
		"PATH="+os.Getenv("PATH"), "GOSUMDB=off", "GOTOOLCHAIN=local", "GOFLAGS=-modcacherw", "GOWORK=off")
}

// TestAdviceWorks follows a finding's advice with the go command, tidies, and checks again.
func TestAdviceWorks(t *testing.T) {
	const lib, pin = "require x.io/lib ", "; replace x.io/lib => x.io/lib "
	const upgradeTop = "upgrade the module that requires it"
	env := adviceWorld(t)
	for name, c := range map[string]struct {
		rule, from, to string
		backport       string // go.mod on the branch of v1.0.0; the release is then v1.1.0
		says           string
		do             string // for advice in words; otherwise the message has the command
		refused        bool   // by the go command, as TO stands
	}{
		"downgrade": {rule: "downgrade", from: lib + "v1.0.1", to: lib + "v1.0.0"},
		"downgrade, not listed": {
			rule: "downgrade", from: "require x.io/top v1.0.0", to: "require x.io/top v1.0.1", says: upgradeTop, do: "go get x.io/top@v1.0.3",
		},
		"downgrade, replaced": {
			rule: "downgrade", from: lib + "v1.0.1", to: lib + "v1.0.1" + pin + "v1.0.0", says: "Remove the replace", do: "go mod edit -dropreplace=x.io/lib",
		},
		"downgrade, not listed or replaced": {
			rule: "downgrade", from: "require x.io/top v1.0.1" + pin + "v1.0.1", to: "require x.io/top v1.0.1", says: upgradeTop, do: "go get x.io/top@v1.0.3",
		},
		"vulnerability": {rule: "vulnerability", from: "require x.io/weak v1.0.0", to: "require x.io/weak v1.0.1"},
		"vulnerability, not listed": {
			rule: "vulnerability", from: "require x.io/top v1.0.1", to: "require x.io/top v1.0.2", says: upgradeTop, do: "go get x.io/top@v1.0.4",
		},
		"vulnerability, replaced": {
			rule: "vulnerability", from: "require x.io/weak v1.0.0", to: "require x.io/weak v1.0.0; replace x.io/weak v1.0.0 => x.io/weak v1.0.1",
		},
		"backport":           {rule: "backport", from: lib + "v1.0.0", backport: lib + "v1.0.1", to: lib + "v1.0.0"},
		"untidy":             {rule: "untidy", to: lib + "v1.0.0; require x.io/top v1.0.0"},
		"untidy go line":     {rule: "untidy", from: lib + "v1.0.0", to: lib + "v1.0.4", says: "x.io/lib v1.0.4 needs go 1.21.5", refused: true},
		"go of a dependency": {rule: "go-version", from: lib + "v1.0.0", to: lib + "v1.0.3", says: "x.io/lib v1.0.3 needs go 1.24.0", do: "go get x.io/lib@v1.0.0 go@1.21.0", refused: true},
		"go line, forced": {
			rule: "go-version", from: lib + "v1.0.0", to: "go 1.24.0; " + lib + "v1.0.3", says: "forced: x.io/lib v1.0.3", do: "go get x.io/lib@v1.0.0 go@1.21.0",
		},
		"go line, partly forced": {
			rule: "go-version", from: lib + "v1.0.0", to: "go 1.25.0; " + lib + "v1.0.3", says: "forced only up to 1.24.0: x.io/lib v1.0.3", do: "go get x.io/lib@v1.0.0 go@1.21.0",
		},
		"go line":       {rule: "go-version", to: "go 1.22.0", says: "Restore it", do: "go get go@1.21.0"},
		"toolchain":     {rule: "toolchain", to: "toolchain go1.22.0", says: "undo it", do: "go get toolchain@none"},
		"major":         {rule: "major", from: lib + "v0.9.0", to: lib + "v1.0.0", says: "Undo the move", do: "go get x.io/lib@v0.9.0"},
		"minor":         {rule: "minor", from: lib + "v1.0.0", to: lib + "v1.1.0", says: "stay on v1.0.x", do: "go get x.io/lib@v1.0.1"},
		"unreleased":    {rule: "unreleased", from: lib + "v1.0.0", to: lib + "v1.0.2-rc.1", says: "Use a release", do: "go get x.io/lib@v1.0.1"},
		"retracted":     {rule: "retracted", from: "require x.io/bad v1.0.0", to: "require x.io/bad v1.0.1", says: "Move to a version", do: "go get x.io/bad@v1.0.2"},
		"deprecated":    {rule: "deprecated", to: "require x.io/old v1.0.0 // indirect", says: "move away", do: "go get x.io/old@none"},
		"added":         {rule: "added", to: "require x.io/lib v1.0.0 // not imported", says: "leave it for", do: "go get x.io/lib@none"},
		"masked":        {rule: "masked", from: lib + "v1.0.0" + pin + "v1.0.0", to: lib + "v1.0.1" + pin + "v1.0.0", says: "remove the replace", do: "go mod edit -dropreplace=x.io/lib"},
		"local-replace": {rule: "local-replace", to: "replace x.io/lib => ../lib", says: "Remove the replace", do: "go mod edit -dropreplace=x.io/lib"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo, release := gittest.Init(t), "v1.0.1"
			repo.Commit("from", adviceModule(c.from), "v1.0.0")
			if c.backport != "" {
				repo.Commit("backport", adviceModule(c.backport), "v1.0.1")
				repo.Git("reset", "-q", "--hard", "v1.0.0")
				release = "v1.1.0"
			}
			repo.Write(adviceModule(c.to))
			find := func() string {
				out, _ := transcript(t, repo.Dir, env, "moddiff", "check", "-q", "--vulns", "--release", release, "-o", "json")
				var doc struct {
					Findings []struct{ Rule, Message string }
				}
				if err := json.Unmarshal([]byte(out[max(strings.Index(out, "{\n"), 0):]), &doc); err != nil {
					t.Fatalf("%v\n%s", err, out)
				}
				for _, f := range doc.Findings {
					if f.Rule == c.rule {
						return f.Message
					}
				}
				return ""
			}
			message := find()
			if c.refused {
				// The sums come first, or their absence is what it complains of.
				output(t, repo.Dir, env, "go", "list", "-mod=mod", "-m", "all")
				repo.Write(adviceModule(c.to))
				if out, _ := transcript(t, repo.Dir, env, "go", "list", "-m", "all"); !strings.Contains(out, "updates to go.mod needed") {
					t.Errorf("the go command takes this go.mod:\n%s", out)
				}
			}
			if c.do == "" {
				c.do = regexp.MustCompile(`go (get \S+\w|mod edit \S+\w|mod tidy)`).FindString(message)
			}
			if message == "" || c.do == "" || !strings.Contains(message, c.says) {
				t.Fatalf("the finding is %q", message)
			}
			output(t, repo.Dir, env, "go", strings.Fields(c.do)[1:]...)
			output(t, repo.Dir, env, "go", "mod", "tidy")
			if again := find(); again != "" {
				t.Errorf("after %s and go mod tidy: %s", c.do, again)
			}
		})
	}
}

// adviceModule returns a go.mod of lines joined by "; ", and a file that imports each requirement without a comment.
func adviceModule(lines string) map[string]string {
	if !strings.HasPrefix(lines, "go ") {
		lines = "go 1.21.0; " + lines
	}
	code := "package app\n"
	for line := range strings.SplitSeq(lines, "; ") {
		if words := strings.Fields(line); len(words) == 3 && words[0] == "require" {
			code += `import _ "` + words[1] + "\"\n"
		}
	}
	return map[string]string{"go.mod": "module x.io/app\n" + strings.ReplaceAll(lines, "; ", "\n") + "\n", "app.go": code}
}
