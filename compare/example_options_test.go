package compare_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/report"
)

// Set up an engine as a command does.
func ExampleConfig() {
	cache, err := os.MkdirTemp("", "cache")
	must(err)
	defer os.RemoveAll(cache)
	engine := compare.New(compare.Config{
		Environ: os.Environ(), Dir: ".", CacheDir: cache, Version: "v1.0.0", DefaultProxy: "https://proxy.corp.example",
		Concurrency: 8, Interactive: false, Log: slog.Default(),
	})
	defer engine.Close()
	rng, err := engine.Repository("").Range(context.Background(), compare.RangeSpec{Release: "v1.1.1"}, compare.Options{})
	must(err)
	fmt.Printf("%s follows %s among the tags of %s; likelier: %q\n", rng.Release, rng.Previous, rng.Dir, rng.Likelier)
	// Output: v1.1.1 follows v1.1.0 among the tags of .; likelier: ""
}

// Review a branch: what it changes in all modules but the examples, under the config of its base.
func ExampleOptions() {
	ctx := context.Background()
	engine := compare.New(compare.Config{Environ: os.Environ(), Offline: true})
	defer engine.Close()
	opts := compare.Options{
		Modules: []string{"./..."}, Skip: []string{"examples"}, Merge: true,
		Omit: []report.List{report.Added, report.Removed}, Commits: true, AllowIncomplete: true,
	}
	branch, err := engine.Repository(".").Range(ctx, compare.RangeSpec{From: "v1.0.0", To: "v1.0.1", MergeBase: true}, opts)
	must(err)
	opts.Check = &compare.Check{ConfigFile: os.Getenv("SHOP_CONFIG"), ConfigFrom: branch.From}
	result, err := engine.Compare(ctx, branch, opts)
	must(err)
	for _, note := range result.Notes {
		fmt.Println(note)
	}
	for _, row := range result.Report.Modules[0].Rows() {
		number := row.Commits[0].PullRequest
		fmt.Println(row.Path, "moved in", number, "linked:", result.PullRequestURL != nil)
	}
	// Output:
	// example.com/router moved in 2 linked: false
	// example.com/trace moved in 2 linked: false
}
