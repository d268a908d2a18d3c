//go:build unix

package atomicfile

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestOwnerStays(t *testing.T) {
	name := filepath.Join(t.TempDir(), "notes")
	if err := Write(name, []byte("old"), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := os.Chown(name, 1234, 5678); err != nil {
		t.Skip("only root can give a file away")
	}
	if err := Write(name, []byte("new"), 0o644); err != nil {
		t.Fatal(err)
	}
	var got syscall.Stat_t
	if err := syscall.Stat(name, &got); err != nil || got.Uid != 1234 || got.Gid != 5678 {
		t.Errorf("the owner is %d:%d; error %v", got.Uid, got.Gid, err)
	}
}
