package modsource

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/moddiff/moddiff/internal/cache"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

const (
	libCode = "package lib\n"
	libZip  = "example.com/!lib/@v/v1.0.0-!r!c.zip"
)

func libRelease() proxytest.Release {
	return proxytest.NewRelease(lib.String(), proxytest.Files{"go.mod": "module example.com/Lib\n", "lib.go": libCode})
}

func serveRelease(t *testing.T) (*proxytest.Proxy, proxytest.Release) {
	release, files := libRelease(), fstest.MapFS{}
	release.AddTo(files)
	return proxytest.New(t, files), release
}

func wantZip(t *testing.T, s *Source, sum string) {
	t.Helper()
	z, err := s.Zip(t.Context(), lib, sum)
	if err != nil {
		t.Error(err)
		return
	}
	defer z.Close()
	if data, err := fs.ReadFile(z, lib.String()+"/lib.go"); string(data) != libCode {
		t.Errorf("got %q, %v", data, err)
	}
}

func wantZipError(t *testing.T, s *Source, sum string, bad bool, part string) {
	t.Helper()
	_, err := s.Zip(t.Context(), lib, sum)
	if _, is := errors.AsType[*BadZipError](err); err == nil || is != bad || !strings.Contains(err.Error(), part) {
		t.Errorf("got %T %v; want an error with %q, of a bad zip: %v", err, err, part, bad)
	}
}

func filesIn(dir string) (names []string) {
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	return names
}

func TestZipIsDownloadedOnce(t *testing.T) {
	server, release := serveRelease(t)
	server.SetDelay(20 * time.Millisecond)
	cfg := Config{CacheDir: t.TempDir()}
	s := open(t, cfg, "GOPROXY="+server.URL)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() { wantZip(t, s, release.Sum) })
	}
	wg.Wait()
	wantZip(t, open(t, cfg, "GOPROXY=off"), release.Sum)
	if n := server.Count(".zip"); n != 1 || s.ZipBytes() != int64(len(release.Zip)) {
		t.Errorf("%d requests and %d bytes, want 1 and %d", n, s.ZipBytes(), len(release.Zip))
	}
	wantZipError(t, open(t, cfg, "GOPROXY="+server.URL), libSum, true, "checksum mismatch")

	if err := cache.Open(cfg.CacheDir).Clean(); err != nil || len(filesIn(cfg.CacheDir)) > 0 {
		t.Errorf("clean left %v, %v", filesIn(cfg.CacheDir), err)
	}
	wantZip(t, s, release.Sum)
}

func TestZipDamagedInOurCache(t *testing.T) {
	server, release := serveRelease(t)
	cfg := Config{CacheDir: t.TempDir()}
	wantZip(t, open(t, cfg, "GOPROXY="+server.URL), release.Sum)
	other := proxytest.NewRelease(lib.String(), proxytest.Files{"lib.go": "package other\n"})
	for _, name := range filesIn(cfg.CacheDir) {
		if err := os.WriteFile(name, other.Zip, 0o600); err != nil {
			t.Fatal(err)
		}
		server.Reset()
		wantZip(t, open(t, cfg, "GOPROXY="+server.URL), release.Sum)
		if server.Count(".zip") != 1 {
			t.Errorf("%s was believed", name)
		}
	}
}

func TestZipOutsideTheCache(t *testing.T) {
	server, release := serveRelease(t)
	blocked := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(blocked, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, tt := range []struct{ name, dir, sum string }{
		{"no cache", "", release.Sum}, {"unwritable", blocked, release.Sum}, {"no hash", t.TempDir(), ""},
	} {
		server.Reset()
		temp := t.TempDir()
		s := open(t, Config{CacheDir: tt.dir}, "GOPROXY="+server.URL, "TMPDIR="+temp)
		wantZip(t, s, tt.sum)
		wantZip(t, s, tt.sum)
		s.Close()
		if n := server.Count(".zip"); n != 1 || entries(tt.dir) > 0 || len(filesIn(temp)) > 0 {
			t.Errorf("%s: %d requests, %d cached, left %v", tt.name, n, entries(tt.dir), filesIn(temp))
		}
	}
}

// declaring returns a zip whose one file claims a size.
func declaring(t *testing.T, size uint64) string {
	var b bytes.Buffer
	z := zip.NewWriter(&b)
	w, err := z.CreateRaw(&zip.FileHeader{Name: lib.String() + "/big", UncompressedSize64: size, CompressedSize64: 4})
	if err != nil {
		t.Fatal(err)
	}
	_, _ = w.Write([]byte("data"))
	z.Close()
	return b.String()
}

func TestZipFaults(t *testing.T) {
	whole := string(libRelease().Zip)
	packed := func(names ...string) proxytest.Fault {
		files := proxytest.Files{}
		for _, name := range names {
			files[strings.Replace(name, "~", lib.String(), 1)] = ""
		}
		return proxytest.Reply(string(proxytest.Zip(files)))
	}
	hangUp := func(w http.ResponseWriter, r *http.Request, body []byte) { proxytest.Unframed(w, r, body[:100]) }
	for _, tt := range []struct {
		name    string
		fault   proxytest.Fault
		bad     bool
		want    string
		retried bool
	}{
		{"other content", packed("~/lib.go"), true, "checksum mismatch", false},
		{"cut in transit", proxytest.CutShort, true, "cut short", true},
		{"cut by hanging up", hangUp, true, "cut short", true},
		{"cut at rest", proxytest.Reply(whole[:len(whole)-9]), true, "cut short", false},
		{"empty", proxytest.Reply(""), true, "cut short", false},
		{"name leaves", packed("~/../../x.go"), true, `/../../x.go"`, false},
		{"absolute name", packed("/x.go"), true, `"/x.go"`, false},
		{"backslash", packed(`~/..\x.go`), true, "may not have", false},
		{"line break", packed("~/a\n::error::b"), true, `a\n::error::b`, false},
		{"another module", packed("example.com/other@v1.0.0/x.go"), true, "may not have", false},
		{"names collide", packed("~/a.go", "~/A.go"), true, "collision", false},
		{"unpacks too large", proxytest.Reply(declaring(t, 501<<20)), true, "500 MiB", false},
		{"lies about a size", proxytest.Reply(declaring(t, 2)), true, "damaged", false},
		{"announced too large", func(w http.ResponseWriter, _ *http.Request, _ []byte) {
			w.Header().Set("Content-Length", strconv.Itoa(501<<20))
		}, true, "500 MiB", false},
		{"login page", proxytest.LoginPage, false, "HTML page", false},
		{"absent", proxytest.Status(404), false, "404 Not Found", false},
		{"failing", proxytest.Status(502), false, "502 Bad Gateway", true},
	} {
		t.Run(tt.name, func(t *testing.T) {
			server, release := serveRelease(t)
			dir := t.TempDir()
			s := open(t, Config{CacheDir: dir}, "GOPROXY="+server.URL, "TMPDIR="+dir)
			server.Fail(".zip", proxytest.Always, tt.fault)
			wantZipError(t, s, release.Sum, tt.bad, tt.want)
			wantZipError(t, s, release.Sum, tt.bad, server.URL)
			if left := filesIn(dir); len(left) > 0 {
				t.Errorf("left %v", left)
			}
			server.Reset()
			if tt.retried {
				server.Fail(".zip", 2, tt.fault)
			}
			wantZip(t, s, release.Sum)
		})
	}
}

func TestZipFollowsGOPROXY(t *testing.T) {
	good, release := serveRelease(t)
	broken, _ := serveRelease(t)
	broken.Fail(".zip", proxytest.Always, proxytest.Reply("PK"))
	files, empty := fstest.MapFS{}, fileURL(t.TempDir())
	release.AddTo(files)
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	wantZip(t, open(t, Config{}, "GOPROXY="+empty+","+good.URL), release.Sum)
	wantZip(t, open(t, Config{}, "GOPROXY="+broken.URL+"|"+good.URL), release.Sum)
	wantZipError(t, open(t, Config{}, "GOPROXY="+broken.URL+","+good.URL), release.Sum, true, "cut short")
	wantZipError(t, open(t, Config{}, "GOPROXY="+broken.URL+"|"+empty), release.Sum, true, "cut short")
	wantZipError(t, open(t, Config{}, "GOPROXY="+empty+",off"), release.Sum, false, "GOPROXY=off")
	wantZipError(t, open(t, Config{}, "GOPROXY="+fileURL(dir)), libSum, true, "checksum mismatch")

	good.Reset()
	wantZip(t, open(t, Config{Offline: true}, "GOPROXY="+good.URL+","+fileURL(dir)), release.Sum)
	wantZipError(t, open(t, Config{Offline: true}, "GOPROXY="+good.URL), release.Sum, false, "offline")
	wantZipError(t, open(t, Config{}, "GOPROXY="+good.URL, "GOPRIVATE=example.com"), release.Sum, false, "not on PATH")
	if asked := good.Requests(); len(asked) > 0 {
		t.Errorf("the proxy was asked for %v", asked)
	}
}

func TestZipInGoCache(t *testing.T) {
	server, release := serveRelease(t)
	modCache, ours := t.TempDir(), t.TempDir()
	cmd := exec.CommandContext(t.Context(), "go", "mod", "download", "-modcacherw", "-json", lib.String())
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "GOENV=off", "GOFLAGS=", "GOPRIVATE=", "GONOPROXY=",
		"GOSUMDB=off", "GOPROXY="+server.URL, "GOMODCACHE="+modCache)
	if out, err := cmd.CombinedOutput(); err != nil || !bytes.Contains(out, []byte(release.Sum)) {
		t.Fatalf("want the hash %s: %v\n%s", release.Sum, err, out)
	}
	source := func(proxy string) *Source {
		return open(t, Config{CacheDir: ours}, "GOPROXY="+proxy, "GOMODCACHE="+modCache)
	}
	name := filepath.Join(modCache, "cache", "download", libZip)
	write := func(name string, data []byte) {
		if err := os.WriteFile(name, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	wantZip(t, source("off"), release.Sum)
	wantZipError(t, source(server.URL), libSum, true, name)

	write(name+"hash", make([]byte, len(release.Sum))) // as a power cut leaves it
	wantZip(t, source("off"), release.Sum)
	wantZipError(t, source("off"), libSum, true, release.Sum)
	if entries(ours) > 0 {
		t.Error("a zip of Go's cache was copied")
	}

	write(name, release.Zip[:50])
	wantZipError(t, source("off"), release.Sum, true, "cut short")
	wantZip(t, source(server.URL), release.Sum)
}

func TestZipOutlivesACancelledCaller(t *testing.T) {
	server, release := serveRelease(t)
	started := make(chan struct{})
	server.Fail(".zip", 1, func(w http.ResponseWriter, r *http.Request, body []byte) {
		close(started)
		proxytest.StallInBody(w, r, body)
	})
	s := open(t, Config{CacheDir: t.TempDir()}, "GOPROXY="+server.URL)
	ctx, cancel := context.WithCancel(t.Context())
	var wg sync.WaitGroup
	wg.Go(func() {
		if _, err := s.Zip(ctx, lib, release.Sum); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
	<-started
	time.AfterFunc(20*time.Millisecond, cancel)
	wantZip(t, s, release.Sum)
	wg.Wait()
}
