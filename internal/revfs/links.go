package revfs

import (
	"io/fs"
	"path"
	"strings"
)

// maxLinks is the most symbolic links that Linux follows in one path.
const maxLinks = 40

// A LinkReader is a file system that tells where its symbolic links lead, as an [fs.ReadLinkFS] does.
type LinkReader interface {
	ReadLink(name string) (string, error)
}

// RealPath returns the name that a file has without symbolic links. ok is
// false if fsys does not tell, or a link leaves it or is part of a loop.
func RealPath(fsys fs.FS, name string) (resolved string, ok bool) {
	reader, ok := fsys.(LinkReader)
	if !ok {
		return "", false
	}
	resolved = "."
	links := 0
	for rest := name; rest != ""; {
		var element string
		element, rest, _ = strings.Cut(rest, "/")
		next := path.Join(resolved, element)
		if !fs.ValidPath(next) {
			return "", false
		}
		target, err := reader.ReadLink(next)
		if err != nil { // it is no link
			resolved = next
			continue
		}
		links++
		if links > maxLinks || path.IsAbs(target) || strings.IndexByte(target, ':') == 1 {
			return "", false
		}
		rest = target + "/" + rest
	}
	return resolved, true
}
