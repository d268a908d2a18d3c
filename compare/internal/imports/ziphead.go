package imports

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"io"
	"path"
	"sync"
)

// A peeker inflates the start of a file. A zip's own reader inflates 32 KiB
// before it returns a byte, which took a third of the time to index a module.
type peeker struct {
	packed   [1280]byte // enough for most heads
	unpacked [4 << 10]byte
	input    bytes.Reader
	inflate  io.Reader
}

var peekers = sync.Pool{New: func() any { return &peeker{inflate: flate.NewReader(nil)} }}

// zipHead is [readHead] for a file of a zip.
func zipHead(f *zip.File) (group, error) {
	p := peekers.Get().(*peeker)
	defer peekers.Put(p)
	if start := p.peek(f); len(start) > 0 {
		if g, complete := parseHead(path.Base(f.Name), start); complete {
			return g, nil
		}
	}
	return readHead(path.Base(f.Name), f.Open)
}

// peek returns some of the start of a file. That is nothing if the file is
// short or cannot be read, which is left to the zip's reader and its checks.
func (p *peeker) peek(f *zip.File) []byte {
	if f.Method != zip.Deflate || f.CompressedSize64 <= uint64(len(p.packed)) {
		return nil
	}
	raw, err := f.OpenRaw()
	if err != nil {
		return nil
	}
	if _, err := io.ReadFull(raw, p.packed[:]); err != nil {
		return nil
	}
	p.input.Reset(p.packed[:])
	_ = p.inflate.(flate.Resetter).Reset(&p.input, nil) // it never fails
	n, _ := io.ReadFull(p.inflate, p.unpacked[:])       // at the end of its input, it gives what it has
	return p.unpacked[:n]
}
