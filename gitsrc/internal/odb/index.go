package odb

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"math"
	"sort"
	"strings"
	"sync"

	"github.com/moddiff/moddiff/gitsrc/internal/object"
)

// An index says where in a pack each object is.
type index interface {
	find(id object.ID) (offset int64, ok bool, err error)
	withPrefix(digits string) ([]object.ID, error)
}

var errBadIndex = errors.New("the pack index is damaged")

// A fileIndex searches an .idx file, of version 1 or 2, in place.
// go-git's idxfile loads the whole of it: 28 MB for a million objects.
type fileIndex struct {
	file   io.ReaderAt
	idSize int64
	fanout [257]uint32 // IDs that begin with byte b are entries fanout[b] to fanout[b+1]

	// Entry i has its ID at ids+i*idStep, and its offset at offsets+i*offsetStep.
	ids, idStep         int64
	offsets, offsetStep int64
	largeOffsets        int64 // 0 in version 1
}

func openIndex(file io.ReaderAt, size int64, f object.Format) (*fileIndex, error) {
	const magic, fanoutSize = "\xfftOc\x00\x00\x00\x02", 256 * 4
	var head [len(magic) + fanoutSize]byte
	if _, err := file.ReadAt(head[:], 0); err != nil {
		return nil, errBadIndex
	}
	x := &fileIndex{file: file, idSize: int64(f)}
	table := head[:]
	version2 := string(head[:len(magic)]) == magic
	if version2 {
		table = head[len(magic):]
	}
	for b := range 256 {
		x.fanout[b+1] = binary.BigEndian.Uint32(table[4*b:])
		if x.fanout[b+1] < x.fanout[b] {
			return nil, errBadIndex
		}
	}
	count := int64(x.fanout[256])
	if version2 {
		x.ids = int64(len(head))
		x.idStep = x.idSize
		x.offsets = x.ids + count*(x.idSize+4)
		x.offsetStep = 4
		x.largeOffsets = x.offsets + count*4
	} else {
		x.ids, x.idStep = fanoutSize+4, x.idSize+4
		x.offsets = fanoutSize
		x.offsetStep = x.idSize + 4
	}
	if size < x.offsets+count*x.offsetStep+2*x.idSize {
		return nil, errBadIndex
	}
	return x, nil
}

// A block is the entries that one read takes in, each at most an ID and an offset.
type block [blockEntries * (sha256.Size + 4)]byte

const blockEntries = 64

var blocks = sync.Pool{New: func() any { return new(block) }}

// search returns the first entry whose ID is not below key, with that ID.
// The ID is empty if no such entry shares key's first byte.
func (x *fileIndex) search(key string) (int64, object.ID, error) {
	lo, hi := int64(x.fanout[key[0]]), int64(x.fanout[int(key[0])+1])
	for hi-lo > blockEntries {
		mid := lo + (hi-lo)/2
		id, err := x.id(mid)
		if err != nil {
			return 0, "", err
		}
		if string(id) < key {
			lo = mid + 1
		} else {
			hi = mid + 1
		}
	}
	if lo == hi {
		return lo, "", nil
	}
	b := blocks.Get().(*block)
	defer blocks.Put(b)
	buf := b[:(hi-lo)*x.idStep]
	if _, err := x.file.ReadAt(buf, x.ids+lo*x.idStep); err != nil {
		return 0, "", err
	}
	at := func(i int) []byte { return buf[int64(i)*x.idStep:][:x.idSize] }
	i := sort.Search(int(hi-lo), func(i int) bool { return string(at(i)) >= key })
	if int64(i) == hi-lo {
		return hi, "", nil
	}
	return lo + int64(i), object.ID(at(i)), nil
}

func (x *fileIndex) id(i int64) (object.ID, error) {
	buf := make([]byte, x.idSize)
	_, err := x.file.ReadAt(buf, x.ids+i*x.idStep)
	return object.ID(buf), err
}

func (x *fileIndex) find(id object.ID) (int64, bool, error) {
	i, found, err := x.search(string(id))
	if err != nil || found != id {
		return 0, false, err
	}
	var buf [8]byte
	if _, err := x.file.ReadAt(buf[:4], x.offsets+i*x.offsetStep); err != nil {
		return 0, false, err
	}
	offset := binary.BigEndian.Uint32(buf[:])
	if x.largeOffsets == 0 || offset <= math.MaxInt32 {
		return int64(offset), true, nil
	}
	_, err = x.file.ReadAt(buf[:], x.largeOffsets+8*int64(offset&math.MaxInt32))
	large := int64(binary.BigEndian.Uint64(buf[:]))
	if err != nil || large < 0 {
		return 0, false, errBadIndex
	}
	return large, true, nil
}

func (x *fileIndex) withPrefix(digits string) ([]object.ID, error) {
	lowest, err := hex.DecodeString(digits + strings.Repeat("0", len(digits)%2))
	if err != nil {
		return nil, err
	}
	var ids []object.ID
	i, id, err := x.search(string(lowest))
	for err == nil && strings.HasPrefix(id.String(), digits) {
		ids = append(ids, id)
		i++
		if i == int64(x.fanout[256]) {
			break
		}
		id, err = x.id(i)
	}
	return ids, err
}
