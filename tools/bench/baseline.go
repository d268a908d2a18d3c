package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/moddiff/moddiff/internal/testkit/proxytest"
	"github.com/moddiff/moddiff/internal/testkit/synth"
)

const (
	latency      = 30 * time.Millisecond
	memoryTarget = 40 // MB
)

// A revision is a tag and the module's files at it.
type revision struct {
	tag  string
	side synth.Side
}

// A comparison is a release against the one before.
type comparison struct{ from, to revision }

func (b *bench) againstBaseline() error {
	proxy := proxytest.Unstarted(b.release.Proxy)
	proxy.SetDelay(latency)
	proxy.Start()
	defer proxy.Close()
	repo, err := b.repository(b.release.TwoTags())
	if err != nil {
		return err
	}
	history, releases := releaseLines(b.release, 16)
	historyRepo, err := b.repository(history)
	if err != nil {
		return err
	}

	one := []comparison{{revision{"v1.0.0", b.release.From}, revision{"v1.0.1", b.release.To}}}
	section := equals(synth.Section(b.release.From, b.release.To))
	goCache, ourCache := b.fresh(), b.fresh()
	same := func(dir string) func() string { return func() string { return dir } }
	fmt.Printf("Medians, with the middle half in brackets. The proxy adds %v to each request.\n\n", latency)
	header("Case", "Baseline", "moddiff", "Faster", "Peak memory (baseline's)", "Requests (baseline's)", "Target")
	var peer []string
	for _, c := range []struct {
		name              string
		rounds            int
		target            float64
		goCache, ourCache func() string
		repo              string
		comparisons       []comparison
		check             func(string) error
		args              []string
	}{
		{"Empty caches", b.slowRounds(), 30, b.fresh, b.fresh, repo, one, section, []string{"v1.0.0", "v1.0.1"}},
		{"Go's cache filled, ours empty", b.rounds, 3, same(goCache), b.fresh, repo, one, section, []string{"v1.0.0", "v1.0.1"}},
		{"The same command again", b.rounds, 8, same(goCache), same(ourCache), repo, one, section, []string{"v1.0.0", "v1.0.1"}},
		{"`history` of 16 releases, again", b.slowRounds(), 15, same(goCache), same(ourCache), historyRepo, releases, hasReleases(releases), historyArgs()},
	} {
		var requests [2]int
		counted := func(i int, run func(env []string) (sample, error)) func() (sample, error) {
			return func() (sample, error) {
				proxy.Reset()
				defer func() { requests[i] = proxy.Count("") }()
				return run(b.environ(proxy.URL, c.goCache(), c.ourCache()))
			}
		}
		contenders := []func() (sample, error){
			counted(0, func(env []string) (sample, error) { return b.baseline(c.repo, env, c.comparisons) }),
			counted(1, func(env []string) (sample, error) { return b.run(c.repo, env, c.check, c.args...) }),
		}
		program, err := exec.LookPath("go-modiff")
		if err == nil && len(c.comparisons) == 1 {
			contenders = append(contenders, func() (sample, error) {
				return b.peer(program, c.repo, b.environ(proxy.URL, c.goCache(), ""), c.comparisons[0])
			})
		}
		// A first round that does not count fills the caches that the case keeps.
		if c.goCache() == goCache {
			if _, err := interleave(1, contenders...); err != nil {
				return err
			}
		}
		results, err := interleave(c.rounds, contenders...)
		if err != nil {
			return err
		}
		base, ours := results[0], results[1]
		row(c.name, base.time(), ours.time(), ratio(base, ours),
			ours.memory()+" ("+base.memory()+")", fmt.Sprintf("%d (%d)", requests[1], requests[0]),
			verdict(fmt.Sprintf("%g×, %d MB", c.target, memoryTarget),
				base.median()/ours.median() >= c.target && ours.megabytes() <= memoryTarget))
		if len(results) > 2 {
			peer = append(peer, fmt.Sprintf("go-modiff, %s: %s, %s; moddiff is %s faster.",
				c.name, results[2].time(), results[2].memory(), ratio(results[2], ours)))
		}
	}
	if len(peer) == 0 {
		peer = []string{"go-modiff was not measured: it is not on PATH, and the benchmark downloads nothing."}
	}
	fmt.Println("\n" + strings.Join(peer, "\n"))
	return nil
}

// baseline is what users run without moddiff: for each side, "git show" into an
// empty directory and "go list -m all". Comparing the lists is left out of its time.
func (b *bench) baseline(repo string, env []string, comparisons []comparison) (sample, error) {
	env = append(env, "GOMAXPROCS=2") // also how much the go command fetches at once
	var steps []step
	lists := map[string]string{}
	for _, c := range comparisons {
		for _, rev := range []revision{c.from, c.to} {
			dir := b.fresh()
			if err := os.Mkdir(dir, 0o777); err != nil {
				return sample{}, err
			}
			for _, name := range []string{"go.mod", "go.sum"} {
				steps = append(steps, step{[]string{b.git, "show", rev.tag + ":" + name}, repo, env, filepath.Join(dir, name)})
			}
			list := filepath.Join(dir, "list")
			steps = append(steps, step{[]string{b.goCommand, "list", "-mod=readonly", "-m", "all"}, dir, env, list})
			lists[list] = rev.side.List
		}
	}
	s, err := measure(steps)
	if err != nil {
		return s, fmt.Errorf("the baseline: %w", err)
	}
	for name, want := range lists {
		if err := checkFile(name, equals(want)); err != nil {
			return s, fmt.Errorf("the baseline: %w", err)
		}
	}
	return s, nil
}

// peer runs go-modiff, which only clones HTTPS URLs, with git sent to the local
// repository instead. It shortens versions in its own way, so only its number of rows is checked.
func (b *bench) peer(program, repo string, env []string, c comparison) (sample, error) {
	const name = "bench.invalid/owner/app"
	env = append(env, "GOMAXPROCS=2", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url."+repo+".insteadOf",
		"GIT_CONFIG_VALUE_0=https://"+name)
	out := filepath.Join(b.dir, "stdout")
	s, err := measure([]step{{[]string{program, "-r", name, "-f", c.from.tag, "-t", c.to.tag}, b.dir, env, out}})
	if err == nil {
		err = checkFile(out, func(got string) error {
			if n, want := strings.Count(got, "\n- "), strings.Count(synth.Section(c.from.side, c.to.side), "\n- "); n != want {
				return fmt.Errorf("%d rows, want %d", n, want)
			}
			return nil
		})
	}
	if err != nil {
		return s, fmt.Errorf("go-modiff (take it off PATH to go without): %w", err)
	}
	return s, nil
}
