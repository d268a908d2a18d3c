package changelog

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// A limit on the size of files breaks a write off halfway, as a full disk does, also for root.
func TestFailedWriteLeavesTheOldFile(t *testing.T) {
	path := oldFile(t)
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}); err != nil {
		t.Fatal(err)
	}
	failure := WriteFile(t.Context(), path, []byte("old"), bytes.Repeat([]byte("new\n"), 1<<20), nil)
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
		t.Fatal(err)
	}
	if !errors.Is(failure, syscall.EFBIG) || content(t, path) != "old" {
		t.Errorf("got %v, and a file of %d bytes", failure, len(content(t, path)))
	}
	if left, err := os.ReadDir(filepath.Dir(path)); len(left) != 1 {
		t.Errorf("the directory holds %v (%v)", left, err)
	}
}
