package web_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/moddiff/moddiff/internal/testkit/proxytest"
	"github.com/moddiff/moddiff/internal/web"
)

const content = "the whole content\n"

var files = fstest.MapFS{"file": {Data: []byte(content)}}

func quick(opts web.Options) *web.Client {
	opts.Backoff = time.Millisecond
	return web.New(opts)
}

func request(t *testing.T, url string) *http.Request {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	return req
}

// outcome is the body, the status or the error.
func outcome(resp *web.Response, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case resp.Status != http.StatusOK:
		return web.StatusText(resp.Status)
	}
	return string(resp.Body)
}

func TestFaults(t *testing.T) {
	for name, tt := range map[string]struct {
		fault proxytest.Fault
		cause string
	}{
		"429":           {proxytest.Status(429), "429 Too Many Requests"},
		"503":           {proxytest.Status(503), "503 Service Unavailable"},
		"reset":         {proxytest.Reset, "(4 attempts)"},
		"cut short":     {proxytest.CutShort, "cut short"},
		"stall":         {proxytest.Stall, "no progress"},
		"stall in body": {proxytest.StallInBody, "no progress"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := proxytest.New(t, files)
			var opts web.Options
			if strings.HasPrefix(name, "stall") {
				opts.Stall = time.Second
			}
			server.Fail("", 4+3, tt.fault)
			if got := outcome(quick(opts).Do(request(t, server.URL+"/file"))); !strings.Contains(got, tt.cause) || server.Count("") != 4 {
				t.Errorf("permanent: %q after %d requests", got, server.Count(""))
			}
			var streamed []byte
			_, err := quick(opts).Stream(request(t, server.URL+"/file"), func(resp *http.Response) (err error) {
				streamed, err = io.ReadAll(resp.Body)
				return err
			})
			if err != nil || string(streamed) != content {
				t.Errorf("temporary: %q, %v", streamed, err)
			}
		})
	}
}

func TestFinalAnswersAreNotRetried(t *testing.T) {
	var bomb bytes.Buffer
	zw := gzip.NewWriter(&bomb)
	_, _ = zw.Write(make([]byte, 3<<20))
	zw.Close()
	for name, tt := range map[string]struct {
		fault    proxytest.Fault
		cause    string
		requests int
	}{
		"403":                {proxytest.Status(403), "403 Forbidden", 1},
		"redirect loop":      {proxytest.RedirectLoop, "redirect loop", 10},
		"absurd Retry-After": {proxytest.RetryAfter(503, "99999999999999"), "Retry-After asks for", 1},
		"Retry-After date":   {proxytest.RetryAfter(429, time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)), "Retry-After asks for", 1},
		"endless":            {proxytest.Endless, "limit is 2 MiB", 1},
		"announced": {func(w http.ResponseWriter, r *http.Request, _ []byte) {
			proxytest.StallInBody(w, r, make([]byte, 3<<20))
		}, "limit is 2 MiB", 1},
		"compressed": {func(w http.ResponseWriter, _ *http.Request, _ []byte) {
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = w.Write(bomb.Bytes())
		}, "limit is 2 MiB", 1},
	} {
		t.Run(name, func(t *testing.T) {
			server := proxytest.New(t, files)
			server.Fail("", proxytest.Always, tt.fault)
			got := outcome(quick(web.Options{}).DoWith(request(t, server.URL+"/file"), web.Policy{Limit: 2 << 20}))
			if !strings.Contains(got, tt.cause) || server.Count("") != tt.requests {
				t.Errorf("%.100q after %d requests", got, server.Count(""))
			}
		})
	}
}

func TestReadAllAtTheLimit(t *testing.T) {
	for _, size := range []int{0, 1, 512, 513, 3 << 20} {
		data := bytes.Repeat([]byte("abcdefg"), size)[:size]
		if got, err := web.ReadAll(bytes.NewReader(data), int64(size)); err != nil || !bytes.Equal(got, data) {
			t.Errorf("%d bytes: read %d, %v", size, len(got), err)
		}
		if _, err := web.ReadAll(bytes.NewReader(append(data, 0)), int64(size)); !web.Permanent(err) {
			t.Errorf("one more than %d bytes: %v", size, err)
		}
	}
}

func TestRetryAfterIsWaitedOut(t *testing.T) {
	server := proxytest.New(t, files)
	server.Fail("", 1, proxytest.RetryAfter(502, "1"))
	start := time.Now()
	if got := outcome(quick(web.Options{}).Do(request(t, server.URL+"/file"))); got != content || time.Since(start) < time.Second {
		t.Errorf("%q after %v", got, time.Since(start))
	}
}

func TestBusyServerIsNotCrowdedAgain(t *testing.T) {
	const burst = 40
	server := proxytest.New(t, files)
	var arrived, done sync.WaitGroup
	arrived.Add(burst)
	server.Fail("", burst, func(w http.ResponseWriter, _ *http.Request, _ []byte) {
		arrived.Done()
		arrived.Wait()
		w.WriteHeader(http.StatusTooManyRequests)
	})
	var active atomic.Int32
	server.Fail("", proxytest.Always, func(w http.ResponseWriter, _ *http.Request, _ []byte) {
		defer active.Add(-1)
		if active.Add(1) > 4 {
			w.WriteHeader(http.StatusTooManyRequests)
		}
		time.Sleep(20 * time.Millisecond)
	})
	client := quick(web.Options{})
	for range burst {
		done.Go(func() {
			if got := outcome(client.Do(request(t, server.URL+"/file"))); got != "" {
				t.Error(got)
			}
		})
	}
	done.Wait()
}

func TestSlowProgressIsNoStall(t *testing.T) {
	server := proxytest.New(t, files)
	server.Fail("", 1, func(w http.ResponseWriter, _ *http.Request, body []byte) {
		for i := range body {
			_, _ = w.Write(body[i : i+1])
			_ = http.NewResponseController(w).Flush()
			time.Sleep(150 * time.Millisecond)
		}
	})
	if got := outcome(quick(web.Options{Stall: 2 * time.Second}).DoWith(request(t, server.URL+"/file"), web.Policy{Once: true})); got != content {
		t.Error(got)
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := proxytest.New(t, files)
	server.Fail("", 1, func(w http.ResponseWriter, r *http.Request, body []byte) {
		cancel()
		proxytest.Stall(w, r, body)
	})
	if _, err := quick(web.Options{}).Do(request(t, server.URL+"/file").WithContext(ctx)); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestRedirectsKeepSecrets(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		if to := r.FormValue("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
			return
		}
		_ = r.Header.Write(w)
	}
	first, other, plain := httptest.NewTLSServer(http.HandlerFunc(echo)), httptest.NewTLSServer(http.HandlerFunc(echo)), httptest.NewServer(http.HandlerFunc(echo))
	defer first.Close()
	defer other.Close()
	defer plain.Close()
	var logged bytes.Buffer
	client := quick(web.Options{
		TLS: first.Client().Transport.(*http.Transport).TLSClientConfig,
		Log: slog.New(slog.NewTextHandler(&logged, &slog.HandlerOptions{Level: slog.LevelDebug})),
	})
	follow := func(to string) string {
		req := request(t, strings.Replace(first.URL, "://", "://secret:secret@", 1)+"/?key=secret&to="+to)
		req.Header.Set("Authorization", "Bearer secret")
		req.Header.Set("Private-Token", "secret")
		return outcome(client.Do(req))
	}
	if got := follow("/moved"); !strings.Contains(got, "Bearer secret") {
		t.Errorf("the same host got:\n%s", got)
	}
	if got := follow(other.URL); strings.Contains(got, "secret") || !strings.Contains(got, "User-Agent") {
		t.Errorf("another port got:\n%s", got)
	}
	if got := follow(plain.URL); !strings.Contains(got, "from HTTPS to insecure") {
		t.Errorf("a downgrade gave: %s", got)
	}
	if got := logged.String(); strings.Contains(got, "secret") || !strings.Contains(got, "302 Found") {
		t.Errorf("log:\n%s", got)
	}
}

func TestUntrustedCertificateIsFinal(t *testing.T) {
	server := proxytest.Unstarted(files)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	if got := outcome(quick(web.Options{}).Do(request(t, server.URL+"/file"))); !strings.Contains(got, "certificate") || server.Connections() != 1 {
		t.Errorf("%q after %d connections", got, server.Connections())
	}
}

func TestProxyFromEnviron(t *testing.T) {
	var asked atomic.Value
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(r.Method + " " + r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	defer gateway.Close()
	_, err := quick(web.Options{Environ: []string{"HTTPS_PROXY=" + gateway.URL}}).Do(request(t, "https://modules.invalid/file"))
	if err == nil || asked.Load() != "CONNECT modules.invalid:443" {
		t.Errorf("the gateway saw %v; error: %v", asked.Load(), err)
	}
}

func TestBurstsShareConnections(t *testing.T) {
	for _, http2 := range []bool{false, true} {
		server := proxytest.Unstarted(files)
		server.EnableHTTP2 = http2
		server.StartTLS()
		defer server.Close()
		client := quick(web.Options{TLS: server.Client().Transport.(*http.Transport).TLSClientConfig})
		const width = 64
		for range 3 {
			var arrived, done sync.WaitGroup
			arrived.Add(width)
			server.Fail("", width, func(http.ResponseWriter, *http.Request, []byte) {
				arrived.Done()
				arrived.Wait()
			})
			for range width {
				done.Go(func() {
					if _, err := client.Do(request(t, server.URL+"/file")); err != nil {
						t.Error(err)
					}
				})
			}
			done.Wait()
		}
		if n := server.Connections(); http2 && n != 1 || n >= 2*width {
			t.Errorf("HTTP/2 %v: %d connections", http2, n)
		}
	}
}

func TestRedact(t *testing.T) {
	for url, want := range map[string]string{
		"https://host/a/@v/v1.0.0.mod":       "https://host/a/@v/v1.0.0.mod",
		"https://u:p@host/a/@latest":         "https://host/a/@latest",
		"https://token@host:8443":            "https://host:8443",
		"https://u:p/@#?%zz@host/x":          "https://host/x",
		"u:p@host/x":                         "host/x",
		"https://host/x?signature=s&by=a@b":  "https://host/x",
		"https://u:a?b=c@host/x":             "https://host/x",
		"file:///home/me@corp.example/proxy": "file:///home/me@corp.example/proxy",
		"https://host/\x1b[2J":               "https://host/\ufffd[2J",
	} {
		if got := web.Redact(url); got != want {
			t.Errorf("Redact(%q) = %q, want %q", url, got, want)
		}
	}
}
