package inspect

import (
	"bytes"
	"flag"
	"go/build"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var cases = flag.Int("cases", 120, "how many random edits are held against the compiler")

const program = `// Package p has what comments can be mistaken for.
// +build ignore
package p

const Usage = ` + "`" + `
// not a comment

	/* nor this */
` + "`" + `

var URL = "http://example.com /* x */"

// add adds.
//
//go:noinline
func add(a, b int) int { return a + b }

func twice(n int) (m int) {
	m = add(n, n) // both
	return m -
		1
}

func Run(f func() int, n int) (m int) {
	m = twice(n)
	f()
	/* Then
	the rest. */
	if n > 1 {
		return len(Usage)
	}
	return - -m
}
`

// edit returns src with one random change, which may be of comments, layout, directives or code.
func edit(r *rand.Rand, src string) string {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	lines := strings.SplitAfter(src, "\n")
	line := r.IntN(len(lines))
	if r.IntN(6) == 0 {
		line = r.IntN(3) // where constraints count
	}
	switch r.IntN(5) {
	case 0:
		return strings.Join(slices.Delete(lines, line, line+1), "")
	case 1:
		end := min(line+1+r.IntN(3), len(lines))
		return strings.Join(slices.Concat(lines[:line], []string{"/*\n"}, lines[line:end], []string{"*/\n"}, lines[end:]), "")
	case 2:
		added := pick("", "", "// More.", "//go:noinline", "// go:noinline", "//go:nosplit", "//go:build ignore", "//line x.go:9")
		return strings.Join(slices.Insert(lines, line, added+"\n"), "")
	case 3:
		lines[line] = strings.TrimSuffix(lines[line], "\n") + pick(" ", "\r\n", " // more\n", "/**/\n")
		return strings.Join(lines, "")
	}
	spaces := regexp.MustCompile(" ").FindAllStringIndex(src, -1)
	at := spaces[r.IntN(len(spaces))][0]
	return src[:at] + pick("", "\t", "\n", "/* c */", "/*\n*/", "// c\n") + src[at+1:]
}

var positions = regexp.MustCompile(`\([^()\s]*\.go:\d+[^()\s]*\)`)

// compile returns what the toolchain makes of a file, without positions.
func compile(t *testing.T, compiler, src string) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "p.go"), []byte(src), 0o600); err != nil {
		t.Fatal(err)
	}
	if built, err := build.Default.MatchFile(dir, "p.go"); !built || err != nil {
		return "not built"
	}
	cmd := exec.CommandContext(t.Context(), compiler, "-p=p", "-S", "-N", "-dwarf=false", "p.go")
	cmd.Dir = dir
	out, err := cmd.Output()
	if err != nil {
		return "refused"
	}
	return string(positions.ReplaceAll(out, nil))
}

func TestCommentsOnlyAgreesWithTheCompiler(t *testing.T) {
	path, err := exec.CommandContext(t.Context(), "go", "tool", "-n", "compile").Output()
	if err != nil {
		t.Fatal(err)
	}
	compiler := string(bytes.TrimSpace(path))
	original := compile(t, compiler, program)
	if !strings.Contains(original, "TEXT") || original == compile(t, compiler, strings.Replace(program, "//go:", "// go:", 1)) {
		t.Fatalf("the oracle does not see a directive:\n%s", original)
	}
	r := rand.New(rand.NewPCG(1, 2))
	cleared := 0
	for range *cases {
		edited := edit(r, program)
		if r.IntN(3) == 0 {
			edited = edit(r, edited)
		}
		in := compareFiles(t, map[string]string{"p.go": program}, map[string]string{"p.go": edited})
		if edited != program && in.CommentsOnly != (in.LinesToRead() == 0) {
			t.Errorf("comments only: %v, with %d lines to read:\n%s", in.CommentsOnly, in.LinesToRead(), edited)
		}
		if !in.CommentsOnly {
			continue
		}
		cleared++
		if compile(t, compiler, edited) != original {
			t.Errorf("this compiles to other code:\n%s", edited)
		}
	}
	if cleared < *cases/4 {
		t.Errorf("only %d of %d edits are of comments and layout", cleared, *cases)
	}
}
