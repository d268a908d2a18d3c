package synth

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

func TestListsAgreeWithGoCommand(t *testing.T) {
	for _, r := range []*Release{Wide(60), Chain(10)} {
		proxy := proxytest.New(t, r.Proxy)
		for _, side := range []Side{r.From, r.To} {
			cmd := exec.Command("go", "list", "-mod=readonly", "-m", "all")
			cmd.Dir = t.TempDir()
			cmd.Env = append(os.Environ(), "GOENV=off", "GOFLAGS=", "GOWORK=off", "GOSUMDB=off", "GOPRIVATE=", "GONOPROXY=",
				"GOPROXY="+proxy.URL, "GOMODCACHE="+t.TempDir())
			gittest.WriteFiles(t, cmd.Dir, side.Files(""))
			if out, err := cmd.CombinedOutput(); string(out) != side.List {
				t.Errorf("go list: %v\n%s\nwant:\n%s", err, out, side.List)
			}
		}
	}
}

func TestSectionOfReferenceRelease(t *testing.T) {
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(gittest.Corpus(t), "corpus", "cloud-provider-azure-v1.29.11-as-published", name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	if got := Section(Side{List: read("from.list")}, Side{List: read("to.list")}); got != read("expected.md") {
		t.Errorf("got:\n%s", got)
	}
}
