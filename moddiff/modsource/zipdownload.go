package modsource

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"

	modzip "golang.org/x/mod/zip"

	"github.com/moddiff/moddiff/internal/environ"
	"github.com/moddiff/moddiff/internal/web"
)

const maxUnframedAttempts = 3

// A diskError is a failure to store a download, for which no proxy is to blame.
type diskError struct{ error }

func (e diskError) Error() string { return "cannot store the zip: " + e.error.Error() }

// zipFromProxy returns the name of the checked zip. That of a file:// proxy is read in place.
func (s *Source) zipFromProxy(ctx context.Context, p *proxy, want wanted) (string, error) {
	if p.dir != "" {
		name := filepath.Join(p.dir, filepath.FromSlash(want.file))
		if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
			return "", fmt.Errorf("read %s: not a regular file", want.file)
		}
		err := s.checkZip(ctx, want, name, p.name, "")
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
			err = &fs.PathError{Op: "read", Path: want.file, Err: err}
		}
		if err != nil {
			return "", err
		}
		return name, nil
	}
	if s.cfg.Offline {
		return "", errOffline
	}
	if want.sum != "" {
		name, err := s.downloadToCache(ctx, p, want)
		if _, unwritable := errors.AsType[diskError](err); !unwritable {
			return name, err
		}
	}
	return s.downloadToTemp(ctx, p, want)
}

func (s *Source) downloadToCache(ctx context.Context, p *proxy, want wanted) (string, error) {
	draft, err := download(ctx, s, p, want, s.cache.NewDraft)
	if err != nil {
		return "", err
	}
	name, err := draft.Commit(zipKind, zipKey(want))
	if err != nil {
		return "", diskError{err}
	}
	return name, nil
}

// downloadToTemp makes a file that lasts until [Source.Close].
func (s *Source) downloadToTemp(ctx context.Context, p *proxy, want wanted) (string, error) {
	file, err := download(ctx, s, p, want, func() (tempFile, error) {
		f, err := os.CreateTemp(environ.Get(s.cfg.Environ, "TMPDIR"), "moddiff-*.zip")
		return tempFile{f}, err
	})
	if err != nil {
		return "", err
	}
	s.zips.mu.Lock()
	s.zips.temporary = append(s.zips.temporary, file.Name())
	s.zips.mu.Unlock()
	if err := file.Close(); err != nil {
		return "", diskError{err}
	}
	return file.Name(), nil
}

// A spool is a file that a download is written to: a draft of the cache, or a tempFile.
type spool interface {
	io.Writer
	Name() string
	Discard()
}

type tempFile struct{ *os.File }

func (f tempFile) Discard() {
	f.Close()
	os.Remove(f.Name())
}

// download streams a zip into a new file, and checks it. After an error, no file is left.
func download[F spool](ctx context.Context, s *Source, p *proxy, want wanted, create func() (F, error)) (file F, err error) {
	// The turn lasts through the check, or unchecked files would pile up, each open.
	if err := s.zips.downloads.Acquire(ctx, 1); err != nil {
		return file, err
	}
	defer s.zips.downloads.Release(1)

	discard := func() {}
	restart := func() (io.Writer, error) {
		discard()
		created, err := create()
		if err != nil {
			return nil, diskError{err}
		}
		file, discard = created, created.Discard
		return file, nil
	}
	receiveChecked := func() (unframed bool, err error) {
		unframed, err = s.receiveZip(ctx, p, want, restart)
		if err != nil {
			return unframed, err
		}
		err = s.checkZip(ctx, want, file.Name(), p.name, "")
		if errors.Is(err, fs.ErrNotExist) { // the cache was cleaned meanwhile
			return unframed, diskError{err}
		}
		return unframed, err
	}
	for attempt := 1; ; attempt++ {
		unframed, err := receiveChecked()
		if err == nil {
			return file, nil
		}
		// HTTP cannot tell that a reply without a length was cut, so it has not retried.
		if !unframed || !errors.Is(err, errZipCut) || attempt == maxUnframedAttempts {
			discard()
			return file, err
		}
	}
}

// receiveZip makes one HTTP request, with its retries. For each reply it calls restart for an empty file.
func (s *Source) receiveZip(
	ctx context.Context, p *proxy, want wanted, restart func() (io.Writer, error),
) (unframed bool, err error) {
	w, err := restart() // before the request, which an unwritable cache would waste
	if err != nil {
		return false, err
	}
	if err := s.slots.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer s.startPrefetches(false)
	defer s.slots.Release(1)

	begun := false
	read := func(resp *http.Response) (err error) {
		if resp.ContentLength > modzip.MaxZipFile {
			return errZipTooLarge
		}
		if begun {
			if w, err = restart(); err != nil {
				return err
			}
		}
		begun = true
		n, err := io.Copy(zipWriter{w, s.zips}, io.LimitReader(resp.Body, modzip.MaxZipFile+1))
		if n > modzip.MaxZipFile {
			return errZipTooLarge
		}
		return err
	}
	resp, err := p.send(ctx, want.file, func(req *http.Request) (*web.Response, error) { return s.client.Stream(req, read) })
	switch {
	case errors.Is(err, errZipTooLarge), begun && errors.Is(err, io.ErrUnexpectedEOF):
		return false, &BadZipError{p.name, err}
	case err != nil:
		return false, err
	}
	return resp.Unframed, nil
}

// A zipWriter counts what it writes, and marks its errors as the disk's.
type zipWriter struct {
	next io.Writer
	zips *zips
}

func (w zipWriter) Write(p []byte) (int, error) {
	n, err := w.next.Write(p)
	w.zips.received.Add(int64(n))
	if err != nil {
		return n, diskError{err}
	}
	return n, nil
}
