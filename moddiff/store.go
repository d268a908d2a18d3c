package moddiff

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
)

// A Store caches build lists between runs. A key covers everything that its
// value depends on, so no entry is ever stale and any may be dropped.
// Get must return exactly what Put was given, or nothing.
// Both are called from many goroutines at once.
type Store interface {
	Get(key string) ([]byte, bool)
	Put(key string, value []byte)
}

// selectionVersion is part of every key. Raise it with any change that can
// alter a build list or its encoding.
const selectionVersion = 5

// listCache caches one module's build list, keyed by the hashes of its files.
//
// The go.mod of a published version never changes, so a list depends only on
// the tree's own files. Two of them are known beforehand: go.mod and go.sum, or
// go.work and go.work.sum. The entry under their hashes is the list, or else it
// names the other files, and the list is under the hashes of all the files.
type listCache struct {
	store Store
	tree  *Tree
	first []string
	ids   map[string]string // each file's hash when it was first looked up

	checksumDB func(path string) string // see [Verifier]
}

// An entry holds either the names of more files or the list.
type entry struct {
	more []string
	list BuildList

	verifiedBy []string // the checksum database of each of the list's MissingSums
}

// verifiedBy returns the checksum databases that today's settings want for a list.
func (c listCache) verifiedBy(l *BuildList) []string {
	var databases []string
	for _, m := range l.MissingSums {
		databases = append(databases, c.checksumDB(m.Path))
	}
	return databases
}

// key returns "" if a file cannot be read, since its content is then unknown.
func (c listCache) key(more []string) string {
	c.tree.prefetch(more)
	h := sha256.New()
	fmt.Fprintln(h, selectionVersion, c.tree.Published)
	for _, name := range slices.Concat(c.first, more) {
		id, known := c.ids[name]
		if !known {
			var err error
			if id, err = c.tree.fileID(name); err != nil {
				return ""
			}
			c.ids[name] = id
		}
		fmt.Fprintf(h, "%q %s\n", name, id)
	}
	return hex.EncodeToString(h.Sum(nil))
}

func (c listCache) get(more []string) *BuildList {
	key := c.key(more)
	if key == "" {
		return nil
	}
	data, ok := c.store.Get(key)
	if !ok {
		return nil
	}
	switch e, ok := decodeEntry(data, c.tree.Name); {
	case !ok:
		return nil
	case !slices.Equal(e.verifiedBy, c.verifiedBy(&e.list)):
		return nil
	case len(e.more) == 0:
		return &e.list
	case more == nil:
		return c.get(e.more)
	}
	return nil
}

// put caches a list that was computed from the given files.
func (c listCache) put(l *BuildList, files []string) {
	more := slices.DeleteFunc(slices.Clone(files), func(name string) bool { return slices.Contains(c.first, name) })
	put := func(key string, e *entry) {
		if data, ok := encodeEntry(e); ok && key != "" {
			c.store.Put(key, data)
		}
	}
	put(c.key(more), &entry{list: *l, verifiedBy: c.verifiedBy(l)})
	if len(more) > 0 {
		put(c.key(nil), &entry{more: more})
	}
}
