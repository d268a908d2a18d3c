package inspect

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"strings"

	"golang.org/x/mod/module"
)

// A zipFS is a module's files, of which it can tell without unpacking that they are as in another.
type zipFS struct {
	fs.FS
	entries map[string]*zip.File
}

// ZipFS returns the files of a module's zip, from the module's root.
func ZipFS(z *zip.Reader, m module.Version) (fs.FS, error) {
	files, err := fs.Sub(z, m.String())
	entries := make(map[string]*zip.File, len(z.File))
	prefix := m.String() + "/"
	for _, f := range z.File {
		entries[strings.TrimPrefix(f.Name, prefix)] = f
	}
	return &zipFS{files, entries}, err
}

// samePacked reports whether both sides are zips that hold the same bytes for a file, as those of one proxy do
// for most. Unpacking them would take most of an inspection's time, and their CRCs are easily forged.
func samePacked(from, to file) bool {
	var packed [2][]byte
	var first *zip.File
	for i, side := range []file{from, to} {
		z, ok := side.fsys.(*zipFS)
		if !ok {
			return false
		}
		f := z.entries[side.name]
		if f == nil || f.CompressedSize64 > maxFile || first != nil && (f.Method != first.Method || f.CRC32 != first.CRC32) {
			return false
		}
		r, err := f.OpenRaw()
		if err != nil {
			return false
		}
		first = f
		packed[i] = make([]byte, f.CompressedSize64)
		if _, err := io.ReadFull(r, packed[i]); err != nil {
			return false
		}
	}
	return bytes.Equal(packed[0], packed[1])
}
