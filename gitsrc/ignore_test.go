package gitsrc

import (
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// checkIgnored compares Ignored with git, and returns how many files are ignored.
func checkIgnored(t *testing.T, repo *gittest.Repo, environ, names []string) int {
	t.Helper()
	r, err := Open(t.Context(), repo.Dir, Options{Environ: environ})
	gittest.Check(t, err)
	defer r.Close()
	fsys, err := r.WorkTreeFS(t.Context())
	gittest.Check(t, err)
	got, err := fsys.(*workTreeFS).Ignored(names)
	gittest.Check(t, err)
	listed := strings.Split(repo.Git("ls-files", "-z", "--others", "--ignored", "--exclude-standard"), "\x00")
	want := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(listed, name) })
	if diff := cmp.Diff(strings.Join(want, "\n"), strings.Join(got, "\n")); diff != "" {
		t.Errorf("git and Ignored differ:\n%s", diff)
	}
	return len(got)
}

func TestIgnoredAgreesWithGit(t *testing.T) {
	repo := gittest.Init(t)
	dirs := []string{".", "a", "a/b", "a/b/gen", "gen", "gen/a"}
	var names []string
	for _, dir := range dirs {
		for _, base := range []string{"x.go", "Y.pb.go", "#c", "!d", "e f", "{g}", "tracked.go"} {
			names = append(names, path.Join(dir, base))
			repo.Write(map[string]string{path.Join(dir, base): "text\n"})
		}
	}
	repo.Git("add", "*tracked.go")
	repo.Git("commit", "-m", "one")
	repo.Git("config", "core.excludesFile", filepath.Join(repo.Dir, ".git", "users"))
	patterns := []string{
		"*", "*.go", "*.pb.go", "y.*", "x.go  ", "/x.go", "x.go/", "gen", "gen/", "/gen", "gen/*", "gen/**", "**/gen", "a/b", "b/",
		"a/**/x.go", "*/x.go", "**/b/*.go", "*/", "#c", `\#c`, `\!d`, "e f", `e\ f`, "{g}", "[x-z].go", "[!x]*", "?.go", " x.go", "/", "**",
	}
	random := rand.New(rand.NewPCG(1, 2))
	ignored := 0
	for round := range 60 {
		files := map[string]string{}
		for _, name := range []string{".git/users", ".git/info/exclude", ".gitignore", "a/.gitignore", "a/b/.gitignore", "gen/.gitignore"} {
			text := []string{"", "\ufeff"}[random.IntN(2)]
			for range random.IntN(3) {
				text += []string{"", "", "!"}[random.IntN(3)] + patterns[random.IntN(len(patterns))] + []string{"\n", "\r\n"}[random.IntN(2)]
			}
			files[name] = text
		}
		repo.Write(files)
		if round == 40 {
			repo.Git("config", "core.ignoreCase", "true")
		}
		ignored += checkIgnored(t, repo, nil, names) // with no git on PATH
		if t.Failed() {
			t.Fatalf("with %q", files)
		}
	}
	if ignored == 0 {
		t.Error("no round ignored a file")
	}
}

func TestIgnoredReadsEveryKindOfIndex(t *testing.T) {
	withGit := append(gittest.Env(), "PATH="+os.Getenv("PATH"))
	for name, c := range map[string]struct {
		init, then []string
		environ    []string
	}{
		"version 4":   {then: []string{"update-index", "--index-version", "4"}},
		"intent":      {then: []string{"add", "-N", "-f", "intended.o"}},
		"no checksum": {then: []string{"-c", "index.skipHash=true", "update-index", "--force-write-index"}},
		"split":       {then: []string{"update-index", "--split-index"}, environ: withGit},
		"sparse":      {then: []string{"sparse-checkout", "set", "--sparse-index", "other"}, environ: withGit},
		"SHA-256":     {init: []string{"--object-format=sha256"}, then: []string{"status"}, environ: withGit},
	} {
		t.Run(name, func(t *testing.T) {
			repo := gittest.Init(t, c.init...)
			repo.Commit("one", map[string]string{"dir/tracked.o": "text\n"})
			repo.Commit("two", map[string]string{".gitignore": "*.o\n", "new.o": "text\n", "intended.o": "text\n"})
			repo.Git(c.then...)
			if checkIgnored(t, repo, c.environ, []string{"dir/tracked.o", "intended.o", "new.o"}) == 0 {
				t.Error("nothing is ignored")
			}
		})
	}
}
