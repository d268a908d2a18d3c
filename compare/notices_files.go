package compare

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	modzip "golang.org/x/mod/zip"

	"github.com/moddiff/moddiff/compare/internal/builds"
	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/inspect/license"
	"github.com/moddiff/moddiff/internal/textfile"
	"github.com/moddiff/moddiff/report"
)

// legalFiles is where the licence and NOTICE files of one module are.
type legalFiles struct {
	places   []fs.FS  // its code and, if that is a copy in vendor/, what it is a copy of. The first with a file has it
	dirs     []string // the files that count are in and above these
	lacksZip bool     // vendor/ is all there is, and go mod vendor leaves out licences with unusual names
}

var errVendorOnly = errors.New("its zip is unavailable, and go mod vendor does not copy every licence file")

// readLegalFiles opens a module for read. Its errors are a [*imports.CodeError].
func (e *Engine) readLegalFiles(ctx context.Context, m *builds.Module, read func(legalFiles) error) error {
	explain := func(err error) error {
		if err == nil || ctx.Err() != nil {
			return err
		}
		return imports.NewCodeError(m.Graph.Tree.Name, m.Module, nil, err)
	}
	open := &openPair{}
	defer open.close()
	code, err := e.openModule(ctx, m, open)
	if err != nil {
		return explain(err)
	}
	code.Packages, err = m.Graph.Packages(m.Path, code.Files())
	if err != nil {
		return explain(err)
	}
	dirs, err := code.LicenseDirs()
	if err != nil {
		return explain(err)
	}
	files := legalFiles{places: []fs.FS{code.Files()}, dirs: append(dirs, usedDir(m)), lacksZip: open.lacksZip}
	if code.Published != nil {
		files.places = append(files.places, code.Published)
	}
	return explain(read(files))
}

// usedDir returns the directory of the package that gives a module its use, which need not be built.
func usedDir(m *builds.Module) string {
	if chain := m.Place.Chain.Packages; len(chain) > 0 {
		if dir, ok := strings.CutPrefix(chain[len(chain)-1], m.Path+"/"); ok {
			return dir
		}
	}
	return "."
}

// licenses returns the licence files, each name once.
func (f legalFiles) licenses() (all []license.File, _ error) {
	for _, fsys := range f.places {
		found, err := license.Find(fsys, f.dirs)
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			if !slices.ContainsFunc(all, func(other license.File) bool { return other.Name == file.Name }) {
				all = append(all, file)
			}
		}
	}
	return all, nil
}

// texts returns the licence files and the NOTICE files that are not blank, each name once.
func (f legalFiles) texts() (texts []report.NoticeFile, _ error) {
	isLicense := map[string]bool{}
	for _, fsys := range f.places {
		notices, err := license.Names(fsys, f.dirs, isNoticeName)
		if err != nil {
			return nil, err
		}
		for _, name := range notices {
			isLicense[name] = false
		}
	}
	licenses, err := f.licenses()
	if err != nil {
		return nil, err
	}
	for _, file := range licenses {
		isLicense[file.Name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(isLicense)) {
		content, err := f.read(name)
		if err != nil {
			return nil, err
		}
		if strings.TrimSpace(content) != "" {
			texts = append(texts, report.NoticeFile{Name: name, IsLicense: isLicense[name], Text: content})
		}
	}
	return texts, nil
}

// isNoticeName accepts such names as NOTICE, NOTICE.libyaml, notice.txt and THIRD_PARTY_NOTICES.md.
func isNoticeName(name string) bool {
	isSeparator := func(r rune) bool { return strings.ContainsRune(".-_ ", r) }
	isNotice := func(word string) bool { return word == "notice" || word == "notices" }
	lower := strings.ToLower(name)
	isProse := slices.Contains([]string{"", ".txt", ".md", ".markdown", ".rst", ".adoc"}, path.Ext(lower))
	if isProse {
		return slices.ContainsFunc(strings.FieldsFunc(lower, isSeparator), isNotice)
	}
	return strings.HasPrefix(name, "NOTICE") && !imports.IsSource(name)
}

// read returns the whole text of a file.
func (f legalFiles) read(name string) (string, error) {
	file, err := f.places[0].Open(name)
	if errors.Is(err, fs.ErrNotExist) && len(f.places) > 1 {
		file, err = f.places[1].Open(name)
	}
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, modzip.MaxLICENSE+1))
	if len(data) > modzip.MaxLICENSE {
		return "", fmt.Errorf("%q is larger than %d MiB, the limit for a licence", name, modzip.MaxLICENSE>>20)
	}
	return string(textfile.Decode(data)), err
}
