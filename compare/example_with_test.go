package compare_test

import (
	"context"
	"fmt"
	"os"

	"github.com/moddiff/moddiff/compare"
)

// What would a bump drag in? Nothing is written to find out.
func ExampleRangeSpec_with() {
	ctx := context.Background()
	engine := compare.New(compare.Config{Environ: os.Environ()})
	defer engine.Close()
	spec := compare.RangeSpec{From: "v1.0.0", With: []string{"example.com/router@v1.5.0"}}
	rng, err := engine.Repository(".").Range(ctx, spec, compare.Options{})
	must(err)
	result, err := engine.Compare(ctx, rng, compare.Options{})
	must(err)
	fmt.Println(rng.To.Name)
	for _, row := range result.Report.Modules[0].Rows() {
		fmt.Println(row.Path, row.To.Version)
	}
	// Output:
	// v1.0.0 with example.com/router@v1.5.0
	// example.com/metrics v0.2.0
	// example.com/router v1.5.0
	// example.com/trace v1.2.0
}
