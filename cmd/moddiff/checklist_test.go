package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

// transcript runs a command that may fail, and returns both its streams and its exit code.
func transcript(t *testing.T, dir string, env []string, program string, args ...string) (string, int) {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, env
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// TestPatchReleasePage runs every command in the page's console blocks, and compares what it prints.
func TestPatchReleasePage(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("sh is not installed")
	}
	page, err := os.ReadFile(filepath.Join("..", "..", "docs", "patch-release.md"))
	if err != nil {
		t.Fatal(err)
	}
	archive, err := txtar.ParseFile(filepath.Join("..", "..", "testdata", "patch-release.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	work, repo := t.TempDir(), gittest.Init(t)
	if err := txtar.Write(archive, work); err != nil {
		t.Fatal(err)
	}
	files := func(dir string) map[string]string {
		files := map[string]string{}
		for _, f := range archive.Files {
			if name, ok := strings.CutPrefix(f.Name, dir+"/"); ok {
				files[name] = string(f.Data)
			}
		}
		return files
	}
	released := files("v1.4.0")
	for name, gomod := range files("proxy") {
		if version, ok := strings.CutSuffix(strings.Replace(name, "/@v/", "@", 1), ".mod"); ok {
			release := proxytest.NewRelease(version, proxytest.Files{"go.mod": gomod, "lib.go": "package lib\n"})
			base := strings.TrimSuffix(name, ".mod")
			gittest.WriteFiles(t, filepath.Join(work, "proxy"), map[string]string{
				base + ".zip":  string(release.Zip),
				base + ".info": fmt.Sprintf(`{"Version": %q}`, release.Module.Version),
			})
			released["go.sum"] += release.GoSum()
		}
	}
	repo.Commit("Release v1.4.0", released, "v1.4.0")
	repo.Commit("Update dependencies", files("head"))
	env := append(isolatedEnv(work, fileURL(filepath.Join(work, "proxy"))), "PATH="+os.Getenv("PATH"), "COLUMNS=80", "GOTOOLCHAIN=local", "GOFLAGS=-modcacherw")

	commands := regexp.MustCompile(`(?m)^\$ .*\n(> .*\n)*`)
	blocks, code := strings.Split(string(page), "```console\n")[1:], 0
	if len(blocks) == 0 {
		t.Fatal("the page has no commands")
	}
	for _, block := range blocks {
		want, _, _ := strings.Cut(block, "```")
		var got strings.Builder
		for _, typed := range commands.FindAllString(want, -1) {
			var out string
			script := fmt.Sprintf("(exit %d); %s", code, strings.ReplaceAll(typed[len("$ "):], "\n> ", "\n"))
			out, code = transcript(t, repo.Dir, env, "sh", "-c", script)
			got.WriteString(typed + strings.ReplaceAll(out, "\n \n", "\n\n")) // editors trim a diff's empty context lines
		}
		same(t, "the page", want, got.String())
	}
}

func TestCorpusPublishedNotes(t *testing.T) {
	for name, want := range map[string]string{
		"cloud-provider-azure-v1.29.11": "9 missing, 0 extra, 6 wrong",
		"external-attacher-v4.12.0":     "8976f5b, should be v1.36.6-20250425153114-8976f5be98c1.1\nThe section differs from from → to: 0 missing, 0 extra, 1 wrong",
		"external-provisioner-v2.0.0":   "The section differs",
		"external-snapshotter-v8.6.0":   "The notes are true under --scope gomod",

		"cloud-provider-azure-v1.29.11-as-published": "",
		"cluster-api-v1.14.0":                        "",
		"external-attacher-v3.0.0":                   "",
		"external-provisioner-v5.3.0":                "",
		"external-snapshotter-v5.0.0":                "",
		"livenessprobe-v2.16.0":                      "",
		"node-driver-registrar-v2.4.0":               "",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRelease(t, name)
			gittest.WriteFiles(t, r.module, map[string]string{"notes.md": r.file("published.md")})
			check := []string{"changelog", "notes.md", "from", "to", "--check"}
			if out, code := transcript(t, r.module, r.env, "moddiff", check...); code != min(len(want), 1) || !strings.Contains(out, want) {
				t.Fatalf("exit code %d, want %q in:\n%s", code, want, out)
			}
			if name == "external-snapshotter-v8.6.0" {
				r.moddiff(append(check, "--scope", "gomod")...)
			}

			// A write corrects the notes, and leaves what moddiff prints in their link style.
			r.moddiff("changelog", "notes.md", "from", "to")
			r.moddiff(check...)
			written, err := os.ReadFile(filepath.Join(r.module, "notes.md"))
			if err != nil {
				t.Fatal(err)
			}
			style := "none"
			if published := r.file("published.md"); strings.Contains(published, "- k8s.io/streaming: [") {
				style = "all"
			} else if strings.Contains(published, "](") {
				style = "github"
			}
			same(t, "the notes", r.moddiff("from", "to", "--link="+style), string(written))
		})
	}
}
