package revfs

import "io/fs"

// A WorkTree is the files of a working tree, of which git would not commit all.
type WorkTree interface {
	fs.FS

	// Ignored returns those of the files, named from the root, that git would leave out.
	Ignored(names []string) ([]string, error)

	// Tracked reports whether a file is in git's index.
	Tracked(name string) (bool, error)
}

// IsIgnored reports whether fsys is a working tree that has a file which git would leave out.
func IsIgnored(fsys fs.FS, name string) (bool, error) {
	tree, ok := fsys.(WorkTree)
	if !ok {
		return false, nil
	}
	ignored, err := tree.Ignored([]string{name})
	return len(ignored) > 0, err
}
