package proxytest

import (
	"crypto/rand"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/mod/sumdb"
	"golang.org/x/mod/sumdb/note"
)

// SumDBName is the name of every [SumDB]. It resolves nowhere, so reach one by its URL or through a proxy.
const SumDBName = "sumdb.invalid"

// A SumDB is a real checksum database on loopback.
type SumDB struct {
	*httptest.Server
	Key string // the verifier key, with which GOSUMDB starts

	signer   string
	requests atomic.Int64
}

// NewSumDB starts a database with a new key, which knows the lines of a go.sum. It ends with the test.
func NewSumDB(tb testing.TB, gosum string) *SumDB {
	signer, key, err := note.GenerateKey(rand.Reader, SumDBName)
	if err != nil {
		tb.Fatal(err)
	}
	return startSumDB(tb, signer, key, gosum)
}

// Fork starts a database that signs another log with the same key.
func (db *SumDB) Fork(tb testing.TB, gosum string) *SumDB {
	return startSumDB(tb, db.signer, db.Key, gosum)
}

func startSumDB(tb testing.TB, signer, key, gosum string) *SumDB {
	handler := sumdb.NewServer(sumdb.NewTestServer(signer, func(path, version string) (record []byte, err error) {
		for line := range strings.Lines(gosum) {
			if strings.HasPrefix(line, path+" "+version+" ") || strings.HasPrefix(line, path+" "+version+"/go.mod ") {
				record = append(record, line...)
			}
		}
		if record == nil {
			return nil, fs.ErrNotExist
		}
		return record, nil
	}))
	db := &SumDB{Key: key, signer: signer}
	db.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		db.requests.Add(1)
		handler.ServeHTTP(w, r)
	}))
	tb.Cleanup(db.Close)
	return db
}

// Setting returns the entry of an environment that names the database and its URL.
func (db *SumDB) Setting() string { return "GOSUMDB=" + db.Key + " " + db.URL }

// Requests returns how many requests the database has had.
func (db *SumDB) Requests() int { return int(db.requests.Load()) }

// ServeSumDB makes the proxy pass on requests for a database.
func (p *Proxy) ServeSumDB(db *SumDB) {
	const dir = "sumdb/" + SumDBName
	p.Fail(dir+"/supported", Always, Reply(""))
	p.Fail(dir+"/", Always, func(w http.ResponseWriter, r *http.Request, _ []byte) {
		http.StripPrefix("/"+dir, db.Config.Handler).ServeHTTP(w, r)
	})
}
