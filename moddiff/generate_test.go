package moddiff_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing/fstest"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/moddiff"
)

// published is a Source of go.mod files by "path@version".
type published map[string]string

func (p published) GoMod(_ context.Context, m module.Version, _ string) ([]byte, error) {
	gomod, ok := p[m.String()]
	if !ok {
		return nil, errors.New("proxy: 404 Not Found")
	}
	return []byte(gomod), nil
}

func treeOf(files map[string]string) *moddiff.Tree {
	fsys := fstest.MapFS{}
	for name, content := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return &moddiff.Tree{Name: "rev", FS: fsys}
}

// A universe is a small set of modules whose versions require each other at
// random, cycles and the main modules included.
type universe struct {
	*rand.Rand
	paths     []string
	published published
}

var (
	mainPaths = []string{"example.com/main", "example.com/second", "example.com/third"}
	versions  = []string{"v0.0.0-20200101000000-0123456789ab", "v1.0.0", "v1.2.0-rc.1", "v1.2.0", "v1.10.0"}
	goLines   = []string{"", "go 1.13\n", "go 1.16\n", "go 1.17\n", "go 1.17\n", "go 1.20\n", "go 1.21.0\n", "go 1.22\n"}
)

func pick[T any](u *universe, from []T) T { return from[u.IntN(len(from))] }

func newUniverse(seed uint64) *universe {
	u := &universe{Rand: rand.New(rand.NewPCG(seed, 1)), published: published{}}
	for i := range 3 + u.IntN(7) {
		u.paths = append(u.paths, fmt.Sprintf("example.com/m%d", i))
	}
	u.paths = append(u.paths, mainPaths[:u.IntN(3)]...)
	lines := goLines
	if u.IntN(2) == 0 {
		lines = goLines[2:] // mostly pruned, so that pruning decides the list
	}
	for _, path := range u.paths {
		for _, v := range versions {
			u.published[path+"@"+v] = "module " + path + "\n" + pick(u, lines) + u.requirements(u.IntN(4))
		}
	}
	return u
}

func (u *universe) requirements(n int) string {
	var b strings.Builder
	for range n {
		fmt.Fprintf(&b, "require %s %s%s\n", pick(u, u.paths), pick(u, versions), pick(u, []string{"", " // indirect"}))
	}
	return b.String()
}

// replacements writes replace lines for a file from which root leads to the tree's root.
func (u *universe) replacements(files map[string]string, root string) string {
	var b strings.Builder
	for range max(0, u.IntN(5)-2) {
		path := pick(u, u.paths)
		var target string
		switch name := fmt.Sprint("r", len(files)+len(u.published)); u.IntN(3) {
		case 0:
			target = path + " " + pick(u, versions)
		case 1:
			target = "example.com/" + name + " v1.0.0"
			u.published["example.com/"+name+"@v1.0.0"] = "module " + pick(u, []string{path, "example.com/" + name}) + "\n" + pick(u, goLines) + u.requirements(u.IntN(3))
		default:
			target = root + name
			files[name+"/go.mod"] = "module " + path + "\n" + pick(u, goLines) + u.requirements(u.IntN(3))
		}
		fmt.Fprintf(&b, "replace %s %s => %s\n", path, pick(u, []string{"", pick(u, versions)}), target)
	}
	return b.String()
}

func (u *universe) mainGoMod(files map[string]string, path, root string) string {
	gomod := "module " + path + "\n" + pick(u, goLines) + u.requirements(1+u.IntN(5)) + u.replacements(files, root)
	for range max(0, u.IntN(6)-2) {
		gomod += fmt.Sprintf("exclude %s %s\n", pick(u, u.paths), pick(u, versions))
	}
	return gomod
}

func (u *universe) module() map[string]string {
	files := map[string]string{}
	files["go.mod"] = u.mainGoMod(files, mainPaths[0], "./")
	return files
}

func (u *universe) workspace() map[string]string {
	files := map[string]string{}
	work := "go 1.22\n"
	for _, i := range u.Perm(1 + u.IntN(len(mainPaths))) {
		dir := fmt.Sprint("member", i)
		work += "use ./" + dir + "\n"
		files[dir+"/go.mod"] = u.mainGoMod(files, mainPaths[i], "../")
	}
	files["go.work"] = work + u.replacements(files, "./")
	return files
}
