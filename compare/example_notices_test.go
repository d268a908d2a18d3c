package compare_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/report"
)

// Print the third-party notices of a revision.
func ExampleEngine_Notices() {
	dir := clockRepository()
	defer os.RemoveAll(dir)

	ctx := context.Background()
	engine := compare.New(compare.Config{Environ: os.Environ()})
	defer engine.Close()
	head, err := engine.Repository(dir).Source(ctx, "HEAD")
	must(err)
	notices, err := engine.Notices(ctx, head, compare.Options{})
	must(err)
	must(report.NoticesText(os.Stdout, notices))
	// Output:
	// Third-party notices for example.com/alarm
	//
	// The licence and NOTICE files of the Go modules that are built: 1 module.
	//
	// ================================================================================
	// example.com/clock v1.0.1
	// ================================================================================
	//
	// This module has no licence file.
}

// Find out whether an exception of the config still holds on the day of a release.
func ExampleOptions_today() {
	dir, err := os.MkdirTemp("", "config")
	must(err)
	defer os.RemoveAll(dir)
	config := filepath.Join(dir, "moddiff.yaml")
	must(os.WriteFile(config, []byte(`version: 1
allow:
  - {rule: downgrade, module: example.com/router, until: 2030-01-31, reason: It breaks on Windows}
`), 0o600))

	ctx := context.Background()
	engine := compare.New(compare.Config{Environ: os.Environ(), Offline: true})
	defer engine.Close()
	opts := compare.Options{Check: &compare.Check{Preset: "patch", ConfigFile: config}}
	release, err := engine.Repository(".").Range(ctx, compare.RangeSpec{To: "v1.1.0"}, opts)
	must(err)
	for _, month := range []time.Month{time.January, time.February} {
		opts.Today = time.Date(2030, month, 15, 0, 0, 0, 0, time.UTC)
		result, err := engine.Compare(ctx, release, opts)
		must(err)
		for _, finding := range result.Report.Checklist.Findings {
			if finding.Rule == "downgrade" && finding.Module == "example.com/router" {
				fmt.Println(month, finding.Level)
			}
		}
	}
	// Output:
	// January allowed
	// February error
}
