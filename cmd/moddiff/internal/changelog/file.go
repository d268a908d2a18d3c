package changelog

import (
	"bytes"
	"context"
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

// A WriteError says why a changelog could not be replaced. The file is as it was.
type WriteError struct{ Err error } // it leaves the path to the caller

func (e *WriteError) Error() string { return e.Err.Error() }
func (e *WriteError) Unwrap() error { return e.Err }

// WriteFile replaces the content old of a file by data, all at once. The file keeps its
// mode, and a symbolic link stays one. Runs that write one file take turns: if it has changed
// since it held old, redo gives the content to write. Any error but redo's is a [*WriteError].
func WriteFile(ctx context.Context, path string, old, data []byte, redo func(now []byte) ([]byte, error)) error {
	held, err := lock(ctx, path)
	if err != nil {
		return &WriteError{text.WithoutPath(err)}
	}
	defer held.release()

	now, err := ReadFile(path)
	if err != nil {
		return &WriteError{err}
	}
	if !bytes.Equal(now, old) {
		data, err = redo(now)
		if err != nil {
			return err
		}
	}
	if err := replaceFile(path, now, data); err != nil {
		return &WriteError{text.WithoutPath(err)}
	}
	return nil
}

// replaceFile refuses if the file no longer holds old, since an editor takes no lock.
func replaceFile(path string, old, data []byte) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	now, err := ReadFile(path)
	if err != nil {
		return err
	}
	if !bytes.Equal(now, old) {
		return errors.New("it changed while moddiff ran; run again")
	}
	return atomicfile.Write(path, data, info.Mode())
}

// Diff returns a unified diff of two contents of the named file, or nothing if they are equal.
func Diff(name string, old, data []byte) []byte {
	readable := func(data []byte) []byte {
		if content, err := decode(data); err == nil && isUTF16(data) {
			return []byte(content)
		}
		return data
	}
	_, unified, _ := bytes.Cut(diff.Diff(name, readable(old), name, readable(data)), []byte("\n")) // without its "diff" line
	return unified
}
