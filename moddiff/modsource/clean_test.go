package modsource

import (
	"net/http"
	"testing"

	"github.com/moddiff/moddiff/internal/cache"
)

func TestADownloadSurvivesACleanOfTheCache(t *testing.T) {
	server, release := serveRelease(t)
	dir := t.TempDir()
	server.Fail(".zip", 1, func(w http.ResponseWriter, _ *http.Request, body []byte) {
		if entries(dir) != 1 {
			t.Errorf("the cache counts %d files, want the unfinished one", entries(dir))
		}
		if err := cache.Open(dir).Clean(); err != nil {
			t.Error(err)
		}
		_, _ = w.Write(body)
	})
	wantZip(t, open(t, Config{CacheDir: dir}, "GOPROXY="+server.URL, "TMPDIR="+t.TempDir()), release.Sum)
}
