package compare

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/builds"
	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/inspect"
	"github.com/moddiff/moddiff/internal/revfs"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// inspectionVersion is part of every key. Raise it with any change that can alter an inspection.
const inspectionVersion = 18

// An inspector opens the code of pairs of modules, and compares it.
type inspector struct {
	*Engine
	turns chan struct{} // bounds the comparisons at once

	readsNames bool // it looks for removed exported names, which takes parsing whole packages
}

// compare returns what differs in a pair. Its errors are a [*imports.CodeError].
func (in *inspector) compare(ctx context.Context, pair *builds.Pair) (*moddiff.Inspection, error) {
	cache := store{in.Engine, "inspect"}
	key := in.key(pair)
	found := new(moddiff.Inspection)
	if key != "" {
		if data, ok := cache.Get(key); ok && json.Unmarshal(data, found) == nil {
			return found, nil
		}
	}
	code, err := in.openPair(ctx, pair)
	if err != nil {
		return nil, err
	}
	defer code.close()
	in.turns <- struct{}{}
	defer func() { <-in.turns }()
	if found, err = in.compareOpen(ctx, code); err != nil {
		return nil, code.explain(ctx, err)
	}
	if data, err := json.Marshal(found); err == nil && key != "" && !code.lacksZip {
		cache.Put(key, data)
	}
	return found, nil
}

func (in *inspector) compareOpen(ctx context.Context, code *openPair) (*moddiff.Inspection, error) {
	from, to, err := code.sides((*imports.Graph).Packages)
	if err != nil {
		return nil, err
	}
	found, err := inspect.Compare(ctx, from, to, in.licenses)
	if err != nil {
		return nil, err
	}
	if in.readsNames {
		if found.RemovedNames, err = inspect.RemovedNames(ctx, from, to, found.Files); err != nil {
			return nil, err
		}
	}
	if found.Packages == 0 && !found.BuiltBefore {
		if found.TestFiles, err = code.testFiles(ctx); err != nil {
			return nil, err
		}
	}
	sameCode := len(found.Changed) == 0 || found.CommentsOnly
	if code.MajorMove() && (sameCode || code.FromStaysBuilt()) { // the compiler reads the import path too
		found.Changed = code.To.Packages()
		found.CommentsOnly = false
	}
	if len(found.Changed) > 0 && !found.CommentsOnly {
		return found, nil
	}
	if from, to, err = code.sides((*imports.Graph).PackagesUnderAnyTags); err != nil {
		return nil, err
	}
	tags, differs, err := inspect.TagsOfChanges(ctx, from, to, found.CommentsOnly)
	if differs {
		found.OtherTags = sortedUnion(tags, code.OtherTags())
	}
	return found, err
}

// testFiles returns what differs in a module from which only tests or tools are built.
func (p *openPair) testFiles(ctx context.Context) ([]moddiff.FileDiff, error) {
	from, to, err := p.sides((*imports.Graph).PackagesForTests)
	if err != nil {
		return nil, err
	}
	return inspect.TestFiles(ctx, from, to)
}

// key covers all that an inspection depends on, or is "" if some of that has no hash.
func (in *inspector) key(pair *builds.Pair) string {
	key := fmt.Sprintln(inspectionVersion, in.readsNames, pair.FromStaysBuilt())
	for _, share := range slices.Concat([]builds.Share{{Module: pair.From}, {Module: pair.To}}, pair.Before) {
		key += "|"
		if m := share.Module; m != nil {
			id := m.ID()
			if id == "" {
				return ""
			}
			key += fmt.Sprintln(id, share.Packages, m.Graph.BuildKey(m.Path), imported(m), m.Graph.ForTests[m.Path])
			key += fmt.Sprintf("%q", m.Included)
		}
	}
	return key
}

// An openPair has the files of each module of a pair.
type openPair struct {
	*builds.Pair
	code     map[*builds.Module]inspect.Code
	closers  []io.Closer
	lacksZip bool // that of a vendored module, which is then compared without
}

func (e *Engine) openPair(ctx context.Context, pair *builds.Pair) (*openPair, error) {
	p := &openPair{Pair: pair, code: map[*builds.Module]inspect.Code{}}
	modules := []*builds.Module{pair.From, pair.To}
	for _, share := range pair.Before {
		modules = append(modules, share.Module)
	}
	for _, m := range modules {
		if _, open := p.code[m]; m == nil || open {
			continue
		}
		code, err := e.openModule(ctx, m, p)
		if err != nil {
			p.close()
			return nil, imports.NewCodeError(m.Graph.Tree.Name, m.Module, nil, err)
		}
		p.code[m] = code
	}
	if p.lacksZip { // with one side's zip alone, its licence would seem to come or go
		for m, code := range p.code {
			code.Published = nil
			p.code[m] = code
		}
	}
	return p, nil
}

func (e *Engine) openModule(ctx context.Context, m *builds.Module, p *openPair) (code inspect.Code, err error) {
	place := m.Place
	code.Path, code.Version, code.Included = m.Path, place.Code.Version, m.Included
	if place.Code.Version != "" {
		files, closer, err := e.openZip(ctx, place.Code, place.Sum)
		switch {
		case err == nil:
			p.closers = append(p.closers, closer)
			code.FS = files
		case place.Vendored && ctx.Err() == nil && !imports.IsBadCode(err):
			p.lacksZip = true
		default:
			return code, err
		}
	}
	if place.Dir != "" {
		code.Published = code.FS
		if code.FS, code.Root, err = m.Graph.Directory(m.Path); err != nil {
			return code, err
		}
		_, isRevision := code.FS.(revfs.FS)
		code.Checkout = !isRevision
	}
	if place.Vendored {
		code.Go = place.VendoredGo
		if place.Code.Version == "" {
			code.Published = m.Original()
		}
		return code, nil
	}
	code.Go, err = code.GoLine()
	return code, err
}

func (p *openPair) close() {
	for _, c := range p.closers {
		_ = c.Close() // it was only read
	}
}

// A packageLister is [imports.Graph.Packages], or one like it.
type packageLister func(g *imports.Graph, modulePath string, files fs.FS) ([]imports.Package, error)

// sides returns what is to be compared.
func (p *openPair) sides(list packageLister) (from, to inspect.Side, err error) {
	withPackages := func(m *builds.Module) (code inspect.Code, err error) {
		if m != nil {
			code = p.code[m]
			code.Packages, err = list(m.Graph, m.Path, code.Files())
		}
		return code, err
	}
	if to.Code, err = withPackages(p.To); err != nil {
		return from, to, err
	}
	if from.Code, err = withPackages(p.From); err != nil {
		return from, to, err
	}
	from.Imported, to.Imported = imported(p.From), imported(p.To)
	from.Capable = from.Packages
	from.Packages = slices.DeleteFunc(slices.Clone(from.Packages), func(pkg imports.Package) bool {
		return p.WentElsewhere(pkg.Path)
	})
	for _, share := range p.Before {
		if share.Module == p.From {
			continue
		}
		other, err := withPackages(share.Module)
		if err != nil {
			return from, to, err
		}
		other.Packages = slices.DeleteFunc(other.Packages, func(pkg imports.Package) bool {
			return !slices.Contains(share.Packages, pkg.Path)
		})
		other.Heir, other.Included = p.To.Path, nil
		from.Others = append(from.Others, other)
	}
	return from, to, nil
}

// imported returns the packages of a module that the project itself imports. m may be nil.
func imported(m *builds.Module) []string {
	if m == nil {
		return nil
	}
	return m.Graph.Imported[m.Path]
}

// explain names the module of an error in reading the pair's files.
func (p *openPair) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return err
	}
	m := p.Newer()
	return &imports.CodeError{
		Revision: m.Graph.Tree.Name,
		Module:   m.Module,
		Invalid:  !errors.Is(err, revfs.ErrSubmodule),
		Err:      err,
	}
}

// unavailable says in a few words what is missing.
func unavailable(missing *imports.CodeError) string {
	if version := codeOf(missing.Module).Version; version != "" && !errors.Is(missing, revfs.ErrSubmodule) {
		return "the zip of " + text.Version(version) + " is unavailable"
	}
	return "some of its files are unavailable"
}
