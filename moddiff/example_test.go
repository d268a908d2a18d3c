package moddiff_test

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"testing/fstest"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/moddiff"
)

// registry stands in for package modsource.
type registry map[string]string

func (r registry) GoMod(_ context.Context, m module.Version, _ string) ([]byte, error) {
	if gomod, ok := r[m.String()]; ok {
		return []byte(gomod), nil
	}
	return nil, fs.ErrNotExist
}

func Example() {
	resolver := moddiff.NewResolver(registry{
		"example.com/client@v1.0.0": "module example.com/client\ngo 1.21\nrequire example.com/wire v0.3.0",
		"example.com/client@v1.1.0": "module example.com/client\ngo 1.21\nrequire example.com/wire v0.4.0",
	})
	// A tree's FS would usually come from package gitsrc, or from os.DirFS.
	resolve := func(gomod string) *moddiff.BuildList {
		tree := &moddiff.Tree{FS: fstest.MapFS{"go.mod": {Data: []byte(gomod)}}}
		list, err := resolver.Resolve(context.Background(), tree, ".", moddiff.Options{})
		if err != nil {
			log.Fatal(err)
		}
		return list
	}
	from := resolve("module example.com/app\ngo 1.21\nrequire example.com/client v1.0.0")
	to := resolve("module example.com/app\ngo 1.21\nrequire example.com/client v1.1.0")

	drift := moddiff.Compare(from, to)
	if err := moddiff.Explain(drift, from, to); err != nil {
		log.Fatal(err)
	}
	for _, cause := range drift.Causes {
		fmt.Println(cause)
		for _, row := range cause.Rows {
			fmt.Println(" ", row.Path, row.To.Version, row.Relation)
		}
	}
	// Output:
	// example.com/client v1.0.0 → v1.1.0
	//   example.com/client v1.1.0 direct
	//   example.com/wire v0.4.0 transitive
}

func ExampleResolver_Resolve() {
	tree := &moddiff.Tree{FS: fstest.MapFS{"server/go.mod": {Data: []byte(`
		module example.com/app/server
		require example.com/log v1.2.0
		replace example.com/log => example.com/fork v1.2.1`)}}}

	// The narrower scopes need no Source.
	list, err := moddiff.NewResolver(nil).Resolve(context.Background(), tree, "server", moddiff.Options{Scope: moddiff.ScopeGoMod})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(list)
	// Output:
	// example.com/app/server
	// example.com/log v1.2.0 => example.com/fork v1.2.1
}
