package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestAProxysRefusalIsNotBlamedOnPrivacy(t *testing.T) {
	p := newPullRequest(t)
	p.commit("topic", map[string]string{"main.go": "package main\n\nimport _ \"example.com/mine\"\n", "go.sum": ""})
	p.commit("main", map[string]string{"go.sum": ""})
	for refused, args := range map[string][]string{
		".mod": {"main", "topic"}, "v1.1.0.mod": {"example.com/mine@v1.1.0", "v1.2.0"}, ".zip": {"main", "topic", "--imports"},
	} {
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if path, _, _ := strings.Cut(r.URL.Path[1:], "/@v/"); !strings.HasSuffix(r.URL.Path, refused) {
				fmt.Fprintf(w, "module %s\n", path)
				return
			}
			http.Error(w, "quarantined by policy", http.StatusForbidden)
		}))
		t.Cleanup(proxy.Close)
		cmd := exec.Command("moddiff", args...)
		cmd.Dir, cmd.Env = p.origin.Dir, slices.Concat(p.env, []string{"GOPROXY=" + proxy.URL, "MODDIFF_CACHE=" + t.TempDir()})
		out, _ := cmd.CombinedOutput()
		mentions(t, string(out), "403 Forbidden: quarantined by policy\n", "choose another version")
		if cmd.ProcessState.ExitCode() != 2 || strings.Contains(string(out), "GOPRIVATE") {
			t.Errorf("%v: %v\n%s", args, cmd.ProcessState, out)
		}
	}
}
