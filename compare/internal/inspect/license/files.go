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

// Find returns the licence files at a module's root, in its directories of licences, and
// in and above the given directories, sorted by name. It skips blank ones.
func Find(module fs.FS, dirs []string) (files []File, _ error) {
	names, err := Names(module, dirs, isLicenseName)
	if err != nil {
		return nil, err
	}
	collected, err := collectedNames(module)
	if err != nil {
		return nil, err
	}
	for _, name := range sets.Sorted(names, collected) {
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

// collectedNames returns the licence files in the directories of licences at a module's root.
func collectedNames(module fs.FS) (names []string, _ error) {
	entries, err := fs.ReadDir(module, ".")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if !e.IsDir() || !isCollectionName(e.Name()) {
			continue
		}
		all, err := namesIn(module, e.Name(), func(string) bool { return true })
		if err != nil {
			return nil, err
		}
		isPackage := slices.ContainsFunc(all, func(name string) bool { return path.Ext(name) == ".go" })
		for _, name := range all {
			if isCollected(path.Base(name), isPackage) {
				names = append(names, name)
			}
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
