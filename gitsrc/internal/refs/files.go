// Package refs reads the references of a repository from loose files and packed-refs.
//
// go-git reads them in its filesystem storage, which refuses the repositories
// that CI makes, and parses all of packed-refs for every name.
package refs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/moddiff/moddiff/gitsrc/internal/object"
)

// A Store holds references, under their full names.
type Store interface {
	// Lookup returns the object that a reference leads to, or "" if there is no such reference.
	Lookup(ctx context.Context, name string) (object.ID, error)
	// Names returns the sorted names below prefix, such as "refs/tags/", without it.
	Names(ctx context.Context, prefix string) ([]string, error)
}

// Files is the Store of an ordinary repository.
type Files struct {
	GitDir    string // of this working tree
	CommonDir string // shared by all working trees
}

// maxSymbolic is how many symbolic references git follows.
const maxSymbolic = 5

// Lookup implements Store.
func (f Files) Lookup(_ context.Context, name string) (object.ID, error) {
	for range maxSymbolic {
		if !ValidName(name) {
			return "", nil
		}
		content, ok, err := readLoose(f.path(name))
		switch {
		case err != nil:
			return "", err
		case !ok:
			return f.lookupPacked(name)
		}
		id, target := parseLoose(content)
		if target != "" {
			name = target
			continue
		}
		// A revision such as "config" also names a file of the git directory.
		if id == "" && (strings.HasPrefix(name, "refs/") || name == "HEAD") {
			return "", fmt.Errorf("%s: the reference is damaged", f.path(name))
		}
		return id, nil
	}
	return "", fmt.Errorf("%s: symbolic references form a loop", f.path(name))
}

// Branch returns the short name of the branch that HEAD is on, or "".
func (f Files) Branch() string {
	content, _, _ := readLoose(f.path("HEAD"))
	_, target := parseLoose(content)
	return strings.TrimPrefix(target, "refs/heads/")
}

func (f Files) path(name string) string {
	dir := f.CommonDir
	if rest, ok := strings.CutPrefix(name, "main-worktree/"); ok {
		name = rest
	} else if !strings.Contains(name, "/") || strings.HasPrefix(name, "refs/bisect/") ||
		strings.HasPrefix(name, "refs/worktree/") || strings.HasPrefix(name, "refs/rewritten/") {
		dir = f.GitDir
	}
	return filepath.Join(dir, filepath.FromSlash(name))
}

// readLoose returns the start of a file, if there is a regular file of that name.
func readLoose(name string) (content string, ok bool, err error) {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return "", false, unlessAbsent(err)
	}
	file, err := os.Open(name)
	if err != nil {
		return "", false, unlessAbsent(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, 4096))
	return string(data), true, err
}

func unlessAbsent(err error) error {
	if absent(err) {
		return nil
	}
	return err
}

func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
}

// parseLoose returns either the ID or the target of a loose reference, or neither.
// Text may follow an ID, as it does in FETCH_HEAD.
func parseLoose(content string) (id object.ID, target string) {
	if target, ok := strings.CutPrefix(content, "ref:"); ok {
		return "", strings.TrimSpace(target)
	}
	if end := strings.IndexAny(content, " \t\r\n"); end >= 0 {
		content = content[:end]
	}
	id, _ = object.ParseID(content)
	return id, ""
}

func (f Files) lookupPacked(name string) (id object.ID, err error) {
	if !strings.HasPrefix(name, "refs/") {
		return "", nil
	}
	err = f.scanPacked(name, func(ref Ref) bool {
		if ref.Name == name {
			id = ref.ID
		}
		return id == ""
	})
	return id, err
}

// scanPacked reopens the file each time, so that a reference
// which git packs meanwhile is not lost between the two places.
func (f Files) scanPacked(prefix string, yield func(Ref) bool) error {
	file, err := os.Open(filepath.Join(f.CommonDir, "packed-refs"))
	if absent(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if err := scanPacked(file, info.Size(), prefix, yield); err != nil {
		return fmt.Errorf("%s: %w", file.Name(), err)
	}
	return nil
}

// ValidName reports whether "git check-ref-format --allow-onelevel" accepts name.
// Such a name stays inside the directory that it is joined to.
func ValidName(name string) bool {
	if name == "@" || strings.HasSuffix(name, ".") || strings.Contains(name, "..") || strings.Contains(name, "@{") ||
		strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || strings.ContainsRune("\x7f~^:?*[\\", r) }) {
		return false
	}
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock") {
			return false
		}
	}
	return true
}
