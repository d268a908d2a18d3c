package modsource

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	modzip "golang.org/x/mod/zip"

	"github.com/moddiff/moddiff/internal/gosum"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/internal/textfile"
	"github.com/moddiff/moddiff/moddiff"
)

// A wanted is a go.mod or a zip whose path and version are safe in a file name, a URL
// and a command line.
type wanted struct {
	module.Version
	sum      string // the hash that it must have, or ""
	database string // the checksum database that gave sum; "" for go.sum
	file     string // its name in the layout of a proxy
}

func newWanted(m module.Version, sum string) (wanted, error) {
	path, err := module.EscapePath(m.Path)
	if err != nil {
		return wanted{}, err
	}
	if m.Version == "" || module.CanonicalVersion(m.Version) != m.Version {
		return wanted{}, fmt.Errorf("%q is not a full version such as v1.2.3", m.Version)
	}
	version, err := module.EscapeVersion(m.Version)
	if err != nil {
		return wanted{}, err
	}
	return wanted{Version: m, sum: sum, file: path + "/@v/" + version + ".mod"}, nil
}

func (w wanted) isZip() bool { return strings.HasSuffix(w.file, ".zip") }

// mismatch returns the error for a copy that has another hash.
func (w wanted) mismatch(got, origin string) error {
	return &moddiff.ChecksumError{Module: w.Version, Want: w.sum, Got: got, Origin: text.Line(origin), Database: w.database}
}

func (w wanted) request(p *proxy) request {
	check := func(data []byte) (bool, error) { return w.check(data, p.name) }
	return request{file: w.file, limit: modzip.MaxGoMod, check: check, endsLine: true}
}

// check validates a copy of the file. It is proven if it matches go.sum.
func (w wanted) check(data []byte, origin string) (proven bool, err error) {
	got := gosum.Hash(data)
	if got == w.sum {
		return true, nil
	}
	if err := wellFormed(data); err != nil {
		return false, err
	}
	if w.sum != "" {
		return false, w.mismatch(got, origin)
	}
	return false, nil
}

// wellFormed returns an error that describes data, if it is not a go.mod.
// It quotes nothing: a page from a gateway may hold a secret.
func wellFormed(data []byte) error {
	if len(bytes.TrimSpace(data)) == 0 {
		return errors.New("the reply is empty, not a go.mod")
	}
	if isHTML(data) {
		return errors.New("the reply is an HTML page, not a go.mod: does the server want a login?")
	}
	file, err := modfile.ParseLax("go.mod", data, nil)
	if list, ok := errors.AsType[modfile.ErrorList](err); ok && len(list) > 0 && modfile.ModulePath(data) != "" {
		return fmt.Errorf("the reply is not a valid go.mod, and may be cut short: %s", text.Line(list[0].Error()))
	}
	if err != nil || file.Module == nil || file.Module.Mod.Path == "" {
		return errors.New("the reply is not a go.mod: it has no module line")
	}
	return nil
}

func isHTML(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(textfile.Decode(data)), []byte("<"))
}
