package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/moddiff/moddiff/internal/testkit/synth"
)

// A workload is one command in one repository.
type workload struct {
	history *synth.History
	release *synth.Release
	check   func(string) error
	args    []string
}

// growth runs each workload at a size and at ten times that. Go's cache is
// filled and ours is empty, so that all the work is done and none is waiting.
func (b *bench) growth() error {
	return b.grow([]growthCase{
		{"Module versions in the graph", 3000, func(n int) workload { return twoTags(synth.Wide(n)) }},
		{"Depth of one chain", 500, func(n int) workload { return twoTags(synth.Chain(n)) }},
		{"Modules in the repository", 30, manyModules},
		{"Packages, under `--imports`", 800, manyPackages},
		{"`replace` lines in `check`", 2000, manyReplaces},
		{"kB of one nested list in a changelog", 200, nestedList},
		{"Releases in `history`", 16, func(n int) workload {
			h, releases := releaseLines(b.release, n)
			return workload{h, b.release, hasReleases(releases), historyArgs()}
		}},
	})
}

type growthCase struct {
	name     string
	size     int
	workload func(size int) workload
}

func (b *bench) grow(cases []growthCase) error {
	header("What grows", "Sizes", "Time", "At ten times", "Time grows", "Peak memory", "At ten times", "Target")
	for _, g := range cases {
		var contenders []func() (sample, error)
		for _, size := range []int{g.size, 10 * g.size} {
			w := g.workload(size)
			repo, goCache, err := b.prepare(w.history, w.release)
			if err != nil {
				return err
			}
			contenders = append(contenders, func() (sample, error) {
				return b.run(repo, b.environ("off", goCache, b.fresh()), w.check, w.args...)
			})
		}
		results, err := interleave(b.slowRounds(), contenders...)
		if err != nil {
			return err
		}
		// Sorting takes n log n, which at these sizes is up to 13 times as long.
		small, large := results[0], results[1]
		row(g.name, fmt.Sprintf("%d, %d", g.size, 10*g.size), small.time(), large.time(), ratio(large, small),
			small.memory(), large.memory(),
			verdict("13× the time, 10× the memory",
				large.median() <= 13*small.median() && large.megabytes() <= 10*small.megabytes()))
	}
	return nil
}

// prepare writes a repository, and a Go module cache that holds the release's dependencies.
func (b *bench) prepare(h *synth.History, r *synth.Release) (repo, goCache string, err error) {
	goCache = b.fresh()
	if err := os.CopyFS(filepath.Join(goCache, "cache", "download"), r.Proxy); err != nil {
		return "", "", err
	}
	repo, err = b.repository(h)
	return repo, goCache, err
}

func twoTags(r *synth.Release) workload {
	return workload{r.TwoTags(), r, equals(synth.Section(r.From, r.To)), []string{"v1.0.0", "v1.0.1"}}
}

// manyModules gives each of n modules as many dependencies as the reference release has.
func manyModules(n int) workload {
	r := synth.Wide(referenceFiles)
	h := new(synth.History)
	dir := func(i int) string { return fmt.Sprintf("m%03d", i) }
	for patch, side := range []synth.Side{r.From, r.To} {
		files := map[string]string{}
		for i := range n {
			own := side
			own.GoMod = strings.Replace(side.GoMod, synth.MainPath, synth.MainPath+"/"+dir(i), 1)
			maps.Copy(files, own.Files(dir(i)+"/"))
		}
		h.Commit("main", "Update dependencies", files)
		h.Tag(fmt.Sprintf("v1.0.%d", patch))
	}
	sections := make([]string, n)
	for i := range sections {
		sections[i] = strings.Replace(synth.Section(r.From, r.To), "Dependencies",
			"Dependencies of "+synth.MainPath+"/"+dir(i), 1)
	}
	return workload{h, r, equals(strings.Join(sections, "\n")), []string{"-m", "./...", "v1.0.0", "v1.0.1"}}
}

// manyReplaces adds n replace lines, each of which is a finding.
func manyReplaces(n int) workload {
	r := synth.Chain(1)
	r.To = r.From
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, "replace example.com/old%d => example.com/new%d v1.0.0\n", i, i)
	}
	r.To.GoMod += lines.String()
	check := func(got string) error {
		if found := strings.Count(got, "**warning**"); found != n {
			return fmt.Errorf("%d findings, want %d", found, n)
		}
		return nil
	}
	return workload{r.TwoTags(), r, check, []string{"check", "v1.0.0", "v1.0.1"}}
}
