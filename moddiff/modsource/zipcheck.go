package modsource

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/sumdb/dirhash"
	modzip "golang.org/x/mod/zip"

	"github.com/moddiff/moddiff/internal/text"
)

var (
	errZipCut      = errors.New("the zip is cut short, or is no zip")
	errZipTooLarge = fmt.Errorf("the zip is too large: the limit is %d MiB, packed or unpacked", modzip.MaxZipFile>>20)
	errZipIsHTML   = errors.New("the reply is an HTML page, not a zip: does the server want a login?")
)

// checkZip judges the zip in a file. If its hash is known, it is not computed.
func (s *Source) checkZip(ctx context.Context, want wanted, name, origin, hash string) error {
	if err := s.zips.checks.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.zips.checks.Release(1)

	err := checkContent(ctx, want, name, origin, hash)
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok && unreadable.Op == "open" {
		return unreadable.Err
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errZipCut) && startsAsHTML(name):
		return errZipIsHTML
	}
	return &BadZipError{origin, err}
}

// checkContent checks the names and sizes first, as they bound what hashing has to inflate.
func checkContent(ctx context.Context, want wanted, name, origin, hash string) error {
	if err := checkNames(want.Version, name); err != nil {
		return err
	}
	if hash == "" {
		var err error
		hash, err = hashZip(ctx, name)
		if err != nil {
			return err
		}
	}
	if want.sum != "" && hash != want.sum {
		return want.mismatch(hash, origin)
	}
	return nil
}

func checkNames(m module.Version, name string) error {
	files, err := modzip.CheckZip(m, name)
	switch {
	case files.SizeError != nil:
		return errZipTooLarge
	case len(files.Invalid) > 0:
		first := files.Invalid[0]
		return fmt.Errorf("the zip has a file that a module may not have, %.200q: %.300s",
			first.Path, text.Line(first.Err.Error()))
	case errors.Is(err, zip.ErrFormat), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return errZipCut
	}
	return err
}

// hashZip is [dirhash.HashZip], but ends with ctx and copies all files through one buffer.
func hashZip(ctx context.Context, name string) (string, error) {
	z, err := zip.OpenReader(name)
	if err != nil {
		return "", err
	}
	defer z.Close()
	names := make([]string, len(z.File))
	files := make(map[string]*zip.File, len(z.File))
	for i, f := range z.File {
		names[i], files[f.Name] = f.Name, f
	}
	buffer := make([]byte, 32<<10)
	var current string
	hash, err := dirhash.Hash1(names, func(name string) (io.ReadCloser, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		current = name
		r, err := files[name].Open()
		return bufferedCopy{r, buffer}, err
	})
	if err != nil {
		return "", fmt.Errorf("the zip is damaged at %.200q: %w", current, err)
	}
	return hash, nil
}

// A bufferedCopy keeps [io.Copy] from allocating.
type bufferedCopy struct {
	io.ReadCloser
	buffer []byte
}

func (c bufferedCopy) WriteTo(w io.Writer) (int64, error) {
	return io.CopyBuffer(w, c.ReadCloser, c.buffer)
}

func startsAsHTML(name string) bool {
	f, err := os.Open(name)
	if err != nil {
		return false
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(f, 512))
	return isHTML(head)
}

func isHash(s string) bool {
	encoded, ok := strings.CutPrefix(s, "h1:")
	sum, err := base64.StdEncoding.DecodeString(encoded)
	return ok && err == nil && len(sum) == sha256.Size
}
