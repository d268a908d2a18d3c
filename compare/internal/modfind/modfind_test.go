package modfind

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// tree makes an End from words such as "dir=example.com/path", or "dir=" for a go.work.
func tree(words string) End {
	files := fstest.MapFS{}
	for word := range strings.FieldsSeq(words) {
		dir, path, _ := strings.Cut(word, "=")
		if path == "" {
			files[filepath.ToSlash(filepath.Join(dir, "go.work"))] = new(fstest.MapFile)
		} else {
			files[filepath.ToSlash(filepath.Join(dir, "go.mod"))] = &fstest.MapFile{Data: []byte("module " + path + "\n")}
		}
	}
	return End{Name: "tree", FS: files}
}

func describe(pairs []Pair, err error) string {
	if errors.As(err, new(*NoMatchError)) {
		return "no match"
	}
	var words []string
	for _, p := range pairs {
		words = append(words, p.From.Dir+">"+p.To.Dir)
		if p.From.Workspace != p.To.Workspace {
			words = append(words, "(one-sided)")
		}
	}
	if err != nil {
		words = append(words, err.Error())
	}
	return strings.Join(words, " ")
}

func TestModules(t *testing.T) {
	all := Pattern{".", true}
	for _, c := range []struct {
		name, from, to string
		pattern        Pattern
		want           string
	}{
		{"the root comes first", "-a=a .=m", ".=m -a=a", all, ".>. -a>-a"},
		{"added and removed", ".=m a=a", ".=m b=b", all, ".>. a> >b"},
		{"moved", "a=a", "lib/a=a", all, "a>lib/a"},
		{"swapped", "a=a b=b", "a=b b=a", all, "b>a a>b"},
		{"renamed in place", "a=old", "a=new", all, "a>a"},
		{"moved out of the pattern", "a=a", "lib/a=a", Pattern{Dir: "a"}, "a>lib/a"},
		{"moved into the pattern", "a=a", "lib/a=a", Pattern{"lib", true}, "a>lib/a"},
		{"a copy is no move", "a=a", "a=a copy=a", Pattern{Dir: "copy"}, ">copy"},
		{"two candidates are no move", "a=a", "x=a y=a", Pattern{Dir: "a"}, "a>"},
		{"nothing there", ".=m", ".=m", Pattern{"docs", true}, "no match"},
	} {
		if got := describe(Modules(tree(c.from), tree(c.to), []Pattern{c.pattern})); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestWorkspaces(t *testing.T) {
	for _, c := range [][3]string{
		{".= a=a", ".= a=a", ".>."},
		{"a=a", ".= a=a", "a>. (one-sided)"},
		{".= a= a=a", ".= a=a", "a>."},
		{"a=a", "a=a", "no match"},
	} {
		if got := describe(Workspaces(tree(c[0]), tree(c[1]), []Pattern{{Dir: "a"}, {Dir: "a/sub"}})); got != c[2] {
			t.Errorf("%s to %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

// Below enters the directories in which the go command's ./... finds packages.
func TestBelowSkipsWhatGoSkips(t *testing.T) {
	const gomod = "module m\n\ngo 1.25\n\nignore ./top\nignore any\n"
	packages, modules := map[string]string{"go.mod": gomod}, fstest.MapFS{"go.mod": {Data: []byte(gomod)}}
	for dir := range strings.FieldsSeq("a b/c .d _e testdata/f g/testdata g/vendor/h top/i j/top any k/any/l many") {
		packages[dir+"/p.go"] = "package p\n"
		modules[dir+"/go.mod"] = &fstest.MapFile{Data: fmt.Appendf(nil, "\ufeffmodule m/%s\n", dir)}
	}
	modules["fence/go.mod"] = &fstest.MapFile{Data: []byte("// not a module\n")}
	list := exec.Command("go", "list", "./...")
	list.Dir, list.Env = t.TempDir(), append(os.Environ(), "GOWORK=off", "GOPROXY=off", "GOFLAGS=")
	gittest.WriteFiles(t, list.Dir, packages)
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}

	found, err := Below(modules, ".")
	var got []string
	for _, m := range found {
		got = append(got, m.Path)
	}
	if want := append([]string{"m"}, strings.Fields(string(out))...); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
