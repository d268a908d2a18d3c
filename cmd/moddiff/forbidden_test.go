package main

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
)

func TestAProxysRefusalIsNotBlamedOnPrivacy(t *testing.T) {
	p := newPullRequest(t)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "quarantined by policy", http.StatusForbidden)
	}))
	defer proxy.Close()
	for _, args := range [][]string{{"main", "topic"}, {"example.com/mine@v1.1.0", "v1.2.0"}} {
		cmd := exec.Command("moddiff", args...)
		cmd.Dir, cmd.Env = p.origin.Dir, append(p.env, "GOPROXY="+proxy.URL)
		out, _ := cmd.CombinedOutput()
		mentions(t, string(out), "403 Forbidden: quarantined by policy\n", "choose another version")
		if cmd.ProcessState.ExitCode() != 2 || strings.Contains(string(out), "GOPRIVATE") {
			t.Errorf("%v: %v\n%s", args, cmd.ProcessState, out)
		}
	}
}
