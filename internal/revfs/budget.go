package revfs

import (
	"errors"
	"io/fs"
)

// The limits of one walk.
const (
	maxEntries    = 500_000
	maxPathLength = 4096
	maxPathBytes  = 64 << 20 // of all entries together
)

// ErrTooManyFiles is the error of a [Budget].
var ErrTooManyFiles = errors.New("over the limit of 500,000 files and directories, " +
	"4,096 bytes for a path, or 64 MiB of paths")

// A Budget bounds one walk, since a few git objects can describe a tree of any
// size. The zero value is ready to use, by one goroutine.
type Budget struct {
	entries     int
	pathBytes   int // the length of each entry's directory, summed
	longestPath int
}

// Spend counts n entries of dir, and fails once the walk is over a limit.
func (b *Budget) Spend(dir string, n int) error {
	b.entries += n
	b.pathBytes += n * len(dir)
	b.longestPath = max(b.longestPath, len(dir))
	if b.entries > maxEntries || b.longestPath > maxPathLength || b.pathBytes > maxPathBytes {
		return ErrTooManyFiles
	}
	return nil
}

// A BoundedFS counts its listings in a [Budget].
type BoundedFS struct {
	fs.FS
	Budget
}

// ReadDir implements [fs.ReadDirFS].
func (b *BoundedFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if err := b.Spend(name, 0); err != nil { // a path that is too long is not read
		return nil, err
	}
	entries, err := fs.ReadDir(b.FS, name)
	return entries, errors.Join(err, b.Spend(name, len(entries)))
}
