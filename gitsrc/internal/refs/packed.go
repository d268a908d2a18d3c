package refs

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/moddiff/moddiff/gitsrc/internal/object"
)

var errBadPacked = errors.New("the file is damaged")

// window is the most that one read of packed-refs returns, and so the longest line.
const window = 4096

// scanPacked yields the references of a packed-refs file that begin with prefix.
// It finds the first by bisection if the file says that it is sorted, as git's do.
func scanPacked(file io.ReaderAt, size int64, prefix string, yield func(Ref) bool) error {
	p := packedReader{file: file, size: size, buf: bufio.NewReaderSize(nil, window)}
	p.seek(0)
	head, _ := p.buf.Peek(256)
	head, _, _ = bytes.Cut(head, []byte("\n"))
	traits, hasHeader := bytes.CutPrefix(head, []byte("# pack-refs with:"))
	sorted := hasHeader && bytes.Contains(traits, []byte(" sorted"))
	fullyPeeled := hasHeader && bytes.Contains(traits, []byte(" fully-peeled"))
	if sorted && size > window {
		if err := p.bisect(prefix); err != nil {
			return err
		}
	}
	for {
		name, hash, err := p.next()
		if err != nil || name == nil {
			return err
		}
		if !bytes.HasPrefix(name, []byte(prefix)) {
			if sorted && string(name) > prefix {
				return nil
			}
			continue
		}
		id, ok := object.ParseID(string(hash))
		if !ok {
			return errBadPacked
		}
		ref := Ref{Name: string(name), ID: id}
		ref.Peeled = p.peeled(id)
		if ref.Peeled == "" && fullyPeeled {
			ref.Peeled = id
		}
		if !yield(ref) {
			return nil
		}
	}
}

// peeled returns the object on the line "^hash" that follows an annotated tag, or "".
func (p *packedReader) peeled(tag object.ID) object.ID {
	line, _ := p.buf.Peek(len("^") + 2*len(tag)) // next reports any error
	hash, found := bytes.CutPrefix(line, []byte("^"))
	if !found {
		return ""
	}
	id, _ := object.ParseID(string(hash))
	return id
}

type packedReader struct {
	file io.ReaderAt
	size int64
	buf  *bufio.Reader
}

// seek moves to the first line that begins after offset, or for 0 to the start.
func (p *packedReader) seek(offset int64) {
	p.buf.Reset(io.NewSectionReader(p.file, offset, p.size-offset))
	if offset > 0 {
		_, _ = p.buf.ReadSlice('\n') // next reports any error
	}
}

// bisect moves to a line shortly before the first name that is not below key.
func (p *packedReader) bisect(key string) error {
	lo := int64(0)
	hi := p.size
	for hi-lo > window {
		mid := lo + (hi-lo)/2
		p.seek(mid)
		name, _, err := p.next()
		if err != nil {
			return err
		}
		if name != nil && string(name) < key {
			lo = mid
		} else {
			hi = mid
		}
	}
	p.seek(lo)
	return nil
}

// next returns the next reference, valid until the next call, or a nil name at the end.
func (p *packedReader) next() (name, hash []byte, err error) {
	for {
		line, err := p.buf.ReadSlice('\n')
		switch {
		case errors.Is(err, io.EOF) && len(line) == 0:
			return nil, nil, nil
		case errors.Is(err, io.EOF) || errors.Is(err, bufio.ErrBufferFull):
			return nil, nil, errBadPacked
		case err != nil:
			return nil, nil, err
		case strings.IndexByte("#^", line[0]) >= 0:
			continue
		}
		hash, name, _ := bytes.Cut(bytes.TrimRight(line, "\r\n"), []byte(" "))
		if len(name) == 0 || len(hash) != 2*int(object.SHA1) && len(hash) != 2*int(object.SHA256) {
			return nil, nil, errBadPacked
		}
		return name, hash, nil
	}
}
