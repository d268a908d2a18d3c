package compare_test

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/report"
)

// Print the Dependencies section for two tags of the repository here, with causes.
func Example() {
	ctx := context.Background()
	engine := compare.New(compare.Config{Environ: os.Environ()})
	defer engine.Close()
	opts := compare.Options{Causes: true}
	tags, err := engine.Repository(".").Range(ctx, compare.RangeSpec{From: "v1.0.0", To: "v1.0.1"}, opts)
	must(err)
	result, err := engine.Compare(ctx, tags, opts)
	must(err)
	must(report.Markdown(os.Stdout, result.Report, report.Options{}))
	// Output:
	// ## Dependencies
	//
	// ### Added
	// - example.com/metrics: v0.2.0
	//
	// ### Changed
	// - example.com/router: v1.4.0 → v1.5.0
	// - example.com/trace: v1.1.0 → v1.2.0
	//
	// ### Removed
	// _Nothing has changed._
	//
	// ### Causes
	// - example.com/router v1.4.0 → v1.5.0 (3 rows)
	//   - Added: example.com/metrics
	//   - Changed: example.com/router, example.com/trace
}

// Run the release checklist on a tag, against the release before it.
func ExampleCheck() {
	ctx := context.Background()
	engine := compare.New(compare.Config{Environ: os.Environ(), Offline: true})
	defer engine.Close()
	opts := compare.Options{Check: &compare.Check{Preset: "patch"}}
	release, err := engine.Repository(".").Range(ctx, compare.RangeSpec{To: "v1.1.0"}, opts)
	must(err)
	result, err := engine.Compare(ctx, release, opts)
	must(err)
	fmt.Println(release.Previous, "to", release.Release, "failed:", result.Failed(false))
	fmt.Println(len(result.Warnings()), "warnings")
	finding := result.Report.Checklist.Findings[0]
	fmt.Println(finding.Rule, finding.Module)
	// Output:
	// v1.0.1 to v1.1.0 failed: true
	// 0 warnings
	// downgrade example.com/router
}

// Compare every release of a line with the one before it.
func ExampleRepository_History() {
	engine := compare.New(compare.Config{Environ: os.Environ()})
	defer engine.Close()
	history, err := engine.Repository(".").History(context.Background(), "v1.0.*", compare.Options{})
	must(err)
	for _, release := range history.Releases {
		if release.Report == nil {
			fmt.Println(release.Tag, "has", release.Note)
		} else {
			fmt.Println(release.Tag, "has", len(release.Report.Modules[0].Rows()), "rows")
		}
	}
	// Output:
	// v1.0.1 has 3 rows
	// v1.0.0 has no previous release
}

// List the dependencies of each module in the working tree.
func ExampleEngine_Lists() {
	ctx := context.Background()
	engine := compare.New(compare.Config{Environ: os.Environ()})
	defer engine.Close()
	here, err := engine.Repository(".").Source(ctx, "")
	must(err)
	modules, err := here.Modules()
	must(err)
	fmt.Println(here.IsWorkTree(), modules)
	lists, err := engine.Lists(ctx, here, compare.Options{Modules: []string{"./..."}})
	must(err)
	fmt.Print(lists[0])
	fmt.Println(engine.Downloads(), "download; private:", engine.Private(lists[0].Modules[0].Path))
	// Output:
	// true map[.:example.com/shop]
	// example.com/shop
	// example.com/router v1.4.0
	// example.com/trace v1.1.0
	// 1 download; private: false
}

// Compare two commits that were found with package gitsrc, and look behind the report.
func ExampleResult() {
	ctx := context.Background()
	engine := compare.New(compare.Config{Environ: os.Environ()})
	defer engine.Close()
	repo := engine.Repository(".")
	git, err := repo.Git(ctx)
	must(err)
	id, err := git.Resolve(ctx, "v1.0.1")
	must(err)
	commit, err := git.Commit(ctx, id)
	must(err)

	rng := compare.Range{From: repo.Commit(ctx, commit.Parents[0]), To: repo.Commit(ctx, id)}
	result, err := engine.Compare(ctx, rng, compare.Options{Exclude: []string{"example.com/trace"}})
	must(err)
	fmt.Println("identical:", result.Identical())
	fmt.Println("trace is shown:", result.Filter()(report.Changed, "example.com/trace"))
	for from, to := range result.Lists() {
		fmt.Println(len(from.Modules), "dependencies, then", len(to.Modules))
	}
	// Output:
	// identical: false
	// trace is shown: false
	// 2 dependencies, then 3
}

// Tell errors apart, to give advice in a program's own terms.
func Example_errors() {
	ctx := context.Background()
	engine := compare.New(compare.Config{Environ: os.Environ(), Offline: true, VulnDB: "https://vulns.example"})
	defer engine.Close()
	repo := engine.Repository(".")
	tags, err := repo.Range(ctx, compare.RangeSpec{From: "v1.0.0", To: "v1.0.1"}, compare.Options{})
	must(err)

	_, err = engine.Compare(ctx, tags, compare.Options{Why: "example.com/rooter"})
	if e, ok := errors.AsType[*compare.NotDependencyError](err); ok {
		fmt.Println("try", e.Near[0])
	}
	_, err = engine.Compare(ctx, tags, compare.Options{Modules: []string{"server"}})
	if e, ok := errors.AsType[*compare.NoModuleError](err); ok {
		fmt.Println("not in", e.Sources[0].Name)
	}
	_, err = engine.Compare(ctx, tags, compare.Options{Modules: []string{".."}})
	fmt.Println(errors.Is(err, compare.ErrOutside))
	_, err = engine.Compare(ctx, tags, compare.Options{Vulns: true})
	fmt.Println(errors.Is(err, compare.ErrVulnDB), errors.Is(err, compare.ErrOffline))
	_, err = repo.History(ctx, "v2.*", compare.Options{})
	fmt.Println(errors.Is(err, compare.ErrNoMatch), errors.Is(err, compare.ErrNoReleases))
	_, err = repo.Range(ctx, compare.RangeSpec{From: "example.com/router@v1.4.0", To: "v1.5.0"}, compare.Options{Workspace: true})
	fmt.Println(errors.Is(err, compare.ErrOneModule))
	// Output:
	// try example.com/router
	// not in v1.0.0
	// true
	// true true
	// true false
	// true
}
