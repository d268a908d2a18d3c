package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/semver"
)

// TestVersionsAndAffectedAgreeWithGo holds every cell and status against go list -m all.
func TestVersionsAndAffectedAgreeWithGo(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(4) {
		h := newGeneratedHistory(t, seed)
		ask := func(into *releasesDocument, args ...string) {
			if err := json.Unmarshal([]byte(output(t, h.Dir, h.env, "moddiff", append(args, "-o", "json")...)), into); err != nil {
				t.Fatal(err)
			}
		}
		want := map[string][]string{}
		for i, commit := range h.commits {
			h.Git("checkout", "-qf", commit)
			for line := range strings.Lines(output(t, h.Dir, h.env, "go", "list", "-m", "all")) {
				if path, cell, ok := strings.Cut(strings.TrimSpace(line), " "); ok {
					if want[path] == nil {
						want[path] = make([]string, len(h.commits))
					}
					want[path][i] = cell
				}
			}
		}

		var all, differing releasesDocument
		ask(&all, "versions", "v1.*", "--include", "*")
		ask(&differing, "versions")
		same(t, "the rows", slices.Sorted(maps.Keys(want)), all.paths())
		same(t, "the rows that differ", slices.DeleteFunc(all.paths(), func(path string) bool {
			return len(slices.Compact(slices.Clone(want[path]))) == 1
		}), differing.paths())

		for _, m := range all.Modules {
			same(t, fmt.Sprintf("seed %d: %s", seed, m.Path), want[m.Path], m.Versions)
			var answer releasesDocument
			ask(&answer, "affected", m.Path+"@<v1.2.0")
			var expected, got []string
			for i, cell := range slices.Backward(want[m.Path]) {
				status := map[bool]string{true: "affected", false: "fixed"}[semver.Compare(cell, "v1.2.0") < 0]
				if cell == "" {
					status = "absent"
				} else if strings.Contains(cell, "=>") {
					status, cell = "unknown", ""
				}
				expected, seen[status] = append(expected, fmt.Sprintf("v1.0.%d %s %s", i, status, cell)), true
			}
			for _, r := range answer.Releases {
				got = append(got, r.Release+" "+r.Status+" "+r.Version)
			}
			same(t, fmt.Sprintf("seed %d: affected by %s", seed, m.Path), expected, got)
		}
	}
	if len(seen) != 4 {
		t.Errorf("the histories have only the statuses %v", seen)
	}
}

type releasesDocument struct {
	Modules []struct {
		Path     string
		Versions []string
	}
	Releases []struct{ Release, Status, Version string }
}

func (d releasesDocument) paths() (paths []string) {
	for _, m := range d.Modules {
		paths = append(paths, m.Path)
	}
	return paths
}
