package compare

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	modzip "golang.org/x/mod/zip"

	"github.com/moddiff/moddiff/compare/internal/program"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/internal/textfile"
)

// File returns the source at a path: a compiled Go program, a go.mod under any
// name, or a directory with a go.mod. It needs no repository, and runs nothing.
func (e *Engine) File(name string) (*Source, error) {
	s, err := e.file(name)
	if err == nil {
		return s, nil
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, text.Errorf("cannot read %s: %w", name, failed.Err).
			Advise(whatAPathIs)
	}
	return nil, text.Errorf("%s is %w", name, err).
		Advise(whatAPathIs)
}

const whatAPathIs = "A side that is a path must be a compiled Go program, a go.mod, or a directory with one."

func (e *Engine) file(name string) (*Source, error) {
	file, err := e.abs(name)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(file)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return diskSource(name, file, "go.mod"), nil
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case filepath.Ext(file) == ".mod": // whatever is wrong with it is told with its line
		return diskSource(name, filepath.Dir(file), filepath.Base(file)), nil
	}
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	p, err := program.Read(f)
	if err == nil {
		return programSource(name, p), nil
	}
	if errors.Is(err, program.ErrNotGo) && info.Size() <= modzip.MaxGoMod {
		if data, _ := io.ReadAll(f); looksLikeGoMod(data) {
			return diskSource(name, filepath.Dir(file), filepath.Base(file)), nil
		}
	}
	return nil, err
}

func looksLikeGoMod(data []byte) bool {
	data = textfile.Decode(data)
	return !bytes.Contains(data, []byte{0}) && module.CheckImportPath(modfile.ModulePath(data)) == nil
}
