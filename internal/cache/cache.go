// Package cache stores results on disk between runs. Any number of processes
// may share a cache and die at any moment: an entry is read whole and intact or
// not at all, and no failure costs more than speed.
//
// An entry is one file, moddiff-v1/KIND-HASH, where HASH is of the key. It
// holds the SHA-256 of kind, key and data, and then the data. Large content
// has a file of its own beside its entry: see [Cache.NewDraft].
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/moddiff/moddiff/internal/environ"
)

const (
	formatPrefix = "moddiff-v"
	format       = formatPrefix + "1"
	nameHashLen  = 16 // bytes of the key's hash in a file's name
	tempMark     = ".tmp"

	maxEntry = 64 << 20
	day      = 24 * time.Hour
)

// Dir returns the cache's directory: MODDIFF_CACHE, or else moddiff in the
// user's cache directory, or else "".
func Dir(env []string) string {
	if dir := environ.Get(env, "MODDIFF_CACHE"); dir != "" {
		return dir
	}
	if dir := environ.CacheDir(env); dir != "" {
		return filepath.Join(dir, "moddiff")
	}
	return ""
}

// A Cache is a directory of entries. It is safe for concurrent use.
type Cache struct {
	root, dir string       // dir is the current format's directory in root
	limit     int64        // of the space that all entries take
	written   atomic.Int64 // space taken by Put since the last Trim
	created   atomic.Bool  // dir did not exist before Put
}

// Open returns the cache in dir, without touching the disk.
// If dir is "", the cache holds nothing.
func Open(dir string) *Cache {
	return &Cache{root: dir, dir: filepath.Join(dir, format), limit: MaxSize}
}

// Get returns what was last put under kind and key. An entry that is damaged,
// cut short or under another key's name counts as absent.
func (c *Cache) Get(kind, key string) ([]byte, bool) {
	return c.GetIf(kind, key, func(int64) bool { return true })
}

// GetIf is [Cache.Get], but reads the entry only if admit accepts its size.
func (c *Cache) GetIf(kind, key string, admit func(size int64) bool) ([]byte, bool) {
	if c.root == "" {
		return nil, false
	}
	name := filepath.Join(c.dir, entryName(kind, key))
	info, err := os.Stat(name)
	if err != nil || !isEntry(info) || !admit(info.Size()) {
		return nil, false
	}
	entry, err := os.ReadFile(name)
	if err != nil || len(entry) < sha256.Size {
		return nil, false
	}
	data := entry[sha256.Size:]
	if !bytes.Equal(entry[:sha256.Size], checksum(kind, key, data)) {
		return nil, false
	}
	markUsed(name, info)
	return data, true
}

// markUsed lets the time of modification stand for the last use, to within a day.
func markUsed(name string, info fs.FileInfo) {
	if now := time.Now(); now.Sub(info.ModTime()) > day {
		_ = os.Chtimes(name, now, now)
	}
}

// Put stores data under kind and key, if it can and data is at most 64 MiB.
// The kind is a short word in lower case; the key is any string.
func (c *Cache) Put(kind, key string, data []byte) {
	if c.root == "" || len(data) > maxEntry {
		return
	}
	name := entryName(kind, key)
	f, err := c.createTemp(name)
	if err != nil {
		return
	}
	// There is no fsync: what a power cut leaves behind fails its checksum.
	_, err = f.Write(append(checksum(kind, key, data), data...))
	if errors.Join(err, f.Close()) != nil || os.Rename(f.Name(), filepath.Join(c.dir, name)) != nil {
		os.Remove(f.Name())
		return
	}
	c.written.Add(space(int64(sha256.Size + len(data))))
}

func (c *Cache) createTemp(name string) (*os.File, error) {
	f, err := os.CreateTemp(c.dir, name+tempMark)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(c.dir, 0o700) == nil {
		c.created.Store(true)
		f, err = os.CreateTemp(c.dir, name+tempMark)
	}
	return f, err
}

func entryName(kind, key string) string {
	sum := sha256.Sum256([]byte(key))
	return kind + "-" + hex.EncodeToString(sum[:nameHashLen])
}

func checksum(kind, key string, data []byte) []byte {
	h := sha256.New()
	keySum := sha256.Sum256([]byte(key))
	h.Write(keySum[:])
	_, _ = io.WriteString(h, kind+"\n")
	h.Write(data)
	return h.Sum(nil)
}

// isEntry reports whether a file has the type and the size of an entry with its hash.
func isEntry(info fs.FileInfo) bool {
	return info.Mode().IsRegular() && sha256.Size <= info.Size() && info.Size() <= sha256.Size+maxEntry
}
