package compare

import (
	"context"
	"io"
	"io/fs"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/compare/internal/inspect"
)

// openZip returns the files of a module version, which were checked against sum unless that is "".
func (e *Engine) openZip(ctx context.Context, m module.Version, sum string) (fs.FS, io.Closer, error) {
	z, err := e.source.Zip(ctx, m, sum)
	if err != nil {
		return nil, nil, err
	}
	files, err := inspect.ZipFS(&z.Reader, m)
	if err != nil {
		z.Close()
		return nil, nil, err
	}
	return files, z, nil
}

// files returns the source's files if it has more than a go.mod, and otherwise nil.
func (s *Source) files() fs.FS {
	if s.tree == nil || s.tree.Published {
		return nil
	}
	return s.tree.FS
}
