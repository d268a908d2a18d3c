package license

import (
	"encoding/hex"
	"encoding/json"
	"strings"
	"sync"

	"github.com/moddiff/moddiff/moddiff"
)

// keyPrefix stands before a text's hash in the store. Raise its number with any change to the readings.
const keyPrefix = "license 8 "

// A Namer reads licence files. It loads patterns only for a text that it has not seen,
// and only those that could match. It is safe for concurrent use.
type Namer struct {
	Store moddiff.Store // may be nil

	mu           sync.Mutex
	seen         map[string]reading
	common, rare scanner // a scanner is large, so there is one rare one at a time
}

// Terms returns what files say.
func (n *Namer) Terms(files []File) (Terms, error) {
	var t Terms
	for _, f := range files {
		r, err := n.cached(f)
		if err != nil {
			return Terms{}, err
		}
		r.file = f
		t.files = append(t.files, r)
	}
	return t, nil
}

func (n *Namer) cached(f File) (r reading, err error) {
	hash := hex.EncodeToString(f.hash[:])
	if f.text == "" {
		return reading{Sentences: []sentence{{Words: hash, Text: "(a file that is too large to read)"}}}, nil
	}
	key := keyPrefix + hash
	if n.Store != nil {
		var stored reading
		if data, ok := n.Store.Get(key); ok && json.Unmarshal(data, &stored) == nil {
			return stored, nil
		}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if r, ok := n.seen[key]; ok {
		return r, nil
	}
	r, err = n.read(strings.ToValidUTF8(f.text, "\uFFFD"))
	if err != nil {
		return r, err
	}
	if n.seen == nil {
		n.seen = map[string]reading{}
	}
	n.seen[key] = r
	if data, err := json.Marshal(r); err == nil && n.Store != nil {
		n.Store.Put(key, data)
	}
	return r, nil
}

// read tries the common licences, and the others only if text is left over.
func (n *Namer) read(text string) (reading, error) {
	if err := n.common.load(commonPatterns()); err != nil {
		return reading{}, err
	}
	r := readText(&n.common, text)
	if len(r.Sentences) == 0 {
		return r, nil
	}
	rare := rarePatterns(text)
	if len(rare) == 0 {
		return r, nil
	}
	if err := n.rare.load(append(rare, patternsOf(r.Names...)...)); err != nil {
		return reading{}, err
	}
	return readText(&n.rare, text), nil
}
