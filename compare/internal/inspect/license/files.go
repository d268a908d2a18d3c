// Package license finds a module's licence files, names them, and tells whether
// their terms differ from those of another version.
//
// A module's terms are the licences that are recognised, and the text that is left over.
// A licence is recognised by its text, its short notice, its URL or an SPDX line, and its title
// is part of it. Copyright notices are never terms. Leftover text is compared sentence by
// sentence, without regard to case, punctuation and wrapping.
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
		if !e.IsDir() && (isLicenseName(e.Name()) || isNamedAfterLicense(e.Name())) {
			names = append(names, path.Join(dir, e.Name()))
		}
	}
	if dir != "." || len(names) > 0 {
		return names, err
	}
	for _, e := range entries {
		stem, _, _ := strings.Cut(e.Name(), ".")
		switch {
		case e.IsDir() && e.Name() == "LICENSES": // the REUSE convention: each text under its SPDX name
			return fs.Glob(module, "LICENSES/*.txt")
		case !e.IsDir() && stem == "COPYRIGHT":
			names = append(names, e.Name())
		}
	}
	return names, err
}

// isLicenseName accepts such names as LICENSE, COPYING.md, LICENSE-APACHE and MIT-LICENSE.txt.
func isLicenseName(name string) bool {
	const (
		stems    vocabulary = " license licence licenses licences copying unlicense unlicence "
		programs vocabulary = " go s c h cc cpp py js ts sh bash ps1 rb pl proto" +
			" json yaml yml toml xml csv tmpl tpl gotmpl golden png svg gz bzl mk "
		helpers vocabulary = " header headers template check checker test "
	)
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(".-_ ", r) })
	if name[0] == '.' || !slices.ContainsFunc(parts, stems.has) {
		return false
	}
	return !slices.ContainsFunc(parts, helpers.has) && !programs.has(parts[len(parts)-1])
}

// isNamedAfterLicense accepts such names as GPLv3, APACHE-2.0.txt and MIT.md.
func isNamedAfterLicense(name string) bool {
	const families vocabulary = " agpl apache apl bsd edl epl gpl isc lgpl mit mpl "
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".txt"), ".md")
	stem := strings.TrimSuffix(strings.ToLower(name), "-clause")
	family := strings.TrimRight(stem, "v0123456789.-_")
	hasVersion := family != stem
	return families.has(family) && (hasVersion || name == strings.ToUpper(name))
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
