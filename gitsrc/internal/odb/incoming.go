package odb

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/moddiff/moddiff/gitsrc/internal/object"
)

const (
	packHeaderSize = 12
	maxInMemory    = 1 << 20 // a larger pack goes to a temporary file
)

// ErrBadPack says that a pack is damaged or cut short.
var ErrBadPack = errors.New("the pack is damaged")

// AddPack reads a pack to its end, and keeps it until the store is closed: a large one in tempDir.
// Its objects are indexed by the hashes of their content, so a server cannot substitute one.
// It returns how many objects and bytes the pack has.
func (s *Store) AddPack(ctx context.Context, r io.Reader, f object.Format, tempDir string) (objects int, size int64, err error) {
	index := memoryIndex{}
	p := &pack{name: "the fetched pack", format: f, index: index, bases: s.bases, close: func() error { return nil }}
	if size, err = p.receive(r, tempDir); err == nil {
		err = index.build(ctx, p, size)
	}
	if err != nil {
		return 0, 0, errors.Join(err, p.close())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.packs = append(s.packs, p)
	return len(index), size, nil
}

func (p *pack) receive(r io.Reader, tempDir string) (int64, error) {
	start, err := io.ReadAll(io.LimitReader(r, maxInMemory))
	if err != nil {
		return 0, err
	}
	if len(start) < packHeaderSize || !bytes.HasPrefix(start, []byte("PACK")) {
		return 0, ErrBadPack
	}
	if len(start) < maxInMemory {
		p.data = bytes.NewReader(bytes.Clone(start))
		return int64(len(start)), nil
	}
	file, err := os.CreateTemp(tempDir, "moddiff-pack-")
	if err != nil {
		return 0, fmt.Errorf("cannot store the fetched pack: %w", err)
	}
	p.data, p.close = file, file.Close
	// Where an open file can be removed, not even a killed run leaves it behind.
	if os.Remove(file.Name()) != nil {
		p.close = func() error { return errors.Join(file.Close(), os.Remove(file.Name())) }
	}
	return io.Copy(file, io.MultiReader(bytes.NewReader(start), r))
}

// A memoryIndex is the index of a pack that came without one.
type memoryIndex map[object.ID]int64

func (x memoryIndex) find(id object.ID) (int64, bool, error) {
	offset, ok := x[id]
	return offset, ok, nil
}

func (x memoryIndex) withPrefix(digits string) (ids []object.ID, _ error) {
	for id := range x {
		if strings.HasPrefix(id.String(), digits) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

func (x memoryIndex) build(ctx context.Context, p *pack, size int64) error {
	deltas, err := x.addWhole(ctx, p, size)
	// A delta that names its base by hash may come before it.
	for err == nil && len(deltas) > 0 {
		var later []position
		for _, at := range deltas {
			if err := ctx.Err(); err != nil {
				return err
			}
			switch o, err := at.read(); {
			case err == nil:
				x[p.format.Sum(o)] = at.offset
			case errors.Is(err, errNoBase):
				later = append(later, at)
			case !errors.Is(err, ErrTooLarge): // what is too large to read need not be found
				return ErrBadPack
			}
		}
		if len(later) == len(deltas) {
			return ErrBadPack
		}
		deltas = later
	}
	return err
}

// addWhole indexes the entries that are not deltas, holding none in memory, and returns the others.
func (x memoryIndex) addWhole(ctx context.Context, p *pack, size int64) (deltas []position, err error) {
	file := io.NewSectionReader(p.data, 0, size)
	c := cursor{buf: bufio.NewReaderSize(file, 32<<10)}
	head, err := readExactly(c.buf, packHeaderSize)
	if err != nil {
		return nil, err
	}
	scratch := make([]byte, 32<<10)
	for range binary.BigEndian.Uint32(head[8:]) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		ahead, _ := file.Seek(0, io.SeekCurrent)
		at := position{p, ahead - int64(c.buf.Buffered())}
		h, err := c.header(at)
		if err != nil {
			return nil, err
		}
		content, err := c.inflate()
		if err != nil {
			return nil, ErrBadPack
		}
		hash := p.format.Hasher(h.kind, h.size)
		if n, err := io.CopyBuffer(hash, io.LimitReader(content, h.size+1), scratch); err != nil || n != h.size {
			return nil, ErrBadPack
		}
		if h.kind.IsDelta() {
			deltas = append(deltas, at)
		} else {
			x[object.ID(hash.Sum(nil))] = at.offset
		}
	}
	return deltas, nil
}
