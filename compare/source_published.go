package compare

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing/fstest"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/moddiff/modsource"
)

const latest = "latest"

// A publishedVersion is the kind of PATH@VERSION. Its tree has only the go.mod.
type publishedVersion struct {
	plainFiles
	module module.Version
}

func (k publishedVersion) load(ctx context.Context, e *Engine, s side, opts Options) (side, error) {
	s.published = k.module
	return e.resolveSide(ctx, s, opts)
}

// code returns the files of the module's zip.
func (k publishedVersion) code(ctx context.Context, e *Engine, s side, _ Options) (*moddiff.Tree, error) {
	return e.publishedCode.Get(ctx, k.module, func() (*moddiff.Tree, error) {
		zip, err := e.source.Zip(ctx, k.module, "")
		if err != nil {
			return nil, imports.NewCodeError("", moddiff.Module{Path: k.module.Path, Version: k.module.Version}, nil, err)
		}
		e.zips.Store(zip, nil)
		files, err := fs.Sub(zip, k.module.String())
		return &moddiff.Tree{Name: s.source.Name, FS: files, Published: true}, err
	})
}

func (k publishedVersion) ownModules(_ context.Context, _ *Source, l *moddiff.BuildList, _ ownSearch) []vulndb.OwnModule {
	return []vulndb.OwnModule{{Path: k.module.Path, Dir: l.Dir, Version: k.module.Version}}
}

func (k publishedVersion) checkEditable() error {
	return text.Errorf("%s is a published version, whose requirements cannot change", k.module).
		Advise("Name a revision of its repository.")
}

func (k publishedVersion) release() string   { return k.module.Version }
func (k publishedVersion) layout() layout    { return publishedLayout{name: k.module.String()} }
func (publishedVersion) history() gitHistory { return noHistory{} }

// A publishedLayout is one module, so there is nothing to choose.
type publishedLayout struct {
	plainLayout
	name string
}

func (l publishedLayout) patterns(_ context.Context, opts Options, _ []*Source) ([]modfind.Pattern, error) {
	if len(opts.Modules) > 0 || opts.Workspace {
		return nil, fmt.Errorf("%s is %w", l.name, ErrOneModule)
	}
	return []modfind.Pattern{{Dir: "."}}, nil
}

// publishedError reports that the go.mod of PATH@VERSION is unavailable, or cannot be trusted.
func publishedError(name string, cause error) error {
	if moddiff.IsChecksumError(cause) {
		return text.Errorf("cannot use the go.mod of %s", name).
			Because(cause).
			Advise("The file or the answer was altered. Find out which before you trust either.")
	}
	err := text.Errorf("cannot get the go.mod of %s", name).Because(cause)
	_, unverified := errors.AsType[*modsource.UnverifiedError](cause)
	switch {
	case unverified:
		return err // the way on depends on the caller's options
	case errors.Is(cause, modsource.ErrForbidden):
		return err.Advise("The proxy refuses it: choose another version, or ask those who run the proxy.")
	}
	return err.Advise("Check the path and the version. If the module is private, add it to GOPRIVATE.")
}

// published returns PATH@VERSION, whose only file is its go.mod.
func (e *Engine) published(ctx context.Context, name string) (*Source, error) {
	var m module.Version
	m.Path, m.Version, _ = strings.Cut(name, "@")
	var gomod []byte
	var err error
	switch {
	case m.Version == latest:
		m.Version, gomod, err = e.source.Latest(ctx, m.Path)
	case m.Version == "" || module.CanonicalVersion(m.Version) != m.Version:
		return nil, text.Errorf("%s: %q is not a whole version", name, m.Version).
			Advise("Write it as in go.mod, such as v1.4.0, or write %s.", latest)
	default:
		gomod, err = e.source.GoMod(ctx, m, "")
	}
	if err != nil {
		return nil, publishedError(name, err)
	}
	if declared := modfile.ModulePath(gomod); declared != m.Path {
		return nil, text.Errorf("the go.mod of %s declares its path as %q", name, declared).
			Advise("Ask for it by that path, or compare revisions of its repository.")
	}
	tree := &moddiff.Tree{Name: m.String(), FS: fstest.MapFS{"go.mod": {Data: gomod}}, Published: true}
	return newSource(publishedVersion{module: m}, tree), nil
}
