package odb

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/objfile"

	"github.com/moddiff/moddiff/gitsrc/internal/object"
)

// A loose is the path of a loose object, which may not exist.
type loose string

func loosePath(dir string, id object.ID) loose {
	digits := id.String()
	return loose(filepath.Join(dir, digits[:2], digits[2:]))
}

func (l loose) read() (o object.Object, err error) {
	err = l.open(func(t object.Type, size int64, content io.Reader) (err error) {
		o.Type = t
		o.Data, err = readExactly(content, size)
		return err
	})
	return o, err
}

func (l loose) size() (size int64, err error) {
	err = l.open(func(_ object.Type, n int64, _ io.Reader) error {
		size = n
		return nil
	})
	return size, err
}

func (l loose) open(use func(t object.Type, size int64, content io.Reader) error) error {
	f, err := os.Open(string(l))
	if err != nil {
		return err
	}
	defer f.Close()
	// objfile puts no limit on the length of a header.
	compressed := &io.LimitedReader{R: f, N: 64 << 10}
	r, err := objfile.NewReader(compressed)
	if err != nil {
		return err
	}
	defer r.Close()
	t, size, err := r.Header()
	if err != nil {
		return err
	}
	if size < 0 {
		return objfile.ErrNegativeSize
	}
	compressed.N = math.MaxInt64
	return use(t, size, r)
}

func readExactly(r io.Reader, size int64) ([]byte, error) {
	if size > MaxSize {
		return nil, ErrTooLarge
	}
	data := make([]byte, size)
	_, err := io.ReadFull(r, data)
	return data, err
}

func looseWithPrefix(dir, digits string) []object.ID {
	var ids []object.ID
	entries, _ := os.ReadDir(filepath.Join(dir, digits[:2]))
	for _, e := range entries {
		if id, ok := object.ParseID(digits[:2] + e.Name()); ok && strings.HasPrefix(e.Name(), digits[2:]) {
			ids = append(ids, id)
		}
	}
	return ids
}
