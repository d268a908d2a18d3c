// Package vulndb tells which entries of the Go vulnerability database a drift
// fixes and introduces. It matches by version, not by reachable code.
package vulndb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/moddiff/moddiff/internal/memo"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/internal/web"
)

// DefaultURL is the database of the Go security team.
const DefaultURL = "https://vuln.go.dev"

// ErrUnreadable is in every error about a database, and ErrOffline in that of a server while offline.
var (
	ErrUnreadable = errors.New("cannot read the vulnerability database")
	ErrOffline    = errors.New("it needs the network, which is turned off")
)

// A DB is a database in the v1 layout. It reads each file once at most, and is
// safe for concurrent use.
type DB struct {
	name   string   // for messages, without secrets
	dir    string   // of a local database
	url    *url.URL // of a remote one
	client *web.Client
	slots  *semaphore.Weighted // one for each request in flight

	index   memo.Map[struct{}, index]
	entries memo.Map[string, *entry] // by ID
}

type index struct {
	ids    map[string][]string // by module path
	suffix string              // of every file: ".json" or ".json.gz"
}

// Open returns the database at an HTTP(S) URL, at a file URL or in a directory.
// It reads nothing yet. A server gets at most concurrency requests at once; 0 means a default.
func Open(location string, client *web.Client, offline bool, concurrency int) (*DB, error) {
	if !strings.Contains(location, "://") {
		return &DB{name: location, dir: location}, nil
	}
	db := &DB{name: web.Host(location), client: client, slots: semaphore.NewWeighted(int64(cmp.Or(concurrency, parallelReads)))}
	u, err := url.Parse(location)
	switch {
	case err == nil && u.Scheme == "file":
		db.name = web.Redact(location) // a directory, whose name helps and is no token
		db.dir, err = web.FilePath(u)
	case err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "":
		err = errors.New("not an https://, http:// or file:// URL")
	case offline:
		err = ErrOffline
	default:
		db.url = u
	}
	if err != nil {
		return nil, db.unreadable(err)
	}
	return db, nil
}

func (db *DB) unreadable(err error) error {
	return text.Errorf("%w %s", ErrUnreadable, db.name).Because(err)
}

// readIndex also learns whether the files are compressed. Servers have them so,
// and directories do not, but a mirror of either may be the other.
func (db *DB) readIndex(ctx context.Context) (index, error) {
	suffixes := []string{".json.gz", ".json"}
	if db.dir != "" {
		suffixes = []string{".json", ".json.gz"}
	}
	ids := map[string][]string{}
	decode := func(data []byte) error { return decodeIndex(data, ids) }
	err := db.read(ctx, "index/modules"+suffixes[0], decode)
	if errors.Is(err, fs.ErrNotExist) {
		if other := db.read(ctx, "index/modules"+suffixes[1], decode); !errors.Is(other, fs.ErrNotExist) {
			return index{ids, suffixes[1]}, other
		}
	}
	return index{ids, suffixes[0]}, err
}

func decodeIndex(data []byte, ids map[string][]string) error {
	var modules []struct {
		Path  string
		Vulns []struct{ ID string }
	}
	if err := unmarshal(data, &modules, indexLimit); err != nil {
		return err
	}
	clear(ids)
	for _, m := range modules {
		if m.Path == "" {
			return errors.New("it lists a module without a path")
		}
		for _, v := range m.Vulns {
			if !validID(v.ID) {
				return fmt.Errorf("it lists a malformed ID, %.50q", v.ID)
			}
			ids[m.Path] = append(ids[m.Path], v.ID)
		}
	}
	if len(ids) == 0 {
		return errors.New("it lists no entries")
	}
	return nil
}

// validID reports whether id is safe in a file name, a URL and any output.
func validID(id string) bool {
	const alphanumeric = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	return id != "" && id[0] != '.' && strings.Trim(id, alphanumeric+"-_.") == ""
}

func (db *DB) entry(ctx context.Context, id, suffix string) (*entry, error) {
	return db.entries.Get(ctx, id, func() (e *entry, err error) {
		err = db.read(ctx, "ID/"+id+suffix, func(data []byte) (err error) {
			e, err = decodeEntry(data, id)
			return err
		})
		return e, err
	})
}

// read passes a file to decode. A server gets more than one chance to satisfy it.
func (db *DB) read(ctx context.Context, name string, decode func([]byte) error) (err error) {
	if db.dir == "" {
		err = db.download(ctx, name, decode)
	} else {
		var data []byte
		if data, err = web.ReadFile(filepath.Join(db.dir, filepath.FromSlash(name)), web.MaxBody); err == nil {
			err = decode(data)
		}
	}
	if err != nil {
		return text.Errorf("%s: %w", name, text.WithoutPath(err))
	}
	return nil
}

func (db *DB) download(ctx context.Context, name string, decode func([]byte) error) error {
	ctx = web.WithSecretPath(ctx, db.url.Path)
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, db.url.JoinPath(name).String(), nil)
	if err != nil {
		return web.Cause(err)
	}
	if err := db.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer db.slots.Release(1)
	resp, err := db.client.DoWith(req, web.Policy{Check: func(resp *web.Response) error { return decode(resp.Body) }})
	if err == nil && resp.Status != http.StatusOK {
		return statusError(resp.Status)
	}
	return err
}

type statusError int

func (e statusError) Error() string { return web.StatusText(int(e)) }

// Is counts 403, which is how a storage bucket says that it lacks a file.
func (e statusError) Is(target error) bool {
	return target == fs.ErrNotExist && (e == http.StatusNotFound || e == http.StatusGone || e == http.StatusForbidden)
}
