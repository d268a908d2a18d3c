package revfs

import (
	"errors"
	"io/fs"
)

// ErrTooManyFiles is the error of a [Budget].
var ErrTooManyFiles = errors.New("over the limit of 500,000 files and directories, 4,096 bytes for a path, or 64 MiB of paths")

// A Budget bounds one walk, since a few git objects can describe a tree of any
// size. The zero value is ready to use, by one goroutine.
type Budget struct{ entries, bytes, longest int }

// Spend counts n entries of dir, and fails once the walk is over a limit.
func (b *Budget) Spend(dir string, n int) error {
	b.entries += n
	b.bytes += n * len(dir)
	b.longest = max(b.longest, len(dir))
	if b.entries > 500_000 || b.longest > 4096 || b.bytes > 64<<20 {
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
	if err := b.Spend(name, 0); err != nil {
		return nil, err
	}
	entries, err := fs.ReadDir(b.FS, name)
	return entries, errors.Join(err, b.Spend(name, len(entries)))
}
