package odb

import (
	"bufio"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	gitbinary "github.com/go-git/go-git/v5/utils/binary"

	"github.com/moddiff/moddiff/gitsrc/internal/bounded"
	"github.com/moddiff/moddiff/gitsrc/internal/object"
)

// maxChain ends a cycle of deltas. git makes no chain longer than 4095.
const maxChain = 10_000

var errNoBase = errors.New("the pack lacks the base of a delta")

type pack struct {
	name   string
	format object.Format
	data   io.ReaderAt
	index  index
	bases  *bounded.Cache[position, object.Object]
	close  func() error
}

func openPack(indexName string, f object.Format, bases *bounded.Cache[position, object.Object]) (_ *pack, err error) {
	p := &pack{name: strings.TrimSuffix(indexName, ".idx") + ".pack", format: f, bases: bases}
	data, err := os.Open(p.name)
	if err != nil {
		return nil, err
	}
	idx, err := os.Open(indexName)
	if err != nil {
		return nil, errors.Join(err, data.Close())
	}
	p.data = data
	p.close = func() error { return errors.Join(data.Close(), idx.Close()) }
	info, err := idx.Stat()
	if err != nil {
		return nil, errors.Join(err, p.close())
	}
	p.index, err = openIndex(idx, info.Size(), f)
	if err != nil {
		return nil, errors.Join(err, p.close())
	}
	return p, nil
}

// A position is where an entry of a pack begins.
type position struct {
	pack   *pack
	offset int64
}

func (at position) read() (object.Object, error) {
	c := cursors.Get().(*cursor)
	defer cursors.Put(c)
	var deltas []position
	o, cached := at.pack.bases.Get(at)
	for !cached {
		h, err := c.seek(at)
		if err != nil {
			return o, err
		}
		if !h.kind.IsDelta() {
			if o.Data, err = c.content(h); err != nil {
				return o, err
			}
			o.Type = h.kind
			if len(deltas) > 0 {
				at.pack.bases.Put(at, o, cap(o.Data))
			}
			break
		}
		deltas = append(deltas, at)
		if len(deltas) > maxChain {
			return o, ErrBadPack
		}
		if at.offset, err = at.pack.base(h); err != nil {
			return o, err
		}
		o, cached = at.pack.bases.Get(at)
	}
	for _, at := range slices.Backward(deltas) {
		var err error
		if o.Data, err = c.patch(o.Data, at); err != nil {
			return o, err
		}
		at.pack.bases.Put(at, o, cap(o.Data))
	}
	return o, nil
}

func (at position) size() (int64, error) {
	c := cursors.Get().(*cursor)
	defer cursors.Put(c)
	h, err := c.seek(at)
	if err != nil || !h.kind.IsDelta() {
		return h.size, err
	}
	h.size = min(h.size, 2*binary.MaxVarintLen64)
	start, err := c.content(h)
	if err != nil {
		return 0, err
	}
	return resultSize(start)
}

// base returns the offset of the object that a delta changes.
func (p *pack) base(h header) (int64, error) {
	if h.kind == plumbing.OFSDeltaObject {
		return h.baseOffset, nil
	}
	offset, ok, err := p.index.find(h.baseID)
	if err != nil {
		return 0, err
	}
	if !ok {
		return 0, errNoBase
	}
	return offset, nil
}

// resultSize returns the size of the object that a delta makes, from the delta's start.
func resultSize(delta []byte) (int64, error) {
	_, n := binary.Uvarint(delta)
	if n <= 0 {
		return 0, ErrBadPack
	}
	size, n := binary.Uvarint(delta[n:])
	if n <= 0 || size > math.MaxInt64 {
		return 0, ErrBadPack
	}
	return int64(size), nil
}

// A header precedes the compressed content of an entry.
type header struct {
	kind       object.Type
	size       int64
	baseOffset int64
	baseID     object.ID
}

// A cursor reads entries of packs. It replaces go-git's packfile.Scanner, which
// knows only SHA-1 names, and runs two checksums over every byte of a random access.
type cursor struct {
	buf  *bufio.Reader
	zlib io.ReadCloser
}

var cursors = sync.Pool{New: func() any { return &cursor{buf: bufio.NewReader(nil)} }}

func (c *cursor) seek(at position) (header, error) {
	c.buf.Reset(io.NewSectionReader(at.pack.data, at.offset, math.MaxInt64-at.offset))
	return c.header(at)
}

// header reads the header of the entry at which the cursor stands.
func (c *cursor) header(at position) (header, error) {
	first, err := c.buf.ReadByte()
	if err != nil {
		return header{}, ErrBadPack
	}
	h := header{kind: object.Type(first >> 4 & 7), size: int64(first & 15)}
	if first&0x80 != 0 {
		high, err := binary.ReadUvarint(c.buf)
		if err != nil || high > math.MaxInt64>>4 {
			return h, ErrBadPack
		}
		h.size |= int64(high) << 4
	}
	switch h.kind {
	case object.TypeCommit, object.TypeTree, object.TypeBlob, object.TypeTag:
	case plumbing.OFSDeltaObject:
		back, err := gitbinary.ReadVariableWidthInt(c.buf)
		if err != nil || back <= 0 || back > at.offset {
			return h, ErrBadPack
		}
		h.baseOffset = at.offset - back
	case plumbing.REFDeltaObject:
		id, err := readExactly(c.buf, int64(at.pack.format))
		if err != nil {
			return h, ErrBadPack
		}
		h.baseID = object.ID(id)
	default:
		return h, ErrBadPack
	}
	return h, nil
}

// inflate returns the content that follows a header.
func (c *cursor) inflate() (r io.Reader, err error) {
	if z, ok := c.zlib.(zlib.Resetter); ok {
		return c.zlib, z.Reset(c.buf, nil)
	}
	c.zlib, err = zlib.NewReader(c.buf)
	return c.zlib, err
}

func (c *cursor) content(h header) ([]byte, error) {
	r, err := c.inflate()
	if err != nil {
		return nil, err
	}
	return readExactly(r, h.size)
}

// patch applies the delta at a position to base.
func (c *cursor) patch(base []byte, at position) ([]byte, error) {
	h, err := c.seek(at)
	if err != nil {
		return nil, err
	}
	delta, err := c.content(h)
	if err != nil {
		return nil, err
	}
	size, err := resultSize(delta)
	if err != nil {
		return nil, err
	}
	if size > MaxSize {
		return nil, ErrTooLarge
	}
	return packfile.PatchDelta(base, delta)
}
