package embeds

import (
	"errors"
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/moddiff/moddiff/internal/revfs"
)

// In an endlessFS, every directory has the same thousand subdirectories.
type endlessFS struct{ fstest.MapFS }

func (e endlessFS) Stat(string) (fs.FileInfo, error) { return e.MapFS.Stat("d") }

func (e endlessFS) Open(string) (fs.File, error) { return e.MapFS.Open("d") }

func (e endlessFS) ReadDir(string) ([]fs.DirEntry, error) {
	entries, err := e.MapFS.ReadDir(".")
	return slices.Repeat(entries, 1000), err
}

func TestEndlessTree(t *testing.T) {
	for _, pattern := range []string{"d", "*/*/*/*/*/*"} {
		_, err := In(endlessFS{fstest.MapFS{"d": {Mode: fs.ModeDir}}}, "a.go", []byte("//go:embed "+pattern+"\n"))
		if !errors.Is(err, revfs.ErrTooManyFiles) {
			t.Errorf("%s: got %v", pattern, err)
		}
	}
}
