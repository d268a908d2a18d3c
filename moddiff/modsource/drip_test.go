package modsource

import (
	"testing"
	"time"

	"github.com/moddiff/moddiff/internal/testkit/proxytest"
	"github.com/moddiff/moddiff/internal/web"
)

func TestDrippingProxy(t *testing.T) {
	t.Parallel()
	server, release := serveRelease(t)
	server.Fail("", proxytest.Always, proxytest.Drip(1, time.Hour))
	s := open(t, Config{CacheDir: t.TempDir()}, "GOPROXY="+server.URL)
	s.client = web.New(web.Options{Stall: 400 * time.Millisecond})
	wantError(t, s, "", server.URL, "timed out", "KiB a second")
	wantZipError(t, s, release.Sum, false, "KiB a second")

	server.Reset()
	server.Fail("", proxytest.Always, proxytest.Drip(1000, time.Hour))
	s.deadline = 100 * time.Millisecond
	wantError(t, s, "", server.URL, "not complete after")
}
