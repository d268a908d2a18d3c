package modfind

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

func TestTreesThatRepeat(t *testing.T) {
	r := gittest.Init(t)
	write := func(input string, args ...string) string {
		cmd := r.Command(args...)
		cmd.Stdin = strings.NewReader(input)
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(string(out))
	}
	file := func(name, content string) string {
		return "100644 blob " + write(content, "hash-object", "-w", "--stdin") + "\t" + name + "\n"
	}
	// nest puts entries below depth levels of directories, each of which has all the names.
	nest := func(entries string, depth int, names ...string) string {
		for range depth {
			id := write(entries, "mktree")
			entries = ""
			for _, name := range names {
				entries += "040000 tree " + id + "\t" + name + "\n"
			}
		}
		return entries
	}
	gomod, readme := file("go.mod", "module example.com/m\nignore skipped\nignore ./a/inner\n"), file("README", "")
	wide := nest(readme, 1, "skipped")
	for i := range 1000 {
		wide += strings.Replace(readme, "README", fmt.Sprint(i), 1)
	}
	for name, c := range map[string]struct{ entries, want string }{
		"no module in 2^40 directories": {nest(readme, 40, "a", "b"), "[{. example.com/m}]"},
		"one of two copies is ignored":  {nest(nest(gomod, 1, "inner"), 1, "a", "b"), "[{. example.com/m} {b/inner example.com/m}]"},
		"2^40 modules":                  {nest(gomod, 40, "a", "b"), "over the limit of 5,000 modules"},
		"2^40 ignored directories":      {nest(wide, 40, "a", "b"), "over the limit of 2,000,000 files and directories"},
		"a long path":                   {nest(readme, 21, strings.Repeat("d", 200)), "over the limit of 4,096 bytes for a path"},
	} {
		commit := r.Git("commit-tree", "-m", name, write(gomod+c.entries, "mktree"))
		repo, err := gitsrc.Open(t.Context(), r.Dir, gitsrc.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(Below(repo.FS(t.Context(), commit), ".")); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %.300s, want %s", name, got, c.want)
		}
		repo.Close()
	}
}

// A sharedFS gives its files' bytes without copying them.
type sharedFS struct{ fstest.MapFS }

func (s sharedFS) ReadFile(name string) ([]byte, error) {
	if f := s.MapFS[name]; f != nil {
		return f.Data, nil
	}
	return nil, fs.ErrNotExist
}

func TestTotalSize(t *testing.T) {
	files, large := fstest.MapFS{}, &fstest.MapFile{Data: []byte("module example.com/m\n//" + strings.Repeat("x", 15<<20))}
	for i := range 70 {
		files[fmt.Sprintf("m%d/go.mod", i)] = large
	}
	if _, err := Below(sharedFS{files}, "."); err == nil || !strings.Contains(err.Error(), "over the limit of 1 GiB") {
		t.Errorf("got %v", err)
	}
}
