package checksumdb

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/moddiff/moddiff/internal/web"
)

// MaxFile bounds a record or a tile. Real ones have a few kilobytes.
const MaxFile = 1 << 20

// clientOps is the input and output of a [sumdb.Client].
type clientOps struct {
	Config
	forked atomic.Bool // the database has signed two logs that contradict each other

	mu          sync.Mutex
	failures    map[string]error // of lookups, by their path
	tileFailure error            // the first
}

func (o *clientOps) ReadRemote(path string) ([]byte, error) {
	data, err := o.Fetch(strings.TrimPrefix(path, "/"))
	if err == nil {
		return data, nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if strings.HasPrefix(path, "/lookup/") {
		o.failures[path] = err
	} else {
		o.tileFailure = cmp.Or(o.tileFailure, err)
	}
	return nil, err
}

// failure returns the error of a request that the lookup at path may have needed.
func (o *clientOps) failure(path string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return cmp.Or(o.failures[path], o.tileFailure)
}

func (o *clientOps) ReadConfig(file string) ([]byte, error) {
	if file == "key" {
		return []byte(o.Key), nil
	}
	head, _ := o.Cache.Get(kindTile, o.Key+" "+file) // without one, the log starts empty
	return head, nil
}

// WriteConfig takes no lock. At worst, a parallel run puts back an earlier head of the same log.
func (o *clientOps) WriteConfig(file string, _, head []byte) error {
	o.Cache.Put(kindTile, o.Key+" "+file, head)
	return nil
}

// ReadCache falls back on the go command's files, whose proofs the client checks again.
func (o *clientOps) ReadCache(file string) ([]byte, error) {
	if data, ok := o.Cache.Get(kindTile, o.Key+" "+file); ok {
		return data, nil
	}
	if o.GoCacheDir == "" {
		return nil, fs.ErrNotExist
	}
	data, err := web.ReadFile(filepath.Join(o.GoCacheDir, filepath.FromSlash(file)), MaxFile)
	if err == nil && len(data) == 0 { // the go command is about to write it
		return nil, fs.ErrNotExist
	}
	return data, err
}

// WriteCache leaves out lookups, of which [DB.Hash] caches the proved lines.
func (o *clientOps) WriteCache(file string, data []byte) {
	if !strings.HasPrefix(file, o.Name+"/lookup/") {
		o.Cache.Put(kindTile, o.Key+" "+file, data)
	}
}

func (o *clientOps) Log(string) {}

func (o *clientOps) SecurityError(string) { o.forked.Store(true) }
