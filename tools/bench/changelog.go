package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/testkit/synth"
)

// audit times an audit of true sections against the history of their releases.
func (b *bench) audit() error {
	const count = 16
	h, comparisons := releaseLines(b.release, count)
	repo, goCache, err := b.prepare(h, b.release)
	if err != nil {
		return err
	}
	var notes strings.Builder
	for _, c := range slices.Backward(comparisons) {
		fmt.Fprintf(&notes, "# %s\n\n%s\n%s\n", c.to.tag, strings.Repeat("- Fix a fault (#1)\n", 30),
			synth.Section(c.from.side, c.to.side))
	}
	file := filepath.Join(b.dir, "CHANGELOG.md")
	if err := os.WriteFile(file, []byte(notes.String()), 0o666); err != nil {
		return err
	}
	allRight := func(got string) error {
		if want := fmt.Sprintf("\n%d right, 0 wrong, 0 skipped.\n", count); !strings.Contains(got, want) {
			return fmt.Errorf("want %q in:\n%.2000s", want, got)
		}
		return nil
	}

	header(fmt.Sprintf("An audit of %d true sections", count), "`history`", "The audit", "Costs", "Peak memory", "Target")
	filled := b.fresh()
	for _, state := range []struct {
		name     string
		ourCache func() string
	}{{"Go's cache filled, ours empty", b.fresh}, {"Both filled", func() string { return filled }}} {
		contenders := []func() (sample, error){
			func() (sample, error) {
				return b.run(repo, b.environ("off", goCache, state.ourCache()), hasReleases(comparisons), historyArgs()...)
			},
			func() (sample, error) {
				return b.run(repo, b.environ("off", goCache, state.ourCache()), allRight, "changelog", file, "--check", "--all")
			},
		}
		if _, err := interleave(1, contenders...); err != nil {
			return err
		}
		results, err := interleave(b.rounds, contenders...)
		if err != nil {
			return err
		}
		history, audit := results[0], results[1]
		row(state.name, history.time(), audit.time(), ratio(audit, history), audit.memory(),
			verdict("2× at most", audit.median() <= 2*history.median()))
	}
	return nil
}

// nestedList writes a first section below one list of that many kilobytes. A dry run does all of a write but the last step.
func nestedList(kilobytes int) workload {
	const items = "  - A change\n    - Its reason\n"
	r := synth.Chain(1)
	h := r.TwoTags()
	h.Commit("main", "Write the notes", map[string]string{"CHANGELOG.md": "# v1.0.1\n\n- Changes\n" + strings.Repeat(items, kilobytes*1000/len(items))})
	check := func(got string) error {
		if want := "+" + strings.ReplaceAll(strings.TrimSuffix(synth.Section(r.From, r.To), "\n"), "\n", "\n+") + "\n"; !strings.HasSuffix(got, want) {
			return fmt.Errorf("the diff does not end with the section:\n%.2000s", got)
		}
		return nil
	}
	return workload{h, r, check, []string{"changelog", "CHANGELOG.md", "--to", "v1.0.1", "--dry-run"}}
}
