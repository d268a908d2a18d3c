package moddiff

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
)

// A Store keeps build lists between runs. A key covers everything that its
// value depends on, so no entry is ever stale and any may be dropped.
// Get must return exactly what Put was given, or nothing.
// Both are called from many goroutines at once.
type Store interface {
	Get(key string) ([]byte, bool)
	Put(key string, value []byte)
}

// selectionVersion is part of every key. Raise it with any change that can
// alter a build list or the form in which one is stored.
const selectionVersion = 1

// A shelf is the part of a Store that is about one module of one tree.
//
// The go.mod of a published version never changes, so a list depends only on
// the tree's own files. Two of them are known beforehand: go.mod and go.sum, or
// go.work and its sums. The entry under their hashes is the list, or else names
// the other files, and then the list is under the hashes of all.
type shelf struct {
	store Store
	tree  *Tree
	first []string
	ids   map[string]string // of the files, as they were when first asked for
}

// An entry has more or list.
type entry struct {
	more []string
	list BuildList
}

// key returns "" if a file cannot be read, since it is then unknown what it holds.
func (s shelf) key(more []string) string {
	s.tree.prefetch(more)
	h := sha256.New()
	fmt.Fprintln(h, selectionVersion, s.tree.Published)
	for _, name := range slices.Concat(s.first, more) {
		id, known := s.ids[name]
		if !known {
			var err error
			if id, err = s.tree.fileID(name); err != nil {
				return ""
			}
			s.ids[name] = id
		}
		fmt.Fprintf(h, "%q %s\n", name, id)
	}
	return hex.EncodeToString(h.Sum(nil))
}

func (s shelf) get(more []string) *BuildList {
	key := s.key(more)
	if key == "" {
		return nil
	}
	data, ok := s.store.Get(key)
	if !ok {
		return nil
	}
	switch e, ok := decodeEntry(data, s.tree.Name); {
	case !ok:
		return nil
	case len(e.more) == 0:
		return &e.list
	case more == nil:
		return s.get(e.more)
	}
	return nil
}

// put keeps a list that was made from the given files.
func (s shelf) put(l *BuildList, files []string) {
	more := slices.DeleteFunc(slices.Clone(files), func(name string) bool { return slices.Contains(s.first, name) })
	put := func(key string, e *entry) {
		if data, ok := encodeEntry(e); ok && key != "" {
			s.store.Put(key, data)
		}
	}
	put(s.key(more), &entry{list: *l})
	if len(more) > 0 {
		put(s.key(nil), &entry{more: more})
	}
}
