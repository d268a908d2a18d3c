package changelog

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func content(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func oldFile(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "CHANGELOG.md")
	if err := os.WriteFile(path, []byte("old"), 0o640); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestWriteKeepsModeAndLink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes and symbolic links")
	}
	path := oldFile(t)
	link := filepath.Join(t.TempDir(), "link.md")
	if err := os.Symlink(path, link); err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(path, 0o764); err != nil {
		t.Fatal(err)
	}
	if err := WriteFile(t.Context(), link, []byte("old"), []byte("new"), nil); err != nil {
		t.Fatal(err)
	}
	if target, err := os.Readlink(link); target != path {
		t.Errorf("the link leads to %q (%v)", target, err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o764 || content(t, path) != "new" {
		t.Errorf("the file is %v (%v) and holds %q", info, err, content(t, path))
	}
}

func TestWriteKeepsAnEditMadeMeanwhile(t *testing.T) {
	path := oldFile(t)
	saveInEditor := func([]byte) ([]byte, error) { return []byte("new"), os.WriteFile(path, []byte("saved"), 0o666) }
	err := WriteFile(t.Context(), path, []byte("older"), []byte("new"), saveInEditor)
	if err == nil || content(t, path) != "saved" {
		t.Errorf("got %v and %q", err, content(t, path))
	}
}

func TestParallelWritesAllLand(t *testing.T) {
	const writers = 50
	path := oldFile(t)
	addMark := func(now []byte) ([]byte, error) { return append(slices.Clone(now), '+'), nil }
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			if err := WriteFile(t.Context(), path, []byte("old"), []byte("old+"), addMark); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if got := content(t, path); got != "old"+strings.Repeat("+", writers) {
		t.Errorf("%d writes left %q", writers, got)
	}
	if left, err := os.ReadDir(filepath.Dir(path)); len(left) != 1 {
		t.Errorf("the directory holds %v (%v)", left, err)
	}
}

func TestWaitForTheLockCanBeInterrupted(t *testing.T) {
	path := oldFile(t)
	held, err := lock(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	err = WriteFile(ctx, path, []byte("old"), []byte("new"), nil)
	if !errors.Is(err, context.DeadlineExceeded) || content(t, path) != "old" {
		t.Errorf("got %v and %q", err, content(t, path))
	}
	// The waiter that was given up must not keep the lock.
	held.release()
	if err := WriteFile(t.Context(), path, []byte("old"), []byte("new"), nil); err != nil {
		t.Error(err)
	}
}

// A wait that was given up goes on in the background, and ends after the holder has removed the file.
func TestWaitMakesNoFile(t *testing.T) {
	dir := t.TempDir()
	if _, err := acquire(filepath.Join(dir, "lock")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the wait ended with %v", err)
	}
	if left, err := os.ReadDir(dir); len(left) != 0 {
		t.Errorf("the directory holds %v (%v)", left, err)
	}
}

func TestLockOfAKilledRunIsRemoved(t *testing.T) {
	path := oldFile(t)
	held, err := lock(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	held.file.Close() // as the system does
	if err := WriteFile(t.Context(), path, []byte("old"), []byte("new"), nil); err != nil {
		t.Fatal(err)
	}
	if left, err := os.ReadDir(filepath.Dir(path)); len(left) != 1 {
		t.Errorf("the directory holds %v (%v)", left, err)
	}
}

func TestTooLarge(t *testing.T) {
	path := oldFile(t)
	if err := os.Truncate(path, maxSize+1); err != nil {
		t.Fatal(err)
	}
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	_, fileErr := ReadFile(path)
	_, streamErr := Read(f)
	for _, err := range []error{fileErr, streamErr} {
		if err == nil || !strings.Contains(err.Error(), "64 MiB") {
			t.Errorf("got %v, want the limit", err)
		}
	}
}
