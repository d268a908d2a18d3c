package web

import (
	"net/http"
	"testing"

	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

func TestHost(t *testing.T) {
	for rawURL, want := range map[string]string{
		"https://a.example":                        "https://a.example",
		"http://me:secret@a.example:81/secret?x=y": "http://a.example:81",
		"https://a.example/secret/m/@v/list":       "https://a.example",
		"https://a.example/me@secret/x":            "https://a.example",
		"https://a.example:81/lookup/m@secret":     "https://…",
		"https://me:sec/ret@a.example":             "https://…",
		"https://me:12/secret@a.example":           "https://…",
		"a.example/secret":                         "a.example",
		"file:///srv/secret":                       "file://…",
	} {
		if got := Host(rawURL); got != want {
			t.Errorf("Host(%q) = %q, want %q", rawURL, got, want)
		}
	}
}

func TestAMalformedRedirectIsNotQuoted(t *testing.T) {
	server := proxytest.New(t, proxytest.Modules(nil))
	server.Fail("", proxytest.Always, func(w http.ResponseWriter, _ *http.Request, _ []byte) {
		w.Header().Set("Location", "/secret/%zz")
		w.WriteHeader(http.StatusFound)
	})
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := New(Options{}).DoWith(req, Policy{Once: true}); err == nil || err.Error() != "a redirect to a malformed URL" {
		t.Errorf("got %v", err)
	}
}
