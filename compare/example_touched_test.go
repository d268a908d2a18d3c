package compare_test

import (
	"context"
	"fmt"
	"os"

	"github.com/moddiff/moddiff/compare"
)

// Notice that more than the nearest module moved, and then compare all that did.
func ExampleResult_OtherModules() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "shop")
	must(err)
	defer os.RemoveAll(dir)
	git("clone", ".", dir)
	write(dir+"/tools/go.mod", "module example.com/shop/tools\n\ngo 1.22\n\nrequire example.com/trace v1.1.0\n")
	git("-C", dir, "add", "-A")
	git("-C", dir, "commit", "-m", "Add tools")

	engine := compare.New(compare.Config{Environ: os.Environ()})
	defer engine.Close()
	rng, err := engine.Repository(dir).Range(ctx, compare.RangeSpec{From: "HEAD~", To: "HEAD"}, compare.Options{})
	must(err)
	nearest, err := engine.Compare(ctx, rng, compare.Options{})
	must(err)
	others, err := nearest.OtherModules(ctx)
	must(err)
	fmt.Println("also moved:", others)

	all, err := engine.Compare(ctx, rng, compare.Options{Touched: true})
	must(err)
	for _, m := range all.Report.Modules {
		fmt.Println(m.Path, len(m.Rows()))
	}
	// Output:
	// also moved: [tools]
	// example.com/shop 0
	// example.com/shop/tools 1
}
