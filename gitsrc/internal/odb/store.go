// Package odb reads git's object database: loose objects, packs and alternates,
// and beside them the packs that a server sent during this run. It writes to no repository.
package odb

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/moddiff/moddiff/gitsrc/internal/bounded"
	"github.com/moddiff/moddiff/gitsrc/internal/object"
)

// MaxSize is the size of the largest object that is read into memory.
const MaxSize = 64 << 20

// ErrTooLarge says that an object, or one that it is a delta of, is over MaxSize.
var ErrTooLarge = errors.New("larger than the limit of 64 MiB")

// A MissingError says that the store does not have an object.
type MissingError struct{ ID object.ID }

func (e MissingError) Error() string { return fmt.Sprintf("git object %s is missing", e.ID) }

// A Store finds objects by ID. It is safe for concurrent use.
type Store struct {
	bases *bounded.Cache[position, object.Object]

	mu     sync.RWMutex
	dirs   []string
	packs  []*pack
	opened map[string]bool // the index files of packs
	damage error           // why a pack could not be opened
}

// New returns an empty store.
func New() *Store {
	return &Store{bases: bounded.New[position, object.Object](4 << 20), opened: map[string]bool{}}
}

// AddDir adds an objects directory and its alternates.
func (s *Store) AddDir(dir string, f object.Format) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addDir(dir)
	s.scanPacks(f)
}

func (s *Store) addDir(dir string) {
	// Like git, skip an alternate that is gone: its objects are then reported as missing.
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil || slices.Contains(s.dirs, dir) {
		return
	}
	s.dirs = append(s.dirs, dir)
	alternates, _ := os.ReadFile(filepath.Join(dir, "info", "alternates"))
	for line := range strings.Lines(string(alternates)) {
		line = strings.TrimRight(line, "\r\n")
		if line == "" || line[0] == '#' {
			continue
		}
		if unquoted, err := strconv.Unquote(line); err == nil && line[0] == '"' {
			line = unquoted
		}
		if !filepath.IsAbs(line) {
			line = dir + string(filepath.Separator) + line
		}
		s.addDir(line)
	}
}

// scanPacks opens the packs that are not open yet.
func (s *Store) scanPacks(f object.Format) {
	for _, dir := range s.dirs {
		entries, _ := os.ReadDir(filepath.Join(dir, "pack"))
		for _, e := range entries {
			name := filepath.Join(dir, "pack", e.Name())
			if !strings.HasSuffix(name, ".idx") || s.opened[name] {
				continue
			}
			p, err := openPack(name, f, s.bases)
			if err == nil {
				s.opened[name] = true
				s.packs = append(s.packs, p)
			} else if !errors.Is(err, fs.ErrNotExist) {
				s.damage = fmt.Errorf("%s: %w", name, err)
			}
		}
	}
}

// Close releases the store's files.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var errs []error
	for _, p := range s.packs {
		errs = append(errs, p.close())
	}
	s.packs, s.dirs = nil, nil
	return errors.Join(errs...)
}

// A stored value is one copy of an object: a position in a pack, or a loose file.
type stored interface {
	read() (object.Object, error)
	size() (int64, error)
}

// Read returns an object, checked against its ID.
func (s *Store) Read(id object.ID) (o object.Object, err error) {
	err = s.use(id, func(at stored) (err error) {
		if o, err = at.read(); err == nil && object.Format(len(id)).Sum(o) != id {
			err = errors.New("its content does not match its hash")
		}
		return err
	})
	return o, err
}

// Size returns the size of an object without reading its content.
func (s *Store) Size(id object.ID) (size int64, err error) {
	err = s.use(id, func(at stored) (err error) {
		size, err = at.size()
		return err
	})
	return size, err
}

// Has reports whether the store holds an object.
func (s *Store) Has(id object.ID) bool {
	return s.tryCopies(id, func(at stored) error {
		if name, ok := at.(loose); ok {
			_, err := os.Stat(string(name))
			return err
		}
		return nil
	}) == nil
}

// use is tryCopies, repeated if a concurrent "git gc" may have moved the object to a new pack.
func (s *Store) use(id object.ID, f func(stored) error) error {
	err := s.tryCopies(id, f)
	if errors.Is(err, MissingError{id}) {
		s.mu.Lock()
		s.scanPacks(object.Format(len(id)))
		damage := s.damage
		s.mu.Unlock()
		if err = s.tryCopies(id, f); errors.Is(err, MissingError{id}) && damage != nil {
			return fmt.Errorf("git object %s cannot be read: %w", id, damage)
		}
	}
	return err
}

// tryCopies calls f with each copy of an object until one succeeds.
func (s *Store) tryCopies(id object.ID, f func(stored) error) error {
	s.mu.RLock()
	packs, dirs := s.packs, s.dirs
	s.mu.RUnlock()
	var failure error = MissingError{id}
	for _, p := range packs {
		offset, ok, err := p.index.find(id)
		if ok {
			if err = f(position{p, offset}); err == nil {
				return nil
			}
		}
		if err != nil {
			failure = fmt.Errorf("git object %s cannot be read from %s: %w", id, p.name, err)
		}
	}
	for _, dir := range dirs {
		name := loosePath(dir, id)
		err := f(name)
		if err == nil {
			return nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			failure = fmt.Errorf("git object %s cannot be read from %s: %w", id, name, err)
		}
	}
	return failure
}

// WithPrefix returns the IDs that begin with at least two lower-case hexadecimal digits.
func (s *Store) WithPrefix(digits string) ([]object.ID, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	var ids []object.ID
	for _, p := range s.packs {
		found, err := p.index.withPrefix(digits)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
		ids = append(ids, found...)
	}
	for _, dir := range s.dirs {
		ids = append(ids, looseWithPrefix(dir, digits)...)
	}
	slices.Sort(ids)
	return slices.Compact(ids), s.damage
}
