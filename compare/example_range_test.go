package compare_test

import (
	"context"
	"fmt"
	"os"

	"github.com/moddiff/moddiff/compare"
)

// On a checked-out tag, the working tree is that release, unless it has edits.
func ExampleRepository_Range() {
	engine := compare.New(compare.Config{Environ: os.Environ()})
	defer engine.Close()
	for _, spec := range []compare.RangeSpec{{}, {From: "v1.0.1", FindRelease: true}} {
		rng, err := engine.Repository(".").Range(context.Background(), spec, compare.Options{})
		must(err)
		fmt.Printf("%s since %s; edited: %q\n", rng.Release, rng.Previous, rng.Edited)
	}
	// Output:
	// v1.1.0 since v1.0.1; edited: ""
	// v1.1.0 since v1.0.1; edited: ""
}
