package cache

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// fileKind starts the name of content that is too large to hold in memory. Such
// a file has no header, so that a library can open it by name. An ordinary
// entry holds its SHA-256, from which its name follows.
const fileKind = "file"

// A Draft is a file that may become part of the cache.
type Draft struct {
	cache *Cache
	file  *os.File
	hash  hash.Hash
	size  int64
}

// NewDraft starts a file. The caller ends it with [Draft.Commit] or [Draft.Discard].
func (c *Cache) NewDraft() (*Draft, error) {
	if c.root == "" {
		return nil, fs.ErrNotExist
	}
	f, err := c.createTemp(entryName(fileKind, ""))
	if err != nil {
		return nil, err
	}
	return &Draft{cache: c, file: f, hash: sha256.New()}, nil
}

// Name returns where what was written so far can be read.
func (d *Draft) Name() string { return d.file.Name() }

func (d *Draft) Write(p []byte) (int, error) {
	n, err := d.file.Write(p)
	d.hash.Write(p[:n])
	d.size += int64(n)
	return n, err
}

// Commit puts the file under kind and key, and returns its new name.
// After an error, nothing is left of it.
func (d *Draft) Commit(kind, key string) (string, error) {
	sum := d.hash.Sum(nil)
	name := d.cache.fileName(sum)
	if err := d.file.Close(); err != nil {
		os.Remove(d.Name())
		return "", err
	}
	if err := os.Rename(d.Name(), name); err != nil {
		os.Remove(d.Name())
		// Windows does not replace a file that another process has open.
		if !intact(name, sum) {
			return "", err
		}
	}
	d.cache.written.Add(space(d.size) / fileShare)
	d.cache.Put(kind, key, sum)
	return name, nil
}

// Discard removes the file.
func (d *Draft) Discard() {
	d.file.Close()
	os.Remove(d.Name())
}

// GetFile returns the name of the file that was last committed under kind and
// key. It reads the file through, and one that is damaged counts as absent.
func (c *Cache) GetFile(kind, key string) (string, bool) {
	sum, ok := c.Get(kind, key)
	if !ok {
		return "", false
	}
	name := c.fileName(sum)
	return name, intact(name, sum)
}

func (c *Cache) fileName(sum []byte) string {
	return filepath.Join(c.dir, entryName(fileKind, string(sum)))
}

// intact reports whether a file has that SHA-256, and if so marks it as used.
func intact(name string, sum []byte) bool {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(name)
	if err != nil {
		return false
	}
	h := sha256.New()
	_, err = io.Copy(h, f)
	if errors.Join(err, f.Close()) != nil || !bytes.Equal(h.Sum(nil), sum) {
		return false
	}
	markUsed(name, info)
	return true
}
