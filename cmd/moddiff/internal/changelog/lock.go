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
	for ctx.Err() == nil {
		// The file is made here, so that a wait that was given up makes none.
		if err := create(name); err != nil {
			return fileLock{}, err
		}
		l, err := wait(ctx, name)
		if !errors.Is(err, fs.ErrNotExist) {
			return l, err
		}
	}
	return fileLock{}, ctx.Err()
}

func create(name string) error {
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return file.Close()
}

// wait is acquire, but returns when ctx is done. The system's own wait cannot be interrupted.
func wait(ctx context.Context, name string) (fileLock, error) {
	type result struct {
		lock fileLock
		err  error
	}
	acquired := make(chan result)
	go func() {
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

// acquire locks the file that has the name. The error is fs.ErrNotExist if its holder removed it, before or during the wait.
func acquire(name string) (fileLock, error) {
	file, err := lockedfile.OpenFile(name, os.O_RDWR, 0)
	if err != nil {
		if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Op != "open" {
			os.Remove(name) // the file system has no locks
		}
		return fileLock{}, err
	}
	if err := checkName(file, name); err != nil {
		file.Close()
		return fileLock{}, err
	}
	return fileLock{file}, nil
}

// checkName returns fs.ErrNotExist if the open file no longer has the name.
func checkName(file *lockedfile.File, name string) error {
	held, err := file.Stat()
	if err != nil {
		return err
	}
	named, err := os.Stat(name)
	if err != nil {
		return err
	}
	if !os.SameFile(held, named) {
		return fs.ErrNotExist
	}
	return nil
}

func (l fileLock) release() {
	err := os.Remove(l.file.Name())
	l.file.Close()
	if err != nil {
		// Windows removes no file that is open. If a waiting run has it open, that run removes it.
		os.Remove(l.file.Name())
	}
}
