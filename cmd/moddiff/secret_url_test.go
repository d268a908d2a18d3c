package main

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

func TestNoOutputHasMoreOfAServersURLThanItsHost(t *testing.T) {
	a := newBumpedApp(t)
	const token = "t0ken"
	faults := map[string]http.HandlerFunc{
		"echo": func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, "no "+r.URL.Path+" here, or at https://upstream.invalid/up-"+token+"/x", http.StatusNotFound)
		},
		"redirect": func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/moved") {
				http.Error(w, "refused: "+r.URL.Path, http.StatusForbidden)
				return
			}
			http.Redirect(w, r, "/signed-"+token+"/moved", http.StatusFound)
		},
	}
	// Of the files whose names have part, each fails in each way.
	for part, flags := range map[string]string{
		"v1.1.0.mod": "--allow-incomplete",
		"/@v/list":   "",
		"v1.1.0.zip": "--inspect --allow-incomplete",
		"/lookup/":   "--allow-incomplete",
	} {
		for name, fault := range faults {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if strings.Contains(r.URL.Path, part) || strings.HasSuffix(r.URL.Path, "/moved") {
					fault(w, r)
					return
				}
				http.StripPrefix("/"+token, a.proxy.Config.Handler).ServeHTTP(w, r)
			}))
			t.Cleanup(server.Close)
			a.proxy.ServeSumDB(a.db)
			env := append(a.emptyCaches(), "GOPROXY="+server.URL+"/"+token, "GOSUMDB="+a.db.Key)
			for _, format := range []string{"markdown", "sarif", "json --debug"} {
				out, _ := a.run("moddiff check v1.0.0 v1.0.1 "+flags+" -o "+format, env...)
				if strings.Contains(out, token) || !strings.Contains(out, server.URL) || !strings.Contains(out, ": 40") {
					t.Errorf("%s for %s, as %s:\n%s", name, part, format, out)
				}
			}
		}
	}

	empty := proxytest.New(t, proxytest.Modules(nil))
	for _, setting := range []string{
		"GOPROXY=" + fileURL(filepath.Join(t.TempDir(), token)),
		"GOPROXY=ftp://proxy.invalid/" + token,
		"GOSUMDB=" + a.db.Key + " " + empty.URL + "/" + token,
	} {
		out, _ := a.run("moddiff check v1.0.0 v1.0.1 --allow-incomplete -o markdown", append(a.emptyCaches(), setting)...)
		if strings.Contains(out, token) || !strings.Contains(out, "cannot get") {
			t.Errorf("%s:\n%s", setting, out)
		}
	}
}
