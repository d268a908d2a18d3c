// Package gitserver serves repositories to tests, with the real git and sshd on loopback.
package gitserver

import (
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// Backend returns "git http-backend" for the repository in dir, which it serves as /repo.
func Backend(tb testing.TB, dir string) http.Handler {
	tb.Helper()
	git, err := exec.LookPath("git")
	gittest.Check(tb, err)
	return &cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Root: "/repo", Dir: dir,
		Env: append(gittest.Env(),
			"GIT_PROJECT_ROOT="+filepath.ToSlash(dir), "GIT_HTTP_EXPORT_ALL=1", "PATH="+os.Getenv("PATH")),
		Stderr: io.Discard, Logger: log.New(io.Discard, "", 0),
	}
}

// An HTTP is a running server that counts what it does.
type HTTP struct {
	URL             string // of the repository
	Requests, Bytes atomic.Int64
}

// ServeHTTP serves a handler until the test ends.
func ServeHTTP(tb testing.TB, handler http.Handler) *HTTP {
	s := &HTTP{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Requests.Add(1)
		handler.ServeHTTP(counting{w, &s.Bytes}, r)
	}))
	tb.Cleanup(server.Close)
	s.URL = server.URL + "/repo"
	return s
}

type counting struct {
	http.ResponseWriter
	bytes *atomic.Int64
}

func (c counting) Write(p []byte) (int, error) {
	c.bytes.Add(int64(len(p)))
	return c.ResponseWriter.Write(p)
}

func (c counting) Unwrap() http.ResponseWriter { return c.ResponseWriter }
