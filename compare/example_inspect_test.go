package compare_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
	"github.com/moddiff/moddiff/report"
)

// Look inside a bump, and print the lines that a reviewer should read.
func ExampleEngine_Show() {
	dir := clockRepository()
	defer os.RemoveAll(dir)

	ctx := context.Background()
	engine := compare.New(compare.Config{Environ: os.Environ()})
	defer engine.Close()
	opts := compare.Options{Inspect: true}
	bump, err := engine.Repository(dir).Range(ctx, compare.RangeSpec{From: "HEAD~", To: "HEAD"}, opts)
	must(err)
	result, err := engine.Compare(ctx, bump, opts)
	must(err)
	row := result.Report.Modules[0].Changed[0]
	fmt.Println(row.Path, "gains", row.Inspection.Gains[0].Capability)

	files, _, err := engine.Show(ctx, bump, opts, row.Path, false)
	must(err)
	must(report.Patch(os.Stdout, files, report.Options{}))
	// Output:
	// example.com/clock gains network
	// diff --git a/clock.go b/clock.go
	// --- a/clock.go
	// +++ b/clock.go
	// @@ -1 +1,2 @@
	//  package clock
	// +import _ "net"
}

// clockRepository makes a repository whose second commit bumps example.com/clock.
func clockRepository() string {
	dir, err := os.MkdirTemp("", "alarm")
	must(err)
	proxy, gosum := proxytest.Code(map[string]proxytest.Files{
		"example.com/clock@v1.0.0": {"clock.go": "package clock\n"},
		"example.com/clock@v1.0.1": {"clock.go": "package clock\nimport _ \"net\"\n"},
	})
	for name, file := range proxy {
		write(filepath.Join("..", "proxy", name), string(file.Data))
	}
	git("init", dir)
	write(filepath.Join(dir, "go.sum"), gosum)
	write(filepath.Join(dir, "main.go"), "package main\nimport _ \"example.com/clock\"\n")
	for version := range strings.FieldsSeq("v1.0.0 v1.0.1") {
		write(filepath.Join(dir, "go.mod"), "module example.com/alarm\ngo 1.22\nrequire example.com/clock "+version+"\n")
		git("-C", dir, "add", "-A")
		git("-C", dir, "commit", "-m", version)
	}
	return dir
}
