// Package license finds a module's licence files, tells whether their terms
// differ from those of another version, and names them.
package license

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// maxText is how much of a licence file is read as text.
const maxText = 1 << 20

// A File is one licence file.
type File struct {
	Name string // from the module's root

	text string // "" if the file is over maxText
	hash [sha256.Size]byte
}

// Find returns the licence files at a module's root, and in and above the given
// directories, sorted by name.
func Find(module fs.FS, dirs []string) ([]File, error) {
	all := map[string]bool{".": true}
	for _, dir := range dirs {
		for ; !all[dir]; dir = path.Dir(dir) {
			all[dir] = true
		}
	}
	var names []string
	for dir := range maps.Keys(all) {
		found, err := namesIn(module, dir)
		if err != nil {
			return nil, err
		}
		names = append(names, found...)
	}
	slices.Sort(names)
	var files []File
	for _, name := range slices.Compact(names) {
		f, blank, err := read(module, name)
		if err != nil {
			return nil, err
		}
		if !blank {
			files = append(files, f)
		}
	}
	return files, nil
}

func namesIn(module fs.FS, dir string) (names []string, err error) {
	entries, err := fs.ReadDir(module, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, e := range entries {
		if !e.IsDir() && isLicenseName(e.Name()) {
			names = append(names, path.Join(dir, e.Name()))
		}
	}
	// The REUSE convention has the texts in a directory, each under its SPDX name.
	if dir == "." && len(names) == 0 && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.IsDir() && e.Name() == "LICENSES" }) {
		return fs.Glob(module, "LICENSES/*.txt")
	}
	return names, err
}

// isLicenseName accepts such names as LICENSE, COPYING.md, LICENSE-APACHE and MIT-LICENSE.txt.
func isLicenseName(name string) bool {
	const (
		stems    vocabulary = " license licence licenses licences copying unlicense unlicence "
		programs vocabulary = " go s c h cc cpp py js ts sh bash ps1 rb pl proto json yaml yml toml xml csv tmpl tpl gotmpl golden png svg gz bzl mk "
		helpers  vocabulary = " header headers template check checker test "
	)
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(".-_ ", r) })
	among := func(v vocabulary, parts []string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return v.has(word{text: part}) })
	}
	return name[0] != '.' && among(stems, parts) && !among(helpers, parts) && !among(programs, parts[len(parts)-1:])
}

func read(module fs.FS, name string) (f File, blank bool, err error) {
	r, err := module.Open(name)
	if err != nil {
		return f, false, err
	}
	defer r.Close()
	h := sha256.New()
	data, err := io.ReadAll(io.TeeReader(io.LimitReader(r, maxText), h))
	if err != nil {
		return f, false, err
	}
	over, err := io.Copy(h, r)
	f = File{Name: name, hash: [sha256.Size]byte(h.Sum(nil))}
	if over == 0 {
		f.text = string(data)
	}
	return f, over == 0 && strings.TrimSpace(f.text) == "", err
}

// Changed reports whether the terms differ between two versions' files. Years, holders' names,
// punctuation, case and wrapping do not count, and neither do the files' names or a second copy.
func Changed(from, to []File) bool {
	if slices.EqualFunc(from, to, func(a, b File) bool { return a.Name == b.Name && a.hash == b.hash }) {
		return false
	}
	before, after := termsByDir(from), termsByDir(to)
	// Each directory is compared too, so that two licences that swap places are a change.
	for dir := range before {
		if after[dir] != nil && (!covers(before[dir], after[dir]) || !covers(after[dir], before[dir])) {
			return true
		}
	}
	return (len(from) == 0) != (len(to) == 0)
}

// A fingerprint is the hashes of some ways to read a file. Two files that share one have the same terms.
type fingerprint [][sha256.Size]byte

// termsByDir has the fingerprints of each directory's files, and under "" those of all.
func termsByDir(files []File) map[string][]fingerprint {
	byDir := map[string][]fingerprint{}
	for _, f := range files {
		fp := fingerprint{f.hash}
		if f.text != "" {
			words := split(f.text)
			for _, reading := range []string{undated(words), terms(words, nil), terms(words, holderNames(words))} {
				fp = append(fp, sha256.Sum256([]byte(reading)))
			}
		}
		for _, dir := range []string{"", path.Dir(f.Name)} {
			byDir[dir] = append(byDir[dir], fp)
		}
	}
	return byDir
}

// covers reports whether each of some has the terms of one of all.
func covers(all, some []fingerprint) bool {
	known := map[[sha256.Size]byte]bool{}
	for _, fp := range all {
		for _, hash := range fp {
			known[hash] = true
		}
	}
	return !slices.ContainsFunc(some, func(fp fingerprint) bool {
		return !slices.ContainsFunc(fp, func(hash [sha256.Size]byte) bool { return known[hash] })
	})
}
