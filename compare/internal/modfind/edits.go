package modfind

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/revfs"
	"github.com/moddiff/moddiff/internal/text"
)

// Edits is a set of the kinds of files that differ between two ends.
type Edits uint8

// The kinds of files. A module's files are those that are in no module below it.
const (
	GoMod     Edits = 1 << iota
	GoSum           // beside go.mod
	Vendor          // anything in the directory beside go.mod or go.work
	GoWork          // go.work or go.work.sum
	GoFile          // any .go file
	OtherFile       // any file but these
)

// An editedDir has a go.mod or a go.work at either end, or is a git submodule.
type editedDir struct {
	dir               string
	isModule, hasWork bool
	isSubmodule       bool
	edits             Edits
	enclosing         *editedDir // the nearest module above it, or nil
}

// A differ walks two ends together. It enters no directory that has one hash at both,
// so that between revisions it costs by the size of the change.
type differ struct {
	from, to End
	query    Query
	found    []*editedDir
	entries  int
}

// An entryPair is what the two ends have under one name. Either may be nil.
type entryPair struct {
	name     string // from the root
	from, to fs.DirEntry
}

func (p entryPair) isFile() bool {
	return p.from != nil && !p.from.IsDir() || p.to != nil && !p.to.IsDir()
}

func (p entryPair) isSubmodule() bool { return revfs.IsRepository(p.from) }

// hashesEqual compares without reading. A file on disk has no hash, and the answer is then not known.
func (p entryPair) hashesEqual() (equal, known bool) {
	from, fromOK := p.from.(revfs.Dir)
	to, toOK := p.to.(revfs.Dir)
	known = fromOK && toOK
	return known && from.ID() == to.ID(), known
}

// editedDirs returns the modules and workspaces that may differ, with what does.
func editedDirs(from, to End, q Query) ([]*editedDir, error) {
	d := &differ{from: from, to: to, query: q}
	err := d.walk(entryPair{name: "."}, nil)
	return d.found, err
}

func (d *differ) walk(dir entryPair, module *editedDir) error {
	pairs, err := d.list(dir)
	if err != nil {
		return err
	}
	here := &editedDir{dir: dir.name, isModule: pairs["go.mod"].isFile(), hasWork: pairs["go.work"].isFile(), enclosing: module}
	if here.isModule || here.hasWork {
		d.found = append(d.found, here)
	}
	if len(d.found) > maxModules {
		return overLimit(dir.name, "5,000 modules")
	}
	if here.isModule {
		module = here
	}
	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		p := pairs[name]
		if equal, _ := p.hashesEqual(); equal {
			continue
		}
		below := entryPair{p.name, p.searched(p.from), p.searched(p.to)}
		if below.from != nil || below.to != nil {
			if err := d.walk(below, module); err != nil {
				return err
			}
			continue
		}
		owner := here
		kind := here.kindOf(name)
		if kind == OtherFile && p.isSubmodule() { // it is not entered, so any file of it may differ
			d.found = append(d.found, &editedDir{dir: p.name, isSubmodule: true, edits: GoMod})
			kind = GoFile
		}
		if kind == GoFile || kind == OtherFile {
			owner = module
		}
		if err := d.note(owner, kind, p); err != nil {
			return err
		}
	}
	return nil
}

// searched returns e, which is one of the pair, if the search for touched modules enters it, and otherwise nil.
// Unlike "./...", it enters directories such as _tools and .ci if they are committed: on disk alone, they are often caches.
func (p entryPair) searched(e fs.DirEntry) fs.DirEntry {
	if e == nil || mayHoldModules(e) {
		return e
	}
	_, inFrom := p.from.(revfs.Dir)
	_, inTo := p.to.(revfs.Dir)
	bare := strings.TrimLeft(e.Name(), "._")
	isFixtures := bare == "testdata" || bare == "fixtures"
	if e.IsDir() && bare != e.Name() && !isFixtures && (inFrom || inTo) && !revfs.IsRepository(e) {
		return e
	}
	return nil
}

func (e *editedDir) kindOf(name string) Edits {
	switch {
	case name == "go.mod" && e.isModule:
		return GoMod
	case name == "go.sum" && e.isModule:
		return GoSum
	case name == "vendor" && (e.isModule || e.hasWork):
		return Vendor
	case (name == "go.work" || name == "go.work.sum") && e.hasWork:
		return GoWork
	case strings.HasSuffix(name, ".go"):
		return GoFile
	}
	return OtherFile
}

// note adds kind to the owner's edits if p differs. It reads nothing that cannot change the answer.
func (d *differ) note(owner *editedDir, kind Edits, p entryPair) error {
	if owner == nil || d.query.Edits&^owner.edits&kind == 0 {
		return nil
	}
	if !owner.hasWork && slices.Contains(d.query.Except, owner.dir) {
		return nil
	}
	differs, err := d.differs(p)
	if differs {
		owner.edits |= kind
	}
	return err
}

func (d *differ) differs(p entryPair) (bool, error) {
	if equal, known := p.hashesEqual(); known {
		return !equal, nil
	}
	switch {
	case p.from == nil || p.to == nil || p.from.IsDir() != p.to.IsDir():
		return true, nil
	case !p.from.IsDir():
		return FileDiffers(d.from.FS, d.to.FS, p.name), nil
	case p.isSubmodule():
		return true, nil // the working tree does not tell which commit a submodule is at
	}
	pairs, err := d.list(p)
	if err != nil {
		return false, err
	}
	for _, below := range pairs {
		if differs, err := d.differs(below); differs || err != nil {
			return differs, err
		}
	}
	return false, nil
}

// FileDiffers compares a file's text, without the line ends that a checkout may change.
// A file that cannot be read differs.
func FileDiffers(from, to fs.FS, name string) bool {
	before, fromErr := fs.ReadFile(from, name)
	after, toErr := fs.ReadFile(to, name)
	if fromErr != nil || toErr != nil {
		return !errors.Is(fromErr, fs.ErrNotExist) || !errors.Is(toErr, fs.ErrNotExist)
	}
	crlf, lf := []byte("\r\n"), []byte("\n")
	return !bytes.Equal(bytes.ReplaceAll(before, crlf, lf), bytes.ReplaceAll(after, crlf, lf))
}

// list returns the entries of a directory at both ends, by name.
func (d *differ) list(dir entryPair) (map[string]entryPair, error) {
	before, fromErr := d.from.list(dir.name, dir.from)
	after, toErr := d.to.list(dir.name, dir.to)
	d.entries += max(len(before), len(after))
	switch {
	case fromErr != nil || toErr != nil:
		return nil, cmp.Or(fromErr, toErr)
	case len(dir.name) > maxPath:
		return nil, overLimit(dir.name, "4,096 bytes for a path")
	case d.entries > maxEntries:
		return nil, overLimit(dir.name, "2,000,000 files and directories")
	}
	pairs := make(map[string]entryPair, len(after))
	for _, e := range before {
		pairs[e.Name()] = entryPair{name: path.Join(dir.name, e.Name()), from: e}
	}
	for _, e := range after {
		pairs[e.Name()] = entryPair{path.Join(dir.name, e.Name()), pairs[e.Name()].from, e}
	}
	return pairs, nil
}

// list returns the entries of dir. Only the root needs no entry.
func (e End) list(dir string, entry fs.DirEntry) (entries []fs.DirEntry, err error) {
	if e.FS == nil || entry == nil && dir != "." {
		return nil, nil
	}
	_, isRevision := e.FS.(revfs.FS)
	if stored, ok := entry.(revfs.Dir); ok && isRevision {
		entries, err = stored.ReadDir()
	} else {
		entries, err = fs.ReadDir(e.FS, dir)
	}
	if err != nil && !errors.Is(err, revfs.ErrSubmodule) {
		return nil, text.Errorf("%s: cannot look for modules: %w", e.Name, err)
	}
	return entries, nil
}
