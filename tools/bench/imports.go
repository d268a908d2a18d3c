package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/testkit/proxytest"
	"github.com/moddiff/moddiff/internal/testkit/synth"
)

const codeMemoryTarget = 200 // MB, for a command that reads the code of dependencies

// A cacheState is what a run finds in the caches.
type cacheState int

const (
	bothEmpty cacheState = iota
	oursEmpty
	bothFilled
	oneMoreBump // both are filled by the release, and the run is of the commit after it
)

// A codeBench runs commands on a project, through its proxy.
type codeBench struct {
	*bench
	*project
	server  *proxytest.Proxy
	goCache string                     // has all that any revision needs
	built   map[string]map[string]bool // by tag, the modules that the baseline found
}

// withProject calls measure once the proxy runs and Go's cache is filled.
func (b *bench) withProject(measure func(*codeBench) error) error {
	p, err := b.project()
	if err != nil {
		return err
	}
	c := &codeBench{b, p, proxytest.Unstarted(p.proxy), b.fresh(), map[string]map[string]bool{}}
	c.server.Start()
	defer c.server.Close()
	defer os.RemoveAll(c.goCache)
	env := b.environ(c.server.URL, c.goCache, "")
	for _, tag := range []string{p.from, p.to, p.next} {
		dir := b.fresh()
		if _, err := measureIn(dir, append(c.checkOut(c.repo, tag, dir, env), step{Args: []string{b.goCommand, "mod", "download"}, Dir: dir, Env: env})); err != nil {
			return fmt.Errorf("filling Go's cache: %w", err)
		}
	}
	if _, err := c.listDeps(env, p.from, p.to, p.next); err != nil {
		return err
	}
	c.server.SetDelay(latency)
	fmt.Printf("%s, %s → %s, which builds %d modules. The proxy adds %v to each request.\n\n",
		p.name, p.from, p.to, len(c.built[p.to]), latency)
	return measure(c)
}

// measureIn measures steps that work in a new directory, and removes it.
func measureIn(dir string, steps []step) (sample, error) {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return sample{}, err
	}
	defer os.RemoveAll(dir)
	return measure(steps)
}

func (b *bench) checkOut(repo, tag, dir string, env []string) []step {
	archive := filepath.Join(b.dir, "archive.tar")
	return []step{
		{Args: []string{b.git, "archive", "-o", archive, tag}, Dir: repo, Env: env},
		{Args: []string{"tar", "-xf", archive}, Dir: dir, Env: env},
	}
}

// listDeps is the baseline: for each tag, "git archive" into an empty directory
// and "go list -deps ./..." for this platform. It notes the modules that were listed.
func (c *codeBench) listDeps(env []string, tags ...string) (total sample, err error) {
	env = append(env, "GOMAXPROCS=2", "CGO_ENABLED=0")
	out := filepath.Join(c.dir, "stdout")
	list := []string{c.goCommand, "list", "-buildvcs=false", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}", "./..."}
	for _, tag := range tags {
		dir := c.fresh()
		s, err := measureIn(dir, append(c.checkOut(c.repo, tag, dir, env), step{list, dir, env, out}))
		if err != nil {
			return s, fmt.Errorf("the baseline: %w", err)
		}
		listed, err := os.ReadFile(out)
		if err != nil {
			return s, err
		}
		c.built[tag] = map[string]bool{}
		for path := range strings.FieldsSeq(string(listed)) {
			c.built[tag][path] = true
		}
		total = sample{total.Time + s.Time, max(total.Memory, s.Memory)}
	}
	return total, nil
}

// A contender does the job for a range, with the caches that env names.
type contender func(env []string, from, to string) (sample, error)

// in returns a function that measures one run of a contender with the caches in that state.
func (c *codeBench) in(state cacheState, run contender) (func() (sample, error), error) {
	filled := c.fresh()
	if state >= bothFilled {
		if _, err := run(c.environ(c.server.URL, c.goCache, filled), c.from, c.to); err != nil {
			return nil, err
		}
	}
	return func() (sample, error) {
		goCache := c.goCache
		ours := c.fresh()
		from := c.from
		to := c.to
		defer os.RemoveAll(ours)
		switch state {
		case bothEmpty:
			goCache = c.fresh()
			defer os.RemoveAll(goCache)
		case oursEmpty:
		case bothFilled:
			ours = filled
		case oneMoreBump:
			from, to = c.to, c.next
			if err := os.CopyFS(ours, os.DirFS(filled)); err != nil && !errors.Is(err, os.ErrNotExist) {
				return sample{}, err
			}
		}
		return run(c.environ(c.server.URL, goCache, ours), from, to)
	}, nil
}

// race measures contenders in turn.
func (c *codeBench) race(state cacheState, contenders ...contender) ([]series, error) {
	runs := make([]func() (sample, error), len(contenders))
	for i, run := range contenders {
		var err error
		if runs[i], err = c.in(state, run); err != nil {
			return nil, err
		}
	}
	return interleave(c.slowRounds(), runs...)
}

// imports runs --imports, for every port or for the baseline's alone.
func (c *codeBench) imports(onePort bool) contender {
	return func(env []string, from, to string) (sample, error) {
		args := []string{"--imports", "-o", "json", from, to}
		if onePort {
			args = append(args, "--platform", runtime.GOOS+"/"+runtime.GOARCH, "--cgo=false")
		}
		return c.run(c.repo, env, checkRows(func(rows []useRow) error {
			for _, row := range rows {
				for tag, side := range map[string]*useSide{from: row.From, to: row.To} {
					if side == nil {
						continue
					}
					if got, want := side.Use == "built", c.built[tag][row.Path]; side.Use == "" || got != want && (onePort || want) {
						return fmt.Errorf("%s at %s is %q, but for the go command built is %v", row.Path, tag, side.Use, want)
					}
				}
			}
			return nil
		}), args...)
	}
}

type useRow struct {
	Path     string
	From, To *useSide
}

type useSide struct{ Use string }

// checkRows judges the rows of a JSON report, of which there must be some.
func checkRows[Row any](check func([]Row) error) func(string) error {
	return func(got string) error {
		var doc struct {
			Modules []struct{ Added, Changed, Removed []Row }
		}
		if err := json.Unmarshal([]byte(got), &doc); err != nil {
			return err
		}
		var rows []Row
		for _, m := range doc.Modules {
			rows = slices.Concat(rows, m.Added, m.Changed, m.Removed)
		}
		if len(rows) == 0 {
			return errors.New("no rows")
		}
		return check(rows)
	}
}

func (c *codeBench) importsTable() error {
	baseline := func(env []string, from, to string) (sample, error) { return c.listDeps(env, from, to) }
	header("`--imports`", "Baseline", "moddiff", "Faster", "Peak memory (baseline's)", "Target", "One port",
		"All ports cost", "Target")
	for _, t := range []struct {
		name   string
		state  cacheState
		target float64
	}{
		{"Empty caches", bothEmpty, 2},
		{"Go's cache filled, ours empty", oursEmpty, 1},
		{"The same command again", bothFilled, 10},
		{"One more bump, caches filled", oneMoreBump, 5},
	} {
		results, err := c.race(t.state, baseline, c.imports(false), c.imports(true))
		if err != nil {
			return err
		}
		base, all, one := results[0], results[1], results[2]
		row(t.name, base.time(), all.time(), ratio(base, all), all.memory()+" ("+base.memory()+")",
			verdict(fmt.Sprintf("%g×, %d MB", t.target, codeMemoryTarget),
				base.median()/all.median() >= t.target && all.megabytes() <= codeMemoryTarget),
			one.time(), ratio(all, one), verdict("1.5×", all.median() <= 1.5*one.median()))
	}
	return nil
}

// manyPackages has a module for every ten built packages, and small files.
func manyPackages(n int) workload {
	p := synth.NewProject(synth.Size{Modules: n / 10, Packages: n, Bytes: 200})
	check := checkRows(func(rows []useRow) error {
		built := slices.DeleteFunc(rows, func(row useRow) bool { return row.To == nil || row.To.Use != "built" })
		if len(built) != p.BuiltRows {
			return fmt.Errorf("%d built rows, want %d", len(built), p.BuiltRows)
		}
		return nil
	})
	return workload{p.History(), &synth.Release{Proxy: p.Proxy}, check, []string{"--imports", "-o", "json", "v1.0.0", "v1.0.1"}}
}
