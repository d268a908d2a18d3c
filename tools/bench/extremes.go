package main

import (
	"fmt"
	"maps"
	"strings"

	"github.com/moddiff/moddiff/internal/testkit/proxytest"
	"github.com/moddiff/moddiff/internal/testkit/synth"
)

// extremes is the table of growth for inputs that are cheap to write and far beyond real use.
func (b *bench) extremes() error {
	return b.grow([]growthCase{
		{"Tags in `history`", 1000, manyTags},
		{"Replacement directories with one go.mod of 15 MB", 4, largeReplacements},
		{"Dependencies whose go.mod has 8 MB of comments", 4, largeDependencies},
		{"Depth of a directory under `-m ./...`", 200, deepDirectory},
		{"A chain with side branches, under `--explain`", 400, func(n int) workload {
			return branchedChain(n, once(fmt.Sprintf("(%d rows)", 2*n)), "--explain")
		}},
		{"The same, under `why`", 400, func(n int) workload {
			return branchedChain(n, counts("→ example.com/link", n), "why", fmt.Sprint("example.com/side", n-1))
		}},
		{"Bytes of one path in a piped table", 4000, longPath},
	})
}

const appGoMod = "module " + synth.MainPath + "\ngo 1.21\n"

// change returns a workload whose second tag adds lines to go.mod, and files.
func change(lines string, files, published map[string]string, check func(string) error, args ...string) workload {
	h := new(synth.History)
	h.Commit("main", "Start", map[string]string{"go.mod": appGoMod})
	h.Tag("v1.0.0")
	all := map[string]string{"go.mod": appGoMod + lines}
	maps.Copy(all, files)
	h.Commit("main", "Change", all)
	h.Tag("v1.0.1")
	return workload{h, &synth.Release{Proxy: proxytest.Modules(published)}, check, append(args, "v1.0.0", "v1.0.1")}
}

func counts(part string, want int) func(string) error {
	return func(got string) error {
		if n := strings.Count(got, part); n != want {
			return fmt.Errorf("%q is %d times in the output, want %d", part, n, want)
		}
		return nil
	}
}

func once(part string) func(string) error { return counts(part, 1) }

// numbered joins a format's text for the numbers below n.
func numbered(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

func comments(size int) string { return strings.Repeat("// "+strings.Repeat("x", 76)+"\n", size/80) }

func manyTags(n int) workload {
	h := new(synth.History)
	for i := range n {
		h.Commit("main", "Release", map[string]string{"go.mod": appGoMod + fmt.Sprintf("require example.com/lib v1.0.%d\n", i%2)})
		h.Tag(fmt.Sprintf("v1.%d.%d", i/10, i%10))
	}
	proxy := proxytest.Modules(map[string]string{"example.com/lib@v1.0.0": "", "example.com/lib@v1.0.1": ""})
	return workload{h, &synth.Release{Proxy: proxy}, counts("- example.com/lib: ", n-1), []string{"history"}}
}

func largeReplacements(n int) workload {
	files := map[string]string{}
	gomod := "module example.com/large\ngo 1.21\nrequire example.com/lib v1.0.0\n" + comments(15e6)
	for i := range n {
		files[fmt.Sprintf("d%d/go.mod", i)] = gomod
	}
	lines := numbered(n, "require example.com/m%[1]d v1.0.0\nreplace example.com/m%[1]d => ./d%[1]d\n")
	return change(lines, files, nil, once("- example.com/lib: v1.0.0"))
}

func largeDependencies(n int) workload {
	published := map[string]string{}
	for i := range n {
		published[fmt.Sprintf("example.com/m%d@v1.0.0", i)] = fmt.Sprintf("module example.com/m%d\ngo 1.21\n", i) + comments(8e6)
	}
	return change(numbered(n, "require example.com/m%d v1.0.0\n"), nil, published, counts("- example.com/m", n))
}

func deepDirectory(depth int) workload {
	files := map[string]string{strings.Repeat("d/", depth) + "go.mod": "module example.com/deep\n"}
	return change("", files, nil, once("Dependencies of example.com/deep"), "-m", "./...")
}

func branchedChain(depth int, check func(string) error, args ...string) workload {
	published := map[string]string{}
	for i := range depth {
		link := fmt.Sprintf("module example.com/link%[1]d\nrequire example.com/side%[1]d v1.0.0\n", i)
		if i+1 < depth {
			link += fmt.Sprintf("require example.com/link%d v1.0.0\n", i+1)
		}
		published[fmt.Sprintf("example.com/link%d@v1.0.0", i)], published[fmt.Sprintf("example.com/side%d@v1.0.0", i)] = link, ""
	}
	return change("require example.com/link0 v1.0.0\n", nil, published, check, args...)
}

// longPath has a row for every ten bytes of the path.
func longPath(size int) workload {
	lines := numbered(size/10, "require example.com/m%d v1.0.0\n") + "require example.com/" + strings.Repeat("x", size) + " v1.0.0\n"
	return change(lines, nil, nil, counts(" added  ", size/10+1), "--scope", "gomod", "-o", "table")
}
