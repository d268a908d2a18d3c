package compare_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

// Tell which rows reach a program on Linux.
func ExampleBuild() {
	ctx := context.Background()
	engine := compare.New(compare.Config{Environ: os.Environ()})
	defer engine.Close()
	opts := compare.Options{Imports: true, Build: compare.Build{
		Packages: []string{"./cmd/..."}, Platforms: []string{"linux/amd64"}, Tags: []string{"netgo"}, Cgo: new(false), GoVersion: "go1.24",
	}}
	versions, err := engine.Repository("").Range(ctx, compare.RangeSpec{From: "example.com/printer@v1.0.0", To: "v1.1.0"}, opts)
	if err != nil {
		log.Panic(err)
	}
	result, err := engine.Compare(ctx, versions, opts)
	switch {
	case errors.Is(err, compare.ErrPlatform), errors.Is(err, compare.ErrPattern):
		log.Panic("correct the options: ", err)
	case errors.Is(err, compare.ErrNoCode):
		log.Panic("try again later: ", err)
	case errors.Is(err, compare.ErrNotProvided):
		log.Panic("the release does not build: ", err)
	case err != nil:
		log.Panic(err)
	}
	for _, row := range result.Report.Modules[0].Rows() {
		fmt.Println(row.Path, row.To.Use, row.Programs.To)
	}
	// Output:
	// example.com/console other []
	// example.com/paper built [cmd/print]
}

// publishPrinter puts example.com/printer on the proxy, with code. Its v1.1.0 bumps both dependencies.
func publishPrinter(proxy string) {
	modules := map[string]proxytest.Files{}
	for _, version := range []string{"v1.0.0", "v1.1.0"} {
		modules["example.com/paper@"+version] = proxytest.Files{"paper.go": "package paper"}
		modules["example.com/console@"+version] = proxytest.Files{"console.go": "package console"}
		modules["example.com/printer@"+version] = proxytest.Files{
			"go.mod":                    fmt.Sprintf("module example.com/printer\ngo 1.22\nrequire example.com/paper %s\nrequire example.com/console %[1]s\n", version),
			"cmd/print/main.go":         `package main; import _ "example.com/paper"`,
			"cmd/print/main_windows.go": `package main; import _ "example.com/console"`,
		}
	}
	files, _ := proxytest.Code(modules)
	must(os.CopyFS(proxy, files))
}
