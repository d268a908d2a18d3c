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
	"path"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/sets"
	"github.com/moddiff/moddiff/internal/textfile"
)

// maxText is how much of a licence file is read as text.
const maxText = 1 << 20

// A File is one licence file.
type File struct {
	Name string // from the module's root

	text string // with LF for its line ends; "" if the file is over maxText
	hash [sha256.Size]byte
}

// Find returns the licence files at a module's root, and in and above the given
// directories, sorted by name. It skips blank ones.
func Find(module fs.FS, dirs []string) (files []File, _ error) {
	names, err := Names(module, dirs, isLicenseName)
	if err != nil {
		return nil, err
	}
	for _, dir := range []string{"LICENSES", "licenses"} {
		collected, err := namesIn(module, dir, func(name string) bool { return isCollected(dir, name) })
		if err != nil {
			return nil, err
		}
		names = append(names, collected...)
	}
	for _, name := range sets.Sorted(names) {
		f, err := read(module, name)
		if err != nil {
			return nil, err
		}
		if f != nil {
			files = append(files, *f)
		}
	}
	return files, nil
}

// Names returns the files whose base names are accepted, at a module's root and in and above the given directories.
func Names(module fs.FS, dirs []string, accepts func(name string) bool) (names []string, _ error) {
	seen := map[string]bool{}
	for _, dir := range append([]string{"."}, dirs...) {
		for ; !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			found, err := namesIn(module, dir, accepts)
			if err != nil {
				return nil, err
			}
			names = append(names, found...)
		}
	}
	return names, nil
}

func namesIn(module fs.FS, dir string, accepts func(name string) bool) (names []string, _ error) {
	info, err := fs.Stat(module, dir)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, nil
	}
	entries, err := fs.ReadDir(module, dir)
	for _, e := range entries {
		if !e.IsDir() && accepts(e.Name()) {
			names = append(names, path.Join(dir, e.Name()))
		}
	}
	return names, err
}

// isLicenseName accepts such names as LICENSE, COPYING3, MIT-LICENSE.txt, EULA.md, GPLv3 and BUSL-1.1.txt.
func isLicenseName(name string) bool {
	const (
		stems    vocabulary = " license licence licenses licences copying unlicense unlicence eula "
		families vocabulary = " agpl apache apl bsd busl commons copyright edl epl gpl isc lgpl mit mpl ofl sspl "
		helpers  vocabulary = " header headers template check checker test "
		programs vocabulary = " .go .s .c .h .cc .cpp .py .js .ts .sh .bash .ps1 .rb .pl .proto .json .yaml .yml" +
			" .toml .xml .csv .tmpl .tpl .gotmpl .golden .png .svg .gz .bzl .mk "
	)
	lower := strings.ToLower(name)
	parts := strings.FieldsFunc(lower, func(r rune) bool { return r < 'a' || r > 'z' })
	if name[0] == '.' || programs.has(path.Ext(lower)) || slices.ContainsFunc(parts, helpers.has) {
		return false
	}
	if slices.ContainsFunc(parts, stems.has) {
		return true
	}
	// In lower case and without a version, such a name is more likely that of a page, as in bsd.txt.
	stem := strings.TrimSuffix(strings.TrimSuffix(name, ".txt"), ".md")
	unversioned := strings.TrimSuffix(strings.ToLower(stem), "-clause")
	family := strings.TrimRight(unversioned, "v0123456789.-_")
	return families.has(family) && (family != unversioned || stem == strings.ToUpper(stem))
}

// isCollected reports whether a file in a module's directory of licences is one.
// The REUSE convention names each in LICENSES after its licence, but "licenses" may also hold a package's data.
func isCollected(dir, name string) bool {
	isText := path.Ext(name) == ".txt"
	isProse := isText || path.Ext(name) == ".md" || path.Ext(name) == ""
	return isProse && isLicenseName(name) || isText && dir == "LICENSES"
}

// read returns nil for a blank file.
func read(module fs.FS, name string) (*File, error) {
	r, err := module.Open(name)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data, err := io.ReadAll(io.LimitReader(r, maxText+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxText {
		h := sha256.New()
		h.Write(data)
		_, err := io.Copy(h, r)
		return &File{Name: name, hash: [sha256.Size]byte(h.Sum(nil))}, err
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(textfile.Decode(data)))
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	return &File{Name: name, text: text, hash: sha256.Sum256([]byte(text))}, nil
}
