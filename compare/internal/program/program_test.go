package program

import (
	"bytes"
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

func parse(t *testing.T, text string) (*Program, error) {
	t.Helper()
	info, err := debug.ParseBuildInfo(strings.NewReplacer("; ", "\n", " ", "\t").Replace(text) + "\n")
	if err != nil {
		t.Fatal(err)
	}
	return fromInfo(info)
}

func TestReadsItself(t *testing.T) {
	name, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	p, err := Read(bytes.NewReader(data))
	if err != nil || p.Platform != runtime.GOOS+"/"+runtime.GOARCH || p.Go == "" || !strings.Contains(runtime.Version(), p.Go) || p.Cgo == nil {
		t.Errorf("got %+v, %v", p, err)
	}
	for _, size := range []int{0, 4, 100, len(data) / 10} {
		if _, err := Read(bytes.NewReader(data[:size])); !errors.Is(err, ErrNotGo) {
			t.Errorf("its first %d bytes: %v", size, err)
		}
	}
}

func TestModules(t *testing.T) {
	p, err := parse(t, "path x.io/app/cmd/a; mod x.io/app v1.0.1-0.20240101000000-abcdefabcdef+dirty ; dep x.io/z v1.0.0 h1:z; dep x.io/member (devel) ; "+
		"dep x.io/dir v1.0.0; => ../dir (devel) ; dep x.io/old v1.0.0; => x.io/fork v1.2.0 h1:f")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, m := range p.Modules {
		got = append(got, m.String()+" "+p.Sums[m.Path])
	}
	want := []string{"x.io/dir v1.0.0 => ../dir ", "x.io/old v1.0.0 => x.io/fork v1.2.0 h1:f", "x.io/z v1.0.0 h1:z"}
	if !slices.Equal(got, want) || !slices.Equal(p.Members, []string{"x.io/app", "x.io/member"}) || p.Dir() != "cmd/a" || p.Main.Version != "" {
		t.Errorf("got %q of %+v", got, p)
	}
	if _, err := parse(t, "path cmd/gofmt"); !errors.Is(err, ErrNoModules) {
		t.Errorf("a part of Go: %v", err)
	}
	if _, err := parse(t, "path x.io/app; mod x.io/app (devel) ; dep x.io/\x1b[2J v1.0.0 h1:z"); err == nil || strings.Contains(err.Error(), "\x1b") {
		t.Errorf("a path with an escape: %q", err)
	}
}

func TestTags(t *testing.T) {
	p, err := parse(t, "mod x.io/app (devel) ; build -race=true; build -tags=a,b; build GOEXPERIMENT=boringcrypto,nodwarf5; build GOARCH=amd64; build GOAMD64=v2")
	if err != nil {
		t.Fatal(err)
	}
	for tag, want := range map[string]bool{"a": true, "b": true, "race": true, "goexperiment.boringcrypto": true, "amd64.v1": true, "amd64.v2": true, "amd64.v3": false, "msan": false} {
		if slices.Contains(p.Tags, tag) != want {
			t.Errorf("%s in %q: want %v", tag, p.Tags, want)
		}
	}
}

func TestRelease(t *testing.T) {
	for recorded, want := range map[string]string{
		"go1.22.3": "go1.22.3", "go1.22.3 X:boringcrypto": "go1.22.3", "go1.26.0-X:nodwarf5": "go1.26.0", "go1.23rc1": "go1.23rc1",
		"devel go1.23-0a1b2c3 Mon Jan 1": "go1.23", "devel +0a1b2c3": "", "go1.21.5 (Red Hat 1.21.5-1.el9)": "go1.21.5",
	} {
		if got := release(recorded); got != want {
			t.Errorf("%q: got %q, want %q", recorded, got, want)
		}
	}
}
