package policy

import (
	"errors"
	"io"
	"io/fs"
	"path"

	"github.com/moddiff/moddiff/internal/text"
)

// FindConfig reads the config beside the go.mod in dir, or else the one at the
// root, and returns its file. It is nil if there is neither. Errors name the file after prefix.
func FindConfig(fsys fs.FS, dir, prefix string) (*Config, string, error) {
	for _, file := range []string{path.Join(dir, ConfigName), ConfigName} {
		f, err := fsys.Open(file)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, file, unreadable(prefix+file, err)
		}
		config, err := ReadConfig(prefix+file, f)
		return config, file, errors.Join(err, f.Close())
	}
	return nil, "", nil
}

// ReadConfig is [ParseConfig] for a stream, of which it reads no more than a config may have.
func ReadConfig(name string, r io.Reader) (*Config, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxConfigSize+1))
	if err != nil {
		return nil, unreadable(name, err)
	}
	return ParseConfig(name, data)
}

func unreadable(name string, err error) error {
	return text.Errorf("cannot read %s: %w", name, text.WithoutPath(err))
}
