package changelog

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// A fileLock keeps other runs from writing a changelog.
//
// The changelog itself cannot hold the lock: a write replaces it by another file, and Windows
// replaces none that is open. Nor can the cache, since runs may have different ones. So the lock
// is a file beside it, which its holder removes. The next write removes one that a killed run left.
type fileLock struct{ file *lockedfile.File }

// lock waits for the lock of the changelog at path, by whichever symbolic link it is named.
func lock(ctx context.Context, path string) (fileLock, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return fileLock{}, err
	}
	name := filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+".moddiff-lock")

	type result struct {
		lock fileLock
		err  error
	}
	acquired := make(chan result)
	go func() { // the system's wait cannot be interrupted
		l, err := acquire(name)
		select {
		case acquired <- result{l, err}:
		case <-ctx.Done():
			if err == nil {
				l.release()
			}
		}
	}()
	select {
	case r := <-acquired:
		return r.lock, r.err
	case <-ctx.Done():
		return fileLock{}, ctx.Err()
	}
}

// acquire locks the file that has the name. One that its holder removed during the wait locks nothing.
func acquire(name string) (fileLock, error) {
	for {
		file, err := lockedfile.Edit(name)
		if err != nil {
			if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Op != "open" {
				os.Remove(name) // it was made, but the file system has no locks
			}
			return fileLock{}, err
		}
		current, err := hasName(file, name)
		if current {
			return fileLock{file}, nil
		}
		file.Close()
		if err != nil {
			return fileLock{}, err
		}
	}
}

func hasName(file *lockedfile.File, name string) (bool, error) {
	held, err := file.Stat()
	if err != nil {
		return false, err
	}
	named, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return os.SameFile(held, named), nil
}

func (l fileLock) release() {
	err := os.Remove(l.file.Name())
	l.file.Close()
	if err != nil {
		// Windows removes no file that is open. If a waiting run has it open, that run removes it.
		os.Remove(l.file.Name())
	}
}
