package compare

import (
	"cmp"
	"context"
	"io"
	"io/fs"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/compare/internal/inspect"
	"github.com/moddiff/moddiff/moddiff"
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

// codeOf returns the module whose zip holds m. It has no version for a directory.
func codeOf(m moddiff.Module) module.Version {
	return cmp.Or(m.Replace, module.Version{Path: m.Path, Version: m.Version})
}
