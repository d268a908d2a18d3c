package inspect

import (
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/textfile"
)

const (
	maxChangelog = 4 << 20 // of a longer one, the start is read, where the newest entries are
	maxNotes     = 6000
)

// notes returns the entries of TO's changelog for the versions after FROM and
// up to TO, and the file's name. An added module and a downgrade have none.
func notes(from, to Side) (text, file string, err error) {
	if from.FS == nil || to.FS == nil || from.Version == "" || semver.Compare(from.Version, to.Version) >= 0 {
		return "", "", nil
	}
	oldFiles, newFiles := from.withChangelog(), to.withChangelog()
	names, err := changelogs(newFiles)
	if err != nil {
		return "", "", err
	}
	for _, name := range names {
		now, err := readEntries(newFiles, name)
		if err != nil {
			return "", "", err
		}
		var before []entry
		if _, err := fs.Stat(oldFiles, name); err == nil && module.IsPseudoVersion(from.Version) {
			if before, err = readEntries(oldFiles, name); err != nil {
				return "", "", err
			}
		}
		text = between(before, now, from.Version, to.Version)
		if text != "" {
			return bounded(text, name), name, nil
		}
	}
	return "", "", nil
}

func (c Code) withChangelog() fs.FS {
	if c.Published != nil {
		return c.Published
	}
	return c.Files()
}

// changelogs returns the files of a module that may be its changelog, the likeliest first.
func changelogs(module fs.FS) (names []string, err error) {
	entries, err := fs.ReadDir(module, ".")
	for _, stem := range []string{"changelog", "changes", "history", "releasenotes", "releases", "news"} {
		for _, e := range entries {
			name := strings.ToLower(e.Name())
			ext := path.Ext(name)
			if !e.IsDir() && strings.NewReplacer("-", "", "_", "").Replace(strings.TrimSuffix(name, ext)) == stem &&
				slices.Contains([]string{"", ".md", ".markdown", ".txt", ".rst", ".adoc"}, ext) {
				names = append(names, e.Name())
			}
		}
	}
	return names, err
}

func readEntries(module fs.FS, name string) ([]entry, error) {
	f, err := module.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxChangelog))
	return parseEntries(strings.ToValidUTF8(string(textfile.Decode(data)), "\uFFFD")), err
}

// between joins the entries after the version from and up to to. A pseudo-version says
// too little about which those are, so what its own changelog had, before, is left out.
func between(before, now []entry, from, to string) string {
	had, hadUnreleased := map[string]bool{}, map[string]bool{}
	for _, e := range before {
		had[e.version] = true
		for _, line := range e.lines {
			hadUnreleased[line] = hadUnreleased[line] || e.version == unreleased
		}
	}
	var parts []string
	for _, e := range now {
		lines := e.lines
		if e.version == unreleased {
			lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return hadUnreleased[line] && isProse(line) })
			if !module.IsPseudoVersion(to) || len(lines) < 2 || !slices.ContainsFunc(lines[1:], isProse) {
				continue
			}
			lines[0] = e.lines[0]
		} else if had[e.version] || semver.Compare(e.version, from) <= 0 || semver.Compare(e.version, to) > 0 {
			continue
		}
		parts = append(parts, strings.TrimSpace(strings.Join(lines, "\n")))
	}
	return strings.Join(parts, "\n\n")
}

func bounded(text, file string) string {
	if len(text) <= maxNotes {
		return text
	}
	more := "\n… (the rest is in " + file + ")"
	text = text[:maxNotes-len(more)]
	if end := strings.LastIndexByte(text, '\n'); end > maxNotes/2 {
		text = text[:end]
	}
	return strings.TrimSpace(strings.ToValidUTF8(text, "")) + more
}
