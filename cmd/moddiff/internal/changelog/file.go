package changelog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/moddiff/moddiff/internal/atomicfile"
	"github.com/moddiff/moddiff/internal/text"
)

// maxSize is the most bytes that a changelog may have.
const maxSize = 64 << 20

// Read returns all that r has, up to the limit for a changelog.
func Read(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxSize+1))
	if len(data) > maxSize {
		return nil, errTooLarge()
	}
	return data, err
}

func errTooLarge() error {
	return fmt.Errorf("larger than %d MiB, the limit for a changelog", maxSize>>20)
}

// ReadFile is [Read] for a regular file. Its errors leave the path to the caller.
func ReadFile(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, text.WithoutPath(err)
	case info.IsDir():
		return nil, errors.New("is a directory")
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file; to read a stream, give - as FILE")
	case info.Size() > maxSize:
		return nil, errTooLarge()
	}
	data, err := os.ReadFile(path)
	return data, text.WithoutPath(err)
}

// WriteFile replaces the content old of a file by data, all at once. The file
// keeps its mode, and a symbolic link stays one. It refuses if somebody has
// saved the file in the meantime. Its errors leave the path to the caller.
func WriteFile(path string, old, data []byte) error {
	info, err := os.Stat(path)
	if err != nil {
		return text.WithoutPath(err)
	}
	if now, err := ReadFile(path); err != nil {
		return err
	} else if !bytes.Equal(now, old) {
		return errors.New("it changed while moddiff ran; run again")
	}
	return text.WithoutPath(atomicfile.Write(path, data, info.Mode()))
}

// Diff returns a unified diff of two contents of the named file, or nothing if they are equal.
func Diff(name string, old, data []byte) []byte {
	readable := func(data []byte) []byte {
		if content, enc, err := decode(data); err == nil && enc.utf16() != nil {
			return []byte(content)
		}
		return data
	}
	_, unified, _ := bytes.Cut(diff.Diff(name, readable(old), name, readable(data)), []byte("\n")) // without its "diff" line
	return unified
}
