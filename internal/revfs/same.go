package revfs

import "io/fs"

// SameFile compares two files by their hashes. known is false unless both are of a revision, and have one.
func SameFile(a fs.FS, nameInA string, b fs.FS, nameInB string) (same, known bool) {
	id := func(fsys fs.FS, name string) (id string) {
		if rev, ok := fsys.(FS); ok {
			id, _ = rev.FileID(name) // reading the file reports an error
		}
		return id
	}
	before, after := id(a, nameInA), id(b, nameInB)
	known = before != "" && after != ""
	return known && before == after, known
}
