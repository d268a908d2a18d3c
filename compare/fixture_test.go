package compare_test

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// The examples run in a repository of example.com/shop, with a proxy in a directory.
// v1.0.1 bumps router, which raises trace and adds metrics.
var (
	shopReleases = [][2]string{
		{"v1.0.0", "require example.com/router v1.4.0\n"},
		{"v1.0.1", "require example.com/router v1.5.0\n"},
		{"v1.1.0", "require example.com/router v1.4.0\n"},
	}
	shopDependencies = map[string]string{
		"example.com/router@v1.4.0":  "require example.com/trace v1.1.0\n",
		"example.com/router@v1.5.0":  "require example.com/trace v1.2.0\nrequire example.com/metrics v0.2.0\n",
		"example.com/trace@v1.1.0":   "",
		"example.com/trace@v1.2.0":   "",
		"example.com/metrics@v0.2.0": "",
	}
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "shop")
	must(err)
	defer os.RemoveAll(dir)
	for name, lines := range shopDependencies {
		path, version, _ := strings.Cut(name, "@")
		write(filepath.Join(dir, "proxy", path, "@v", version+".mod"), "module "+path+"\ngo 1.22\n"+lines)
	}
	publishPrinter(filepath.Join(dir, "proxy"))
	for _, entry := range append(gittest.Env(),
		"GOENV=off", "GOPROXY=file:///"+strings.TrimPrefix(filepath.ToSlash(dir), "/")+"/proxy", "GOPRIVATE=corp.example", "GONOPROXY=",
		"GOMODCACHE="+filepath.Join(dir, "gomodcache"), "GOVULNDB="+filepath.Join(dir, "vulndb"),
	) {
		name, value, _ := strings.Cut(entry, "=")
		must(os.Setenv(name, value))
	}
	must(os.Mkdir(filepath.Join(dir, "shop"), 0o777))
	must(os.Chdir(filepath.Join(dir, "shop")))
	git("init", "-b", "main")
	for i, release := range shopReleases {
		write("go.mod", "module example.com/shop\n\ngo 1.22\n\n"+release[1])
		git("add", "-A")
		git("commit", "-m", fmt.Sprintf("Prepare %s (#%d)", release[0], i+1))
		git("tag", release[0])
	}
	m.Run()
}

func write(name, content string) {
	must(os.MkdirAll(filepath.Dir(name), 0o777))
	must(os.WriteFile(name, []byte(content), 0o666))
}

func git(args ...string) {
	if out, err := exec.Command("git", args...).CombinedOutput(); err != nil {
		log.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
