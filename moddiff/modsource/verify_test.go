package modsource

import (
	"errors"
	"io/fs"
	"testing"

	"github.com/moddiff/moddiff/internal/gosum"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

func TestTheDefaultSumDBYieldsToTheSettings(t *testing.T) {
	db := proxytest.NewSumDB(t, lib.Path+" "+lib.Version+"/go.mod "+gosum.Hash([]byte(otherMod))+"\n")
	dir, goproxy := t.TempDir(), "GOPROXY="+serveLib(t).URL
	cfg := Config{DefaultSumDB: db.Key + " " + db.URL, CacheDir: dir}
	wantError(t, open(t, cfg, goproxy), "", "checksum mismatch: the checksum database")
	if _, cached := open(t, cfg).cache.Get(cacheKind, lib.String()); cached {
		t.Error("the forged file was cached")
	}
	wantLib(t, open(t, cfg, goproxy, "GOSUMDB=off"), "")
}

func TestWhatTheDatabaseLacksIsNotCalledUnpublished(t *testing.T) {
	s := open(t, Config{}, "GOPROXY="+serveLib(t).URL, proxytest.NewSumDB(t, "").Setting())
	if _, err := s.GoMod(t.Context(), lib, ""); !isUnverified(err) || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestWhatNoProxyHasIsNotNamedToTheDatabase(t *testing.T) {
	db := proxytest.NewSumDB(t, "")
	s := open(t, Config{}, "GOPROXY="+proxytest.New(t, proxytest.Modules(nil)).URL, db.Setting())
	wantError(t, s, "", "404 Not Found")
	if db.Requests() > 0 {
		t.Errorf("the database had %d requests", db.Requests())
	}
}
