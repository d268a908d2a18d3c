// Demoproxy makes the file:// proxy of "make demo" from a txtar archive, in
// which each name starts with PATH@VERSION. It prints the modules' go.sum.
//
//	demoproxy ARCHIVE DIR
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "demoproxy:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 2 {
		return errors.New("usage: demoproxy ARCHIVE DIR")
	}
	archive, err := txtar.ParseFile(args[0])
	if err != nil {
		return err
	}
	modules := map[string]proxytest.Files{}
	for _, f := range archive.Files {
		path, rest, _ := strings.Cut(f.Name, "@")
		version, name, _ := strings.Cut(rest, "/")
		key := path + "@" + version
		if modules[key] == nil {
			modules[key] = proxytest.Files{}
		}
		modules[key][name] = string(f.Data)
	}
	proxy, gosum := proxytest.Code(modules)
	lists := map[string]string{}
	for key := range modules {
		path, version, _ := strings.Cut(key, "@")
		lists[path+"/@v/list"] += version + "\n"
	}
	for name, list := range lists {
		proxy[name] = &fstest.MapFile{Data: []byte(list)}
	}
	fmt.Print(gosum)
	return os.CopyFS(args[1], proxy)
}
