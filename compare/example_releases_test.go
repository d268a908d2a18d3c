package compare_test

import (
	"context"
	"fmt"
	"os"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/report"
)

// Find the releases that build a module below some version. An advisory's ID works too.
func ExampleRepository_Affected() {
	engine := compare.New(compare.Config{Environ: os.Environ()})
	defer engine.Close()
	answer, err := engine.Repository(".").Affected(context.Background(), "example.com/trace@<v1.2.0", "v1.*", compare.Options{})
	must(err)
	for _, line := range answer.Lines {
		fmt.Printf("%s is %s; first fixed: %q\n", line.Name, line.Status, line.FirstFixed)
	}
	// Output:
	// v1.1 is affected; first fixed: ""
	// v1.0 is fixed; first fixed: "v1.0.1"
}

// Ask about a release and about the commit before it. A pattern that matches no release matches branches.
func ExampleRepository_AffectedIn() {
	engine := compare.New(compare.Config{Environ: os.Environ()})
	defer engine.Close()
	revisions := []string{"v1.0.1", "v1.0.1~1"}
	answer, err := engine.Repository(".").AffectedIn(context.Background(), "example.com/router@<v1.4.0", revisions, compare.Options{})
	must(err)
	for _, line := range answer.Lines {
		fmt.Println(line.Name, "is", line.Status)
	}
	// Output:
	// v1.0 is fixed
	// v1.0.1~1 is fixed
}

// Show the dependencies that differ between releases.
func ExampleEngine_Versions() {
	engine := compare.New(compare.Config{Environ: os.Environ()})
	defer engine.Close()
	table, err := engine.Versions(context.Background(), []*compare.Repository{engine.Repository(".")}, []string{"v1.*"}, compare.Options{})
	must(err)
	must(report.VersionsTable(os.Stdout, table, report.Options{}))
	// Output:
	// MODULE               v1.0.0  v1.0.1  v1.1.0
	// example.com/metrics  -       v0.2.0  -
	// example.com/router   v1.4.0  v1.5.0  v1.4.0
	// example.com/trace    v1.1.0  v1.2.0  v1.1.0
	//
	// 3 modules in 3 build lists.
}

// List some of a release's dependencies. With Vulns, the listing also has what is open in them.
func ExampleEngine_Listing() {
	ctx := context.Background()
	engine := compare.New(compare.Config{Environ: os.Environ()})
	defer engine.Close()
	release, err := engine.Repository(".").Source(ctx, "v1.0.1")
	must(err)
	listing, err := engine.Listing(ctx, release, compare.Options{Include: []string{"example.com/trace"}})
	must(err)
	must(report.ListingText(os.Stdout, listing, report.Options{}))
	// Output:
	// example.com/shop
	// example.com/trace v1.2.0
}
