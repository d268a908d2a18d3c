package modsource_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"testing/fstest"

	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/moddiff/modsource"
)

func Example() {
	proxy := httptest.NewServer(http.FileServerFS(fstest.MapFS{
		"example.com/lib/@v/v1.2.0.mod": {Data: []byte("module example.com/lib\ngo 1.21\nrequire example.com/deep v0.3.0\n")},
	}))
	defer proxy.Close()

	// A program would pass os.Environ(), and a CacheDir.
	source := modsource.New(modsource.Config{Environ: []string{"GOPROXY=" + proxy.URL}})
	defer source.Close()

	tree := &moddiff.Tree{FS: fstest.MapFS{
		"go.mod": {Data: []byte("module example.com/app\ngo 1.21\nrequire example.com/lib v1.2.0\n")},
	}}
	list, err := moddiff.NewResolver(source).Resolve(context.Background(), tree, ".", moddiff.Options{})
	if err != nil {
		log.Print(err)
		return
	}
	for _, m := range list.Modules {
		fmt.Println(m)
	}
	// Output:
	// example.com/deep v0.3.0
	// example.com/lib v1.2.0
}
