package license

import (
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/google/licensecheck"

	"github.com/moddiff/moddiff/moddiff"
)

// keyPrefix stands before a text's hash in the store. Raise its number with any change to the readings.
const keyPrefix = "license 4 "

// A Namer reads licence files. It loads patterns only for a text that it has not seen,
// and only those that could match. It is safe for concurrent use.
type Namer struct {
	Store moddiff.Store // may be nil

	mu     sync.Mutex // a scanner is large, so there is one rare one at a time
	seen   map[string]reading
	common *scanner

	rare    *scanner // the last one
	rareIDs []string
}

// Names returns the [Terms.Names] of files.
func (n *Namer) Names(files []File) ([]string, error) {
	terms, err := n.Terms(files)
	return terms.Names(), err
}

// Terms returns what files say.
func (n *Namer) Terms(files []File) (Terms, error) {
	var t Terms
	for _, f := range files {
		r, err := n.cached(f)
		if err != nil {
			return Terms{}, err
		}
		r.dir = dirOf(f.Name)
		t.files = append(t.files, r)
	}
	return t, nil
}

// Changed reports whether the terms of two versions' files differ, or may. It is for a caller without a [Namer].
func Changed(from, to []File) bool {
	if slices.EqualFunc(from, to, func(a, b File) bool { return a.Name == b.Name && a.hash == b.hash }) {
		return false
	}
	var n Namer
	before, err := n.Terms(from)
	if err != nil {
		return true
	}
	after, err := n.Terms(to)
	return err != nil || Compare(before, after).Changed
}

func (n *Namer) cached(f File) (reading, error) {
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
	r, err := n.read(strings.ToValidUTF8(f.text, "\uFFFD"))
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
func (n *Namer) read(text string) (r reading, err error) {
	if n.common == nil {
		n.common, err = newScanner(isCommon)
		if err != nil {
			return r, err
		}
	}
	r = readText(n.common, text)
	const shortestLicense = 50 // characters
	if len(excerpt(r.Sentences)) < shortestLicense {
		return r, nil
	}
	has := map[string]bool{}
	for field := range strings.FieldsFuncSeq(strings.ToLower(text), isNoLetter) {
		has[field] = true
	}
	var ids []string
	mayBeRare := false
	for _, l := range licensecheck.BuiltinLicenses() {
		switch {
		case l.LRE == "":
		case isCommon(l):
			if slices.Contains(r.Names, l.ID) {
				ids = append(ids, l.ID)
			}
		case couldMatch(l, has):
			ids = append(ids, l.ID)
			mayBeRare = true
		}
	}
	if !mayBeRare {
		return r, nil
	}
	if !slices.Equal(ids, n.rareIDs) {
		rare, err := newScanner(func(l licensecheck.License) bool { return slices.Contains(ids, l.ID) })
		if err != nil {
			return r, err
		}
		n.rare, n.rareIDs = rare, ids
	}
	return readText(n.rare, text), nil
}

func isCommon(l licensecheck.License) bool {
	return slices.Contains([]string{"Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "ISC", "MIT", "MPL-2.0"}, l.ID)
}

func isNoLetter(r rune) bool { return r < 'a' || r > 'z' }

// couldMatch reports whether a text has nearly all the words that a pattern requires: those
// outside its comments and groups. A pattern that is all alternatives requires those of its name.
func couldMatch(l licensecheck.License, has map[string]bool) bool {
	required, found, depth := 0, 0, 0
	for line := range strings.Lines(l.LRE) {
		outside := depth == 0
		opens := strings.Count(line, "((") + strings.Count(line, "//**")
		closes := strings.Count(line, "))") + strings.Count(line, "**//")
		depth = max(0, depth+opens-closes)
		if !outside || opens > 0 {
			continue
		}
		for field := range strings.FieldsFuncSeq(strings.ToLower(line), isNoLetter) {
			required++
			if has[field] {
				found++
			}
		}
	}
	if required == 0 {
		name := strings.FieldsFunc(strings.ToLower(fullName(l.LRE)), isNoLetter)
		return !slices.ContainsFunc(name, func(field string) bool { return !has[field] })
	}
	return found*100 >= required*90
}
