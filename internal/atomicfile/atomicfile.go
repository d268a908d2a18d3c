// Package atomicfile replaces a file so that a reader, or a crash, finds
// either all of the old content or all of the new.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write makes data the content of the file name, with exactly the permissions
// perm. If name is a symbolic link to a file, the link stays and that file is
// replaced. After an error the old file is as it was, with nothing left beside it.
func Write(name string, data []byte, perm fs.FileMode) error {
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		target = name
	}
	if err := replace(target, data, perm); err != nil {
		// The name of the temporary file would mean nothing to the reader.
		if cause := errors.Unwrap(err); cause != nil {
			err = cause
		}
		return &fs.PathError{Op: "write", Path: name, Err: err}
	}
	return nil
}

func replace(name string, data []byte, perm fs.FileMode) (err error) {
	f, err := os.CreateTemp(filepath.Dir(name), ".moddiff-*.tmp")
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			f.Close()
			os.Remove(f.Name())
		}
	}()
	if _, err := f.Write(data); err != nil {
		return err
	}
	keepOwner(f, name)
	if err := f.Chmod(perm); err != nil {
		return err
	}
	if err := f.Sync(); err != nil {
		return err
	}
	if err := f.Close(); err != nil {
		return err
	}
	return os.Rename(f.Name(), name)
}
