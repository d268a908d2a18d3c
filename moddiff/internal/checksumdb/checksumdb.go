// Package checksumdb looks up hashes in a checksum database, and caches those
// whose proofs hold. The caller makes the requests.
package checksumdb

import (
	"errors"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/sumdb"

	"github.com/moddiff/moddiff/internal/cache"
	"github.com/moddiff/moddiff/internal/gosum"
	"github.com/moddiff/moddiff/internal/text"
)

// The kinds of cache entries. Each key starts with the database's own.
const (
	kindLookup = "sum"   // the go.sum lines of a version, once proved
	kindTile   = "sumdb" // a tile, or the latest tree head
)

// A ProofError reports an answer that the database did not sign, that
// contradicts an earlier one, or that lacks the hash. The go command stops there.
type ProofError struct{ reason string }

func (e *ProofError) Error() string { return e.reason }

// Config says which database to ask, and how.
type Config struct {
	Setting
	Cache      *cache.Cache
	GoCacheDir string // where the go command caches databases' files, or ""; it is only read

	// Fetch returns a file of the database, such as "lookup/PATH@VERSION".
	// It is called from many goroutines at once.
	Fetch func(file string) ([]byte, error)
}

// A DB is safe for concurrent use. It remembers its answers, failures too.
type DB struct {
	ops    *clientOps
	client *sumdb.Client
}

// Open returns a database, which has read nothing yet.
func Open(cfg Config) *DB {
	ops := &clientOps{Config: cfg, failures: map[string]error{}}
	return &DB{ops: ops, client: sumdb.NewClient(ops)}
}

// A File is one of the two files of a module version.
type File struct {
	module.Version
	GoMod bool // or else the zip
}

// Hash returns the "h1:" hash of a file. An error is one of [Config.Fetch], or a [*ProofError].
func (db *DB) Hash(f File) (string, error) {
	key := db.ops.Key + " " + f.String()
	lines, cached := db.ops.Cache.Get(kindLookup, key)
	if !cached {
		var err error
		if lines, err = db.lookUp(f.Version); err != nil {
			return "", err
		}
	}
	hash := ""
	gosum.Scan(lines, func(line gosum.Line) {
		if line.Module == f.Version && line.GoMod == f.GoMod && hash == "" {
			hash = line.Hash
		}
	})
	if hash == "" {
		return "", &ProofError{"its record has no hash for the file"}
	}
	if !cached {
		db.ops.Cache.Put(kindLookup, key, lines)
	}
	return hash, nil
}

// lookUp returns both go.sum lines of m, which are in one record.
func (db *DB) lookUp(m module.Version) ([]byte, error) {
	var all []string
	for _, version := range []string{m.Version, m.Version + "/go.mod"} {
		lines, err := db.client.Lookup(m.Path, version)
		if err != nil {
			return nil, db.explain(m, err)
		}
		all = append(all, lines...)
	}
	return []byte(strings.Join(all, "\n")), nil
}

// explain tells a failed request from a failed proof, since the client returns both as mere text.
func (db *DB) explain(m module.Version, err error) error {
	if db.ops.forked.Load() {
		return &ProofError{"its log contradicts one that it signed before"}
	}
	path, pathErr := module.EscapePath(m.Path)
	version, versionErr := module.EscapeVersion(m.Version)
	if malformed := errors.Join(pathErr, versionErr); malformed != nil {
		return malformed
	}
	if failure := db.ops.failure("/lookup/" + path + "@" + version); failure != nil {
		return failure
	}
	firstLine, _, _ := strings.Cut(err.Error(), "\n") // the rest quotes the server
	return &ProofError{text.Line(firstLine)}
}
