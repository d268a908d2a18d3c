package gitsrc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/index"

	"github.com/moddiff/moddiff/gitsrc/internal/process"
)

// indexedFiles returns the names in the index. The error is [fs.ErrNotExist] if there is none.
func (r *Repo) indexedFiles(ctx context.Context) ([]string, error) {
	env := process.Env(r.opts.Environ)
	file := r.fromWorkTree(cmp.Or(env.Get("GIT_INDEX_FILE"), filepath.Join(r.layout.GitDir, "index")))
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var decoded index.Index
	decodeErr := index.NewDecoder(f).Decode(&decoded)
	if decodeErr == nil {
		names := make([]string, len(decoded.Entries))
		for i, e := range decoded.Entries {
			names[i] = e.Name
		}
		return names, nil
	}

	// go-git reads no index that is split or sparse, or has SHA-256 hashes.
	if env.LookPath("git") == "" {
		return nil, fmt.Errorf("this kind of git index is unsupported without git on PATH: %w", decodeErr)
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
