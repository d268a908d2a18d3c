package moddiff

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"golang.org/x/mod/module"
)

// A Store keeps the outcome of version selection between runs. A key covers
// everything that its value depends on, so no entry is ever stale and any may
// be dropped. Get must return exactly what Put was given, or nothing.
// Both are called from many goroutines at once.
type Store interface {
	Get(key string) ([]byte, bool)
	Put(key string, value []byte)
}

// selectionVersion is part of every key. Raise it with any change that can
// alter a build list or the form in which one is stored.
const selectionVersion = 1

// storeKey hashes the inputs of selection. The go.mod of a published version
// never changes, so those are the tree's own files. It returns "" if one of
// them cannot be read, since it is then unknown what they hold.
func storeKey(t *Tree, mm *mainModules) string {
	h := sha256.New()
	fmt.Fprintf(h, "%d %q %t %t\n", selectionVersion, mm.list.Dir, mm.workspace, t.Published)
	for _, name := range mm.list.Files {
		switch f := t.modFile(name); {
		case f.err == nil:
			fmt.Fprintf(h, "%q %x\n", name, f.hash)
		case errors.Is(f.err, fs.ErrNotExist):
			fmt.Fprintf(h, "%q absent\n", name)
		default:
			return ""
		}
	}
	for _, name := range mm.sumFiles {
		id, err := t.sumID(name)
		if err != nil {
			return ""
		}
		fmt.Fprintf(h, "%q %s\n", name, id)
	}
	return hex.EncodeToString(h.Sum(nil))
}

func store(s Store, key string, selected []module.Version) {
	var b bytes.Buffer
	for _, m := range selected {
		b.WriteString(spaced(m) + "\n")
	}
	s.Put(key, b.Bytes())
}

func loadStored(s Store, key string) ([]module.Version, bool) {
	if key == "" {
		return nil, false
	}
	data, ok := s.Get(key)
	selected := make([]module.Version, 0, bytes.Count(data, []byte("\n")))
	for line := range strings.Lines(string(data)) {
		path, version, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		selected = append(selected, module.Version{Path: path, Version: version})
	}
	return selected, ok
}
