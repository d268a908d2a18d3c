package span

import (
	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// Module returns a path with any version, or a directory, as on either side of a replace line.
func Module(m module.Version) Text {
	if modfile.IsDirectoryPath(m.Path) {
		return File(m.Path)
	}
	return Join(" ", Path(m.Path), Version(m.Version))
}
