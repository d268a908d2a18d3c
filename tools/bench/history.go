package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/testkit/synth"
)

const (
	releasesPerLine = 8
	commitsPerLine  = 2000 // on main, between two release branches
	explainCommits  = 30
)

// alternate returns the release's sides in turn, so that every step moves all
// of its rows. The note makes each go.mod a file that no cache has seen.
func alternate(r *synth.Release, i int, note string) synth.Side {
	side := []synth.Side{r.From, r.To}[i%2]
	side.GoMod += "\n// " + note + "\n"
	return side
}

// releaseLines returns a history with n releases v1.Y.Z, tagged as Kubernetes
// does it: on a branch for each Y, never on main. No earlier release is thus an
// ancestor of a v1.Y.0, and only a walk of history can show that.
func releaseLines(r *synth.Release, n int) (*synth.History, []comparison) {
	h := new(synth.History)
	var comparisons []comparison
	var first, last revision
	for line := range n/releasesPerLine + 1 {
		minor := fmt.Sprintf("v1.%d", line-1)
		releases := releasesPerLine
		if line == 0 {
			minor, releases = "v0.9", 1 // so that v1.0.0 has a previous release
		}
		h.Commit("main", "Begin "+minor, alternate(r, line, minor).Files(""))
		h.Work("main", commitsPerLine)
		branch := "release-" + minor
		h.Branch(branch)
		last = first
		for patch := range releases {
			tag := fmt.Sprintf("%s.%d", minor, patch)
			rev := revision{tag, alternate(r, line+patch, tag)}
			h.Work(branch, 10)
			h.Commit(branch, "Release "+tag, rev.side.Files(""))
			h.Tag(tag)
			if line > 0 {
				comparisons = append(comparisons, comparison{last, rev})
			}
			last = rev
			if patch == 0 {
				first = rev
			}
		}
	}
	return h, comparisons
}

func historyArgs() []string { return []string{"history", "v1.*"} }

// hasReleases checks that the output of history is each release's section, under a heading with its tag.
func hasReleases(comparisons []comparison) func(string) error {
	return func(got string) error {
		parts := strings.Split("\n"+got, "\n# ")[1:]
		if len(parts) != len(comparisons) {
			return fmt.Errorf("%d releases, want %d", len(parts), len(comparisons))
		}
		for _, c := range comparisons {
			i := slices.IndexFunc(parts, func(part string) bool { return strings.Fields(part)[0] == c.to.tag })
			if i < 0 || !strings.HasSuffix(parts[i], synth.Section(c.from.side, c.to.side)) {
				return fmt.Errorf("the section of %s is absent or wrong", c.to.tag)
			}
		}
		return nil
	}
}

// explain times --explain over commits that each change go.mod. The first
// changes a comment, and all others move every row.
func (b *bench) explain() error {
	h := new(synth.History)
	h.Commit("main", "Start", b.release.From.Files(""))
	h.Tag("v1.0.0")
	for i := range explainCommits {
		h.Work("main", 10)
		subject := fmt.Sprintf("Update dependencies (#%d)", i+1)
		h.Commit("main", subject, alternate(b.release, i, subject).Files(""))
	}
	h.Tag("v1.0.1")
	rows := strings.Count(synth.Section(b.release.From, b.release.To), "\n- ")
	check := checkRows(func(got []struct{ Commits []struct{ Subject string } }) error {
		right := 0
		for _, row := range got {
			if len(row.Commits) == explainCommits-1 {
				right++
			}
		}
		if right != rows {
			return fmt.Errorf("%d rows have their %d commits, want %d", right, explainCommits-1, rows)
		}
		return nil
	})

	repo, goCache, err := b.prepare(h, b.release)
	if err != nil {
		return err
	}
	ourCache := b.fresh()
	run := func(ourCache func() string) func() (sample, error) {
		return func() (sample, error) {
			return b.run(repo, b.environ("off", goCache, ourCache()), check, "--explain", "-o", "json", "v1.0.0", "v1.0.1")
		}
	}
	first, again := run(b.fresh), run(func() string { return ourCache })
	if _, err := again(); err != nil {
		return err
	}
	results, err := interleave(b.slowRounds(), first, again)
	if err != nil {
		return err
	}
	header(fmt.Sprintf("`--explain` over %d commits", explainCommits), "Time", "Peak memory", "Target")
	for i, name := range []string{"Go's cache filled, ours empty", "Both filled"} {
		s := results[i]
		row(name, s.time(), s.memory(), verdict("0.5 s, 60 MB", s.median() < 0.5 && s.megabytes() < 60))
	}
	return nil
}
