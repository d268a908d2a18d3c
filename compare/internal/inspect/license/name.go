package license

import (
	"encoding/hex"
	"slices"
	"strings"
	"sync"

	"github.com/google/licensecheck"

	"github.com/moddiff/moddiff/moddiff"
)

// keyPrefix stands before a text's hash in the store. Raise its number with any change to the names.
const keyPrefix = "license 3 "

// A Namer names licence files. It loads patterns only for a text that it has not seen,
// and only those that could match. It is safe for concurrent use.
type Namer struct {
	Store moddiff.Store // may be nil

	mu     sync.Mutex // a scanner is large, so there is one rare one at a time
	seen   map[string][]string
	common *licensecheck.Scanner
}

// Names returns the sorted SPDX names of the licences in files, with
// [moddiff.UnknownLicense] if they have text that none accounts for.
func (n *Namer) Names(files []File) ([]string, error) {
	var all []string
	for _, f := range files {
		names, err := n.cached(f)
		if err != nil {
			return nil, err
		}
		all = append(all, names...)
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}

func (n *Namer) cached(f File) ([]string, error) {
	key := keyPrefix + hex.EncodeToString(f.hash[:])
	if n.Store != nil {
		if data, ok := n.Store.Get(key); ok {
			return strings.Fields(string(data)), nil
		}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if names, ok := n.seen[key]; ok {
		return names, nil
	}
	names, err := n.name(f.text)
	if err != nil {
		return nil, err
	}
	if n.seen == nil {
		n.seen = map[string][]string{}
	}
	n.seen[key] = names
	if n.Store != nil {
		n.Store.Put(key, []byte(strings.Join(names, " ")))
	}
	return names, nil
}

func (n *Namer) name(text string) (names []string, err error) {
	if n.common == nil {
		common := []string{"Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "ISC", "MIT", "MPL-2.0"}
		if n.common, err = newScanner(func(l licensecheck.License) bool { return l.URL == "" && slices.Contains(common, l.ID) }); err != nil {
			return nil, err
		}
	}
	words := split(text)
	if names = scan(n.common, text, words); !slices.Contains(names, moddiff.UnknownLicense) {
		return names, nil
	}
	has := map[string]bool{}
	for _, w := range words {
		has[w.text] = true
	}
	rare, err := newScanner(func(l licensecheck.License) bool { return l.ID == "MIT" || l.URL != "" || couldMatch(l.LRE, has) })
	if err != nil {
		return nil, err
	}
	return scan(rare, text, words), nil
}

func newScanner(keep func(licensecheck.License) bool) (*licensecheck.Scanner, error) {
	return licensecheck.NewScanner(slices.DeleteFunc(licensecheck.BuiltinLicenses(), func(l licensecheck.License) bool {
		return !keep(l)
	}))
}

// couldMatch reports whether a text has nearly all the words that a pattern requires: those
// outside its comments and groups. A pattern that is all alternatives always could.
func couldMatch(pattern string, has map[string]bool) bool {
	required, found, depth := 0, 0, 0
	for line := range strings.Lines(pattern) {
		outside := depth == 0
		opens := strings.Count(line, "((") + strings.Count(line, "//**")
		if depth = max(0, depth+opens-strings.Count(line, "))")-strings.Count(line, "**//")); !outside || opens > 0 {
			continue
		}
		for field := range strings.FieldsFuncSeq(strings.ToLower(line), func(r rune) bool { return r < 'a' || r > 'z' }) {
			if required++; has[field] {
				found++
			}
		}
	}
	return found*100 >= required*90
}

// scan names the licences in a text, whose words are given.
func scan(s *licensecheck.Scanner, text string, words []word) (names []string) {
	unknown := false
	skipTo := func(offset int) []word {
		n, _ := slices.BinarySearchFunc(words, offset, func(w word, offset int) int { return w.start - offset })
		skipped := words[:n]
		words = words[n:]
		return skipped
	}
	for _, m := range s.Scan([]byte(text)).Match {
		unknown = saysSomething(skipTo(ownStart(s, text, m))) || unknown || !isSPDX(m.ID)
		skipTo(m.End)
		if isSPDX(m.ID) {
			names = append(names, m.ID)
		}
	}
	if unknown || saysSomething(words) || len(names) == 0 {
		names = append(names, moddiff.UnknownLicense)
	}
	return names
}

// ownStart returns where a match's licence starts. A scanner extends a match back to the word
// "copyright", which would hide a sentence between the notice and the licence.
func ownStart(s *licensecheck.Scanner, text string, m licensecheck.Match) int {
	const reach = 60 // words; the scanner goes back 50
	piece := []byte(text[m.Start:m.End])
	words := split(string(piece[:min(len(piece), 4096)]))
	if len(words) == 0 || !words[0].isSign() {
		return m.Start
	}
	for i, w := range words[:min(len(words), reach)] {
		if w.isSign() && (i == 0 || w.role == notice) {
			copy(piece[w.start:w.end], strings.Repeat("x", w.end-w.start))
		}
	}
	if again := s.Scan(piece).Match; len(again) > 0 && again[0].ID == m.ID && !again[0].IsURL {
		return m.Start + again[0].Start
	}
	return m.Start
}

// saysSomething reports whether words outside any known licence are more than notices and headings.
func saysSomething(words []word) bool {
	plain := 0
	for i, w := range words {
		if (i == 0 || w.startsLine() || w.startsSentence()) && !titles.has(w) && isSentence(words[i:]) {
			return true
		}
		if w.role != term || titles.has(w) || joiners.has(w) || w.isAddress() || w.isNumber() {
			continue
		}
		if !w.capital {
			plain++
		}
		if plain >= 3 || legal.has(w) {
			return true
		}
	}
	return false
}

// isSPDX reports whether an ID is not one of those that licensecheck has made up.
func isSPDX(id string) bool {
	return !slices.Contains([]string{
		"Aladdin-9", "Anti996", "BSD-1-Clause-Clear", "BSD-3-Clause-NoTrademark", "CC-BY-NC-SA-3.0-US", "CommonsClause",
		"GPL-2.0-or-3.0", "GooglePatentClause", "GooglePatentsFile", "LGPL-2.0-or-3.0", "MIT-NoAd", "Prosperity-3.0.0",
	}, id)
}

// Known returns every name that a [Namer] can give. It loads no pattern.
func Known() []string {
	names := []string{moddiff.UnknownLicense}
	for _, l := range licensecheck.BuiltinLicenses() {
		if isSPDX(l.ID) {
			names = append(names, l.ID)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Matches reports whether a name that a person wrote means one that a [Namer] gave. The text of a
// GNU licence does not say whether later versions apply, so "-only" and "-or-later" do not count.
func Matches(written, name string) bool {
	bare := func(s string) string {
		return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(s), "-only"), "-or-later")
	}
	return bare(written) == bare(name)
}
