package gitsrc_test

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"strings"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// Read go.mod as it was at the release before v1.1.0.
func Example() {
	dir := exampleRepository()
	defer os.RemoveAll(dir)

	ctx := context.Background()
	repo, err := gitsrc.Open(ctx, dir, gitsrc.Options{})
	must(err)
	defer repo.Close()

	to, err := repo.Resolve(ctx, "v1.1.0")
	must(err)
	release, err := repo.PreviousRelease(ctx, gitsrc.ReleaseQuery{Dir: ".", Commit: to, Name: "v1.1.0"})
	must(err)
	from, err := repo.Resolve(ctx, release.Tag)
	must(err)
	gomod, err := fs.ReadFile(repo.FS(ctx, from), "go.mod")
	must(err)
	fmt.Printf("%s: %s", release.Tag, gomod)
	// Output: v1.0.0: go 1.21
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func exampleRepository() string {
	dir, err := os.MkdirTemp("", "example")
	must(err)
	var stream strings.Builder
	for minor := range 2 {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter a <a@example.com> 0 +0000\ndata 0\n"+
			"M 644 inline go.mod\ndata 8\ngo 1.2%d\nreset refs/tags/v1.%d.0\nfrom refs/heads/main\n", minor+1, minor)
	}
	for _, command := range []string{"init", "fast-import"} {
		git := exec.Command("git", command)
		git.Dir, git.Env, git.Stdin = dir, gittest.Env(), strings.NewReader(stream.String())
		must(git.Run())
	}
	return dir
}
