package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/testkit/proxytest"
	"github.com/moddiff/moddiff/internal/testkit/synth"
)

// acrossReleases times versions and affected against "go list -m all" for each release, with all caches filled.
func (b *bench) acrossReleases() error {
	const count, times, megabytes = 160, 50, 150
	h, comparisons := releaseLines(b.release, count)
	repo, goCache, err := b.prepare(h, b.release)
	if err != nil {
		return err
	}
	built := map[string]map[string]string{} // by tag and path
	var pairs []comparison                  // the baseline lists both sides of each, so every release once
	for i, c := range comparisons {
		built[c.to.tag] = builtVersions(c.to.side)
		if i%2 == 1 {
			pairs = append(pairs, comparison{comparisons[i-1].to, c.to})
		}
	}
	path, fixed := anUpgrade(b.release)
	vulndb := b.fresh()
	if err := writeAdvisory(vulndb, path, fixed); err != nil {
		return err
	}

	// The first round takes the .info files, which only the go command wants, from the proxy.
	proxy := proxytest.Unstarted(b.release.Proxy)
	proxy.Start()
	defer proxy.Close()
	env := b.environ(proxy.URL, goCache, b.fresh())
	contenders := []func() (sample, error){
		func() (sample, error) { return b.baseline(repo, env, pairs) },
		func() (sample, error) { return b.run(repo, env, hasVersions(built), "versions", "v1.*", "-o", "json") },
		func() (sample, error) {
			return b.run(repo, env, hasStatuses(built, path, fixed), "affected", "GO-1", "v1.*", "--vulndb", vulndb, "-o", "json")
		},
	}
	if _, err := interleave(1, contenders...); err != nil {
		return err
	}
	results, err := interleave(b.slowRounds(), contenders...)
	if err != nil {
		return err
	}
	header(fmt.Sprintf("Over %d releases, caches filled", count), "Baseline", "moddiff", "Faster", "Peak memory", "Target")
	for i, name := range []string{"`versions`", "`affected`"} {
		base, ours := results[0], results[i+1]
		row(name, base.time(), ours.time(), ratio(base, ours), ours.memory(),
			verdict(fmt.Sprintf("%d×, %d MB", times, megabytes),
				base.median() >= times*ours.median() && ours.megabytes() <= megabytes))
	}
	return nil
}

// builtVersions returns what a side's list has for each path, as a cell of versions spells it.
func builtVersions(side synth.Side) map[string]string {
	versions := map[string]string{}
	for line := range strings.Lines(side.List) {
		if path, cell, ok := strings.Cut(strings.TrimSpace(line), " "); ok {
			if _, version, replaced := strings.Cut(cell, "=> "+path+" "); replaced {
				cell = version
			}
			versions[path] = cell
		}
	}
	return versions
}

// anUpgrade returns a module that the release raises, and its new version.
func anUpgrade(r *synth.Release) (path, version string) {
	from, to := builtVersions(r.From), builtVersions(r.To)
	paths := slices.Sorted(maps.Keys(to))
	path = paths[slices.IndexFunc(paths, func(p string) bool {
		return semver.IsValid(from[p]) && semver.Compare(from[p], to[p]) < 0
	})]
	return path, to[path]
}

func writeAdvisory(dir, path, fixed string) error {
	return writeFiles(dir, map[string]string{
		"index/modules.json": fmt.Sprintf(`[{"path":%q,"vulns":[{"id":"GO-1"}]}]`, path),
		"ID/GO-1.json": fmt.Sprintf(`{"id":"GO-1","affected":[{"package":{"name":%q},`+
			`"ranges":[{"type":"SEMVER","events":[{"introduced":"0"},{"fixed":%q}]}]}]}`, path, fixed[1:]),
	})
}

func writeFiles(dir string, files map[string]string) error {
	for name, content := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
			return err
		}
	}
	return nil
}

func hasVersions(built map[string]map[string]string) func(string) error {
	return func(got string) error {
		var doc struct {
			Columns []struct{ Revision string }
			Modules []struct {
				Path     string
				Versions []string
			}
		}
		if err := json.Unmarshal([]byte(got), &doc); err != nil {
			return err
		}
		if len(doc.Columns) != len(built) || len(doc.Modules) == 0 {
			return fmt.Errorf("%d columns and %d rows, want %d columns", len(doc.Columns), len(doc.Modules), len(built))
		}
		for _, m := range doc.Modules {
			for i, c := range doc.Columns {
				if want := built[c.Revision][m.Path]; m.Versions[i] != want {
					return fmt.Errorf("%s has %s at %q, want %q", c.Revision, m.Path, m.Versions[i], want)
				}
			}
		}
		return nil
	}
}

func hasStatuses(built map[string]map[string]string, path, fixed string) func(string) error {
	return func(got string) error {
		var doc struct {
			Releases []struct{ Release, Status string }
		}
		if err := json.Unmarshal([]byte(got), &doc); err != nil {
			return err
		}
		if len(doc.Releases) != len(built) {
			return fmt.Errorf("%d releases, want %d", len(doc.Releases), len(built))
		}
		for _, r := range doc.Releases {
			if want := map[bool]string{true: "fixed", false: "affected"}[built[r.Release][path] == fixed]; r.Status != want {
				return fmt.Errorf("%s is %s, want %s", r.Release, r.Status, want)
			}
		}
		return nil
	}
}
