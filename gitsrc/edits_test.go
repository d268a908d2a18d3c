package gitsrc_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

func TestFirstEditAgreesWithGitStatus(t *testing.T) {
	write := func(name, content string) func(*gittest.Repo) {
		return func(r *gittest.Repo) { r.Write(map[string]string{name: content}) }
	}
	remove := func(name string) func(*gittest.Repo) {
		return func(r *gittest.Repo) { check(r.TB, os.RemoveAll(filepath.Join(r.Dir, name))) }
	}
	git := func(line string) func(*gittest.Repo) {
		return func(r *gittest.Repo) { r.Git(strings.Fields(line)...) }
	}
	touch := func(r *gittest.Repo) {
		later := time.Now().Add(time.Hour)
		check(r.TB, os.Chtimes(filepath.Join(r.Dir, "a.go"), later, later))
	}
	addSubmodule := func(r *gittest.Repo) {
		sub := gittest.Init(r.TB)
		sub.Commit("First", map[string]string{"s.go": "one\n"})
		sub.Commit("Second", map[string]string{"s.go": "two\n"})
		r.Git("-c", "protocol.file.allow=always", "submodule", "add", sub.Dir, "sub")
		r.Commit("Add a submodule", nil)
	}
	type steps []func(*gittest.Repo)
	for name, c := range map[string]struct {
		steps steps
		want  string
	}{
		"clean":               {nil, ""},
		"touched":             {steps{touch}, ""},
		"same size":           {steps{write("dir/b.go", "B\n")}, "dir/b.go"},
		"staged":              {steps{write("a.go", "other\n"), git("add a.go")}, "a.go"},
		"deleted":             {steps{remove("a.go")}, "a.go"},
		"directory deleted":   {steps{remove("dir")}, "dir/b.go"},
		"file for directory":  {steps{remove("dir"), write("dir", "")}, "dir/b.go"},
		"untracked":           {steps{write("new/deep/c.go", "")}, "new/deep/c.go"},
		"ignored":             {steps{write("dir/c.gen.go", ""), write("out/d.go", "")}, ""},
		"ignored, but staged": {steps{write("c.gen.go", ""), git("add -f c.gen.go")}, "c.gen.go"},
		"does not count":      {steps{write("notes.md", "other\n"), write("new.md", "")}, ""},
		"hidden and tracked":  {steps{write(".ci/e.go", ""), git("add ."), git("commit -m Hide"), write(".ci/e.go", "e")}, ".ci/e.go"},
		"line ends":           {steps{git("config core.autocrlf true"), remove("a.go"), git("checkout a.go"), touch}, ""},
		"sparse":              {steps{git("sparse-checkout set --sparse-index other")}, ""},
		"sparse and edited":   {steps{git("sparse-checkout set --sparse-index other"), write("a.go", "A\n")}, "a.go"},
		"split index":         {steps{git("update-index --split-index"), write("dir/b.go", "B\n")}, "dir/b.go"},
		"submodule":           {steps{addSubmodule}, ""},
		"submodule moved":     {steps{addSubmodule, git("-C sub checkout HEAD~")}, "sub/s.go"},
		"submodule absent":    {steps{addSubmodule, git("submodule deinit sub")}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			oracle := gittest.Init(t)
			oracle.Commit("First", map[string]string{"a.go": "a\n", "dir/b.go": "b\n", "notes.md": "", ".gitignore": "*.gen.go\n/out/\n"})
			for _, step := range c.steps {
				step(oracle)
			}
			counts := func(name string) bool { return !strings.HasSuffix(name, ".md") }
			got, err := open(t, oracle.Dir, isolated()).FirstEdit(t.Context(), oracle.Git("rev-parse", "HEAD"), counts)
			check(t, err)
			status := oracle.Git("status", "--porcelain", "--", ":!*.md")
			if got != c.want || (got == "") != (status == "") {
				t.Errorf("got %q, want %q; git status says %q", got, c.want, status)
			}
		})
	}
}
