// Package synth generates releases and git repositories of any size, with
// their right answers, for benchmarks and tests of the whole command.
package synth

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

// A Release is a module at two revisions, and all that they depend on.
type Release struct {
	From, To Side
	Proxy    fs.FS // the dependencies' go.mod files, laid out as a proxy has them
}

// A Side is one revision of a module.
type Side struct {
	GoMod, GoSum string
	List         string // what "go list -m all" prints
}

// MainPath is the path of a generated module.
const MainPath = "example.com/app"

const oldVersion, newVersion = "v1.0.0", "v1.1.0"

// Wide returns a release that needs about that many go.mod files, in the
// proportions of a real Kubernetes component. Under a tidy, pruned main module a
// third of the requirements move, and one of them drops a tree of unpruned modules.
func Wide(files int) *Release {
	roots := max(files*45/100, 1)
	legacy := files * 40 / 100
	leaves := files/4 + 1
	root := func(i int, moved bool) module.Version { return dependency("lib", i%roots, moved && i%roots%3 == 0) }
	b := newBuilder()
	var sides [2]Side
	for side, moved := range []bool{false, true} {
		var required, loaded []module.Version
		for i := range roots {
			m := root(i, moved)
			required = append(required, m)
			loaded = append(loaded, m)
			if i == 0 && !moved {
				b.add(m, "1.16", dependency("legacy", 0, false))
				continue
			}
			var needs []module.Version
			for j := 1; j <= 8; j++ {
				needs = append(needs, root(i+j*j, m.Version == newVersion),
					dependency("leaf", (i+j*j)%leaves, m.Version == newVersion && j == 1))
			}
			b.add(m, "1.21", needs...)
		}
		for i := 0; i <= legacy && !moved; i++ {
			var needs []module.Version
			for child := 2*i + 1; child <= min(2*i+2, legacy); child++ {
				needs = append(needs, dependency("legacy", child, false))
			}
			loaded = append(loaded, b.add(dependency("legacy", i, false), "1.13", needs...))
		}
		// A real go.sum also names files that the graph does not need.
		var spare []module.Version
		for i := range files / 10 {
			spare = append(spare, b.add(dependency("spare", i, false), "1.21"))
		}
		sides[side] = b.side(required, loaded, spare)
	}
	return &Release{sides[0], sides[1], proxytest.Modules(b.texts)}
}

// Chain returns a release that adds one chain of unpruned modules of that depth.
func Chain(depth int) *Release {
	b := newBuilder()
	loaded := []module.Version{b.add(dependency("link", depth-1, false), "1.16")}
	for i := depth - 2; i >= 0; i-- {
		loaded = append(loaded, b.add(dependency("link", i, false), "1.16", loaded[len(loaded)-1]))
	}
	return &Release{b.side(nil, nil, nil), b.side(loaded[depth-1:], loaded, nil), proxytest.Modules(b.texts)}
}

func dependency(kind string, i int, moved bool) module.Version {
	m := module.Version{Path: fmt.Sprintf("example.com/%s/module-%05d", kind, i), Version: oldVersion}
	if moved {
		m.Version = newVersion
	}
	return m
}

type builder struct {
	texts map[string]string // by path@version
	needs map[module.Version][]module.Version
}

func newBuilder() *builder {
	return &builder{map[string]string{}, map[module.Version][]module.Version{}}
}

func (b *builder) add(m module.Version, goLine string, needs ...module.Version) module.Version {
	needs = slices.DeleteFunc(needs, func(need module.Version) bool { return need.Path == m.Path })
	b.texts[m.String()] = goMod(m.Path, goLine, needs)
	b.needs[m] = needs
	return m
}

func goMod(path, goLine string, needs []module.Version) string {
	var b strings.Builder
	fmt.Fprintf(&b, "module %s\n\ngo %s\n\nrequire (\n", path, goLine)
	for _, m := range needs {
		fmt.Fprintf(&b, "\t%s %s\n", m.Path, m.Version)
	}
	return b.String() + ")\n"
}

// side is told which files the go command loads, so selection is only a maximum.
func (b *builder) side(required, loaded, spare []module.Version) Side {
	selected := map[string]string{}
	for _, m := range loaded {
		for _, edge := range append([]module.Version{m}, b.needs[m]...) {
			selected[edge.Path] = max(selected[edge.Path], edge.Version)
		}
	}
	var list, sums strings.Builder
	list.WriteString(MainPath + "\n")
	for _, path := range slices.Sorted(maps.Keys(selected)) {
		fmt.Fprintf(&list, "%s %s\n", path, selected[path])
	}
	for _, m := range slices.Concat(loaded, spare) {
		sum := proxytest.Hash(proxytest.Files{"go.mod": b.texts[m.String()]})
		fmt.Fprintf(&sums, "%s %s/go.mod %s\n", m.Path, m.Version, sum)
	}
	return Side{goMod(MainPath, "1.21", required), sums.String(), list.String()}
}
