package changelog

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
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
	if err := WriteFile(link, []byte("old"), []byte("new")); err != nil {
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
	if err := WriteFile(path, []byte("older"), []byte("new")); err == nil || content(t, path) != "old" {
		t.Errorf("got %v and %q", err, content(t, path))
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
