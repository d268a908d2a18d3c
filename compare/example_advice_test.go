package compare_test

import (
	"context"
	"fmt"
	"os"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// Have a report advise in a program's own terms.
func ExampleDoubt() {
	advise := func(d compare.Doubt) string {
		switch {
		case d.Code == moddiff.WarnIdentical && !d.ToWorkTree:
			return "pick two different tags"
		case d.Code == moddiff.WarnPrevious && d.Likelier != "":
			return "pick " + d.Likelier
		case d.Code == moddiff.WarnOtherModules:
			return fmt.Sprint("tick ", d.Modules)
		}
		return ""
	}
	ctx := context.Background()
	engine := compare.New(compare.Config{Environ: os.Environ(), Offline: true, VulnDB: "https://vulns.example", Advise: advise})
	defer engine.Close()
	check := &compare.Check{DescribeNeed: func(need report.Need) string {
		if need == report.NeedNetwork {
			return "go online"
		}
		return "see the settings"
	}}
	opts := compare.Options{Check: check, Vulns: true}
	rng, err := engine.Repository(".").Range(ctx, compare.RangeSpec{From: "v1.1.0", To: "v1.1.0"}, opts)
	must(err)

	result, err := engine.Compare(ctx, rng, opts)
	must(err)
	fmt.Println("differs:", result.Differs(), "identical:", result.Report.Checklist.Identical)
	fmt.Println(result.Warnings()[0] == result.IdenticalWarning(), result.IdenticalWarning())
	for _, n := range result.Report.Checklist.NotChecked {
		if n.Rule == "vulnerability" {
			fmt.Println(n.Rule+":", n.Text())
		}
	}

	// That a pull request moves nothing is no reason for doubt.
	check.PullRequest = true
	result, err = engine.Compare(ctx, rng, compare.Options{Check: check})
	must(err)
	fmt.Println(len(result.Warnings()), "warnings")
	// Output:
	// differs: false identical: true
	// true v1.1.0 and v1.1.0 have the same go.mod files; pick two different tags
	// vulnerability: go online
	// 0 warnings
}
