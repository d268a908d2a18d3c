package remote

import (
	"bytes"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moddiff/moddiff/gitsrc/internal/config"
	"github.com/moddiff/moddiff/gitsrc/internal/gitserver"
	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/gitsrc/internal/odb"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// fetchMain makes the three kinds of request: for the advertisement, the references and a pack.
func fetchMain(t *testing.T, address string, stall time.Duration, env ...string) error {
	store := odb.New()
	defer store.Close()
	r, err := Open(address, Settings{Store: store, Config: &config.Config{}, Env: env, Log: slog.New(slog.DiscardHandler), stall: stall})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	id, err := r.Lookup(t.Context(), "refs/heads/main")
	if err != nil {
		return err
	}
	if err := r.Fetch(t.Context(), Need{Kind: Snapshots, IDs: []object.ID{id}}); err != nil {
		return err
	}
	_, err = store.Read(id)
	return err
}

func TestFaultyServers(t *testing.T) {
	repo := gittest.Init(t)
	repo.Commit("one", map[string]string{"go.mod": "module example.com/app\n"})
	backend := gitserver.Backend(t, repo.Dir)
	type fault func(w http.ResponseWriter, r *http.Request, good []byte)
	for name, c := range map[string]struct {
		fault fault
		want  string
	}{
		"429": {func(w http.ResponseWriter, _ *http.Request, _ []byte) { w.WriteHeader(429) }, "429 Too Many Requests"},
		"503": {func(w http.ResponseWriter, _ *http.Request, _ []byte) { w.WriteHeader(503) }, "503 Service Unavailable"},
		"reset": {func(w http.ResponseWriter, _ *http.Request, _ []byte) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			_, _ = conn.(*net.TCPConn).SetLinger(0), conn.Close()
		}, "attempts"},
		"cut short": {func(w http.ResponseWriter, _ *http.Request, good []byte) {
			w.Header().Set("Content-Length", strconv.Itoa(len(good)))
			_, _ = w.Write(good[:len(good)/2])
		}, "cut short"},
		"cut short unseen": {func(w http.ResponseWriter, _ *http.Request, good []byte) { _, _ = w.Write(good[:len(good)-4]) }, "cut short"},
		"login page": {func(w http.ResponseWriter, _ *http.Request, _ []byte) {
			_, _ = io.WriteString(w, "<!DOCTYPE html><title>Sign in</title>")
		}, "login page"},
		"redirect loop": {func(w http.ResponseWriter, r *http.Request, _ []byte) {
			http.Redirect(w, r, r.URL.String(), http.StatusFound)
		}, "redirect"},
		"garbled": {func(w http.ResponseWriter, _ *http.Request, good []byte) {
			if i := bytes.Index(good, []byte("PACK")); i >= 0 {
				good[i+60]++
			} else {
				good[0] = 'z'
			}
			_, _ = w.Write(good)
		}, "pack is damaged"},
	} {
		for step := range int64(3) {
			t.Run(name+" at "+strconv.FormatInt(step, 10), func(t *testing.T) {
				t.Parallel()
				serve := func(faults int64) string {
					var count atomic.Int64
					return gitserver.ServeHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
						good := httptest.NewRecorder()
						backend.ServeHTTP(good, r)
						if n := count.Add(1); n > step && n <= step+faults {
							c.fault(w, r, good.Body.Bytes())
						} else {
							_, _ = good.Body.WriteTo(w)
						}
					})).URL
				}
				if err := fetchMain(t, serve(1), 0); err != nil {
					t.Errorf("a temporary fault: %v", err)
				}
				if step == 2 {
					if err := fetchMain(t, serve(100), 0); err == nil || !strings.Contains(err.Error(), c.want) {
						t.Errorf("a permanent fault: got %v, want %q", err, c.want)
					}
				}
			})
		}
	}
}

func TestServersThatNeverAnswer(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0") // its backlog takes connections
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = silent.Close() })
	loop := gitserver.ServeHTTP(t, http.RedirectHandler("/again", http.StatusFound))
	moving := gitserver.ServeHTTP(t, http.RedirectHandler("/again/info/refs", http.StatusFound))
	dumb := gitserver.ServeHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, strings.Repeat("a", 40)+"\trefs/heads/main\n")
	}))
	endless := gitserver.ServeHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		line := "ffe0shallow " + strings.Repeat("x", 0xffe0-len("ffe0shallow "))
		for err := error(nil); err == nil; {
			_, err = io.WriteString(w, line)
		}
	}))
	for address, want := range map[string]string{
		"http://" + silent.Addr().String(): "stall", "git://" + silent.Addr().String() + "/repo": "stall",
		loop.URL: "redirect loop", moving.URL: "redirect loop", dumb.URL: "dumb protocol", endless.URL: "64 MiB",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			var stall time.Duration
			if want == "stall" {
				stall = 50 * time.Millisecond
			}
			if err := fetchMain(t, address, stall); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v", address, err)
			}
		})
	}
}

func TestFaultySSH(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins for ssh are shell commands")
	}
	repo := gittest.Init(t)
	repo.Commit("one", nil)
	fetch := func(stall time.Duration, command string) error {
		return fetchMain(t, "host:repo", stall, "PATH="+os.Getenv("PATH"), "REPO="+repo.Dir, "GIT_SSH_COMMAND="+command+" #")
	}
	if err := fetch(0, `cd "$REPO"; if mkdir once; then printf 003f; else git upload-pack .; fi`); err != nil {
		t.Errorf("a connection that broke once: %v", err)
	}
	if err := fetch(50*time.Millisecond, "sleep 600"); err == nil || !strings.Contains(err.Error(), "stalled") {
		t.Errorf("a stall: got %v", err)
	}
}
