package linediff

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// pair makes two texts with so many distinct lines and edits that git takes each of its shortcuts on some.
func pair(r *rand.Rand) (before, after string) {
	distinct := []int{3, 20, 300, 5000}[r.IntN(4)]
	run := func(n, distinct int) (lines []string) {
		for range n {
			if r.IntN(6) == 0 {
				lines = append(lines, []string{"\n", "}\n", "\t}\r\n"}[r.IntN(3)])
			} else {
				lines = append(lines, fmt.Sprintf("line %d\n", r.IntN(distinct)))
			}
		}
		return lines
	}
	size := []int{4, 40, 400, 6000}[r.IntN(4)]
	if r.IntN(60) == 0 {
		size = 80_000
	}
	a := run(r.IntN(size), distinct)
	b := slices.Clone(a)
	for range r.IntN(min(size/8, 600) + 3) {
		at := r.IntN(len(b) + 1)
		b = slices.Replace(b, at, min(len(b), at+r.IntN(12)), run(r.IntN(25), []int{distinct, 1 << 30}[r.IntN(2)])...)
	}
	end := func() string { return []string{"", "", "line 1"}[r.IntN(3)] }
	return strings.Join(a, "") + end(), strings.Join(b, "") + end()
}

func TestAgreesWithGit(t *testing.T) {
	repo, r := gittest.Init(t), rand.New(rand.NewPCG(1, 2))
	before, after := map[string]string{}, map[string]string{}
	for i := range 300 {
		name := fmt.Sprintf("%03d", i)
		before[name], after[name] = pair(r)
	}
	repo.Commit("before", before)
	repo.Write(after)
	var counts, patch strings.Builder
	for i := range len(before) {
		name := fmt.Sprintf("%03d", i)
		if d := Compare([]byte(before[name]), []byte(after[name])); d.Added+d.Removed > 0 {
			fmt.Fprintf(&counts, "%d\t%d\t%s\n", d.Added, d.Removed, name)
			fmt.Fprintf(&patch, "--- a/%s\n+++ b/%[1]s\n%s", name, d.Unified())
		}
	}
	want := strings.Split(repo.Git("diff", "--numstat"), "\n")
	for i, got := range strings.Split(strings.TrimSpace(counts.String()), "\n") {
		if i >= len(want) || got != want[i] {
			t.Fatalf("counted %q, and git %q", got, want[min(i, len(want)-1)])
		}
	}
	file := filepath.Join(t.TempDir(), "patch")
	if err := os.WriteFile(file, []byte(patch.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	repo.Git("apply", "--reverse", "--whitespace=nowarn", file)
	if left := repo.Git("status", "--short"); left != "" {
		t.Errorf("the patch does not undo the changes of\n%s", left)
	}
}

func TestAddedFunctionStaysWhole(t *testing.T) {
	function := func(name string) string { return "// It is new.\nfunc " + name + "() {\n\treturn\n}\n\n" }
	got := Compare([]byte("package p\n\n"+function("a")+function("c")), []byte("package p\n\n"+function("a")+function("b")+function("c"))).Unified()
	const want = "@@ -5,6 +5,11 @@ func a() {\n \treturn\n }\n \n+// It is new.\n+func b() {\n+\treturn\n+}\n+\n // It is new.\n func c() {\n \treturn\n"
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

// BenchmarkWorstCase runs into maxSteps.
func BenchmarkWorstCase(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	var texts [2][]byte
	for i := range 1_000_000 {
		texts[i%2] = fmt.Appendf(texts[i%2], "%d\n", r.IntN(100))
	}
	for b.Loop() {
		Compare(texts[0], texts[1])
	}
}
