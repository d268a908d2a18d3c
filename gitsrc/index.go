package gitsrc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/index"

	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/gitsrc/internal/process"
)

// A gitIndex is what git has staged, and how those files were on disk when it last looked.
type gitIndex struct {
	entries map[string]*index.Entry // by name
	written time.Time
}

// errUnsupportedIndex is for an index that go-git cannot decode: one that is split or sparse, or has SHA-256 hashes.
var errUnsupportedIndex = errors.New("this kind of git index is unsupported without git on PATH")

// readIndex decodes the index. The error is [fs.ErrNotExist] if there is none.
func (r *Repo) readIndex() (gitIndex, error) {
	name := cmp.Or(process.Env(r.opts.Environ).Get("GIT_INDEX_FILE"), filepath.Join(r.layout.GitDir, "index"))
	file, err := os.Open(r.fromWorkTree(name))
	if err != nil {
		return gitIndex{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return gitIndex{}, err
	}
	var decoded index.Index
	if err := index.NewDecoder(file).Decode(&decoded); err != nil {
		return gitIndex{}, fmt.Errorf("%w: %w", errUnsupportedIndex, err)
	}
	entries := make(map[string]*index.Entry, len(decoded.Entries))
	for _, e := range decoded.Entries {
		entries[e.Name] = e
	}
	return gitIndex{entries: entries, written: info.ModTime()}, nil
}

// vouches reports whether git saw the blob id in the file as it is now. The times
// do not tell if the file may have been written again in the instant in which the index was.
func (x gitIndex) vouches(name string, info fs.FileInfo, id object.ID) bool {
	e := x.entries[name]
	return e != nil &&
		bytes.Equal(e.Hash[:], []byte(id)) &&
		int64(e.Size) == info.Size() &&
		e.ModifiedAt.Equal(info.ModTime()) &&
		e.ModifiedAt.Before(x.written)
}

// indexedFiles returns the names in the index, in any order. The error is [fs.ErrNotExist] if there is none.
func (r *Repo) indexedFiles(ctx context.Context) ([]string, error) {
	staged, err := r.readIndex()
	if !errors.Is(err, errUnsupportedIndex) {
		return slices.Collect(maps.Keys(staged.entries)), err
	}
	env := process.Env(r.opts.Environ)
	if env.LookPath("git") == "" {
		return nil, err
	}
	env = env.With("GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	cmd, err := env.Command(ctx, "git", "-c", "core.fsmonitor=false",
		"--git-dir", r.layout.GitDir, "--work-tree", r.WorkTree(), "ls-files", "-z")
	if err != nil {
		return nil, err
	}
	cmd.Dir = r.WorkTree()
	out, err := process.Output(cmd)
	if err != nil {
		return nil, fmt.Errorf("git ls-files: %w", errors.Join(ctx.Err(), err))
	}
	return strings.Split(out, "\x00"), nil
}

// fromWorkTree resolves a path of git's settings, which may start at the root of the working tree.
func (r *Repo) fromWorkTree(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.WorkTree(), name)
}

// Tracked reports whether a file is in the index.
func (w *workTreeFS) Tracked(name string) (bool, error) {
	head, err := w.head()
	if err != nil || head == nil {
		return false, err
	}
	names, err := head.repo.indexedFiles(head.ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil // made with --no-checkout: the files are those of HEAD
	}
	return slices.Contains(names, name), err
}
