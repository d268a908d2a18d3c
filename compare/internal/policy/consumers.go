package policy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/textfile"
	"github.com/moddiff/moddiff/moddiff"
)

// The rule "consumers" is about those who use a module from outside its repository,
// and so get its go.mod without the replace and exclude lines, and no go.work.

// consumerFaults is what the rule found for a subject.
type consumerFaults struct {
	hits []hit
	gaps []gap
}

// An end is one side of a subject.
type end struct {
	list      *moddiff.BuildList
	fsys      fs.FS          // nil unless it has files
	published module.Version // zero unless it is a published version
}

// A mainModule is one go.mod of an end.
type mainModule struct {
	end
	dir   string
	gomod *modfile.File
}

func (m mainModule) path() string { return m.gomod.Module.Mod.Path }

// at returns a line of the module's go.mod.
func (m mainModule) at(line *modfile.Line) moddiff.Position {
	return moddiff.Position{Revision: m.list.GoPos.Revision, File: path.Join(m.dir, "go.mod"), Line: line.Start.Line}
}

func (c *checker) loadConsumers(ctx context.Context, subjects []*subject) error {
	for _, s := range subjects {
		if err := s.consumers.check(ctx, s, c.opts); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func brokenConsumers(s *subject) []hit {
	return slices.DeleteFunc(slices.Clone(s.consumers.hits), func(h hit) bool { return !s.keep(h.module) })
}

func (*checker) consumerGaps(subjects []*subject) (gaps []gap) {
	for _, s := range subjects {
		gaps = append(gaps, s.consumers.gaps...)
	}
	return gaps
}

// check judges each main module that both ends have. It fails only if a download has the wrong checksum.
func (f *consumerFaults) check(ctx context.Context, s *subject, opts Options) error {
	if !s.onBothSides() {
		return nil
	}
	before, fromErr := end{s.From, s.FromFS, s.FromPublished}.mainModules(ctx, opts)
	after, toErr := end{s.To, s.ToFS, s.ToPublished}.mainModules(ctx, opts)
	err := errors.Join(fromErr, toErr)
	switch {
	case moddiff.IsChecksumError(err):
		return err
	case errors.Is(err, errNoGoMod):
		f.gaps = []gap{{reason: span.Words("needs the go.mod of both sides"), byChoice: true}}
		return nil
	case err != nil:
		f.gaps = []gap{{reason: brief(err.Error())}}
		return nil
	}
	for _, to := range after {
		from, existed := to.counterpart(before)
		fetchable := module.CheckPath(to.path()) == nil
		if !existed || !fetchable {
			continue
		}
		if err := f.checkInstall(ctx, from, to, opts); err != nil {
			return err
		}
		if err := f.checkImport(ctx, from, to, opts); err != nil {
			return err
		}
	}
	return nil
}

// counterpart returns what m was at the other end: the module of the same path, or
// in the same directory, or else the only one, unless m is a member of a workspace.
func (m mainModule) counterpart(others []mainModule) (mainModule, bool) {
	if i := slices.IndexFunc(others, func(other mainModule) bool { return other.path() == m.path() }); i >= 0 {
		return others[i], true
	}
	if i := slices.IndexFunc(others, func(other mainModule) bool { return other.dir == m.dir }); i >= 0 {
		return others[i], true
	}
	if !isWorkspace(m.list) && len(others) == 1 {
		return others[0], true
	}
	return mainModule{}, false
}

func isWorkspace(list *moddiff.BuildList) bool { return list.Path == "go.work" }

// errNoGoMod is the error of an end that has only a build list, as a compiled program does.
var errNoGoMod = errors.New("no go.mod")

// mainModules reads the end's go.mod, or those of a workspace's members. A build
// list does not serve, as it has neither the exclude lines nor all that a published go.mod replaces.
func (e end) mainModules(ctx context.Context, opts Options) ([]mainModule, error) {
	dirs := []string{e.list.Dir}
	if isWorkspace(e.list) {
		var err error
		if dirs, err = e.memberDirs(ctx, opts); err != nil {
			return nil, err
		}
	}
	var modules []mainModule
	for _, dir := range dirs {
		name := path.Join(dir, "go.mod")
		data, err := e.read(ctx, name, opts)
		if err != nil {
			return nil, err
		}
		gomod, err := modfile.Parse(name, data, nil)
		if err != nil {
			return nil, err
		}
		if gomod.Module == nil {
			return nil, fmt.Errorf("%s has no module line", name)
		}
		modules = append(modules, mainModule{e, dir, gomod})
	}
	return modules, nil
}

// memberDirs returns the directories of a workspace's members, less those outside the repository.
func (e end) memberDirs(ctx context.Context, opts Options) ([]string, error) {
	name := path.Join(e.list.Dir, "go.work")
	data, err := e.read(ctx, name, opts)
	if err != nil {
		return nil, err
	}
	work, err := modfile.ParseWork(name, data, nil)
	if err != nil {
		return nil, err
	}
	var dirs []string
	for _, use := range work.Use {
		dir := path.Join(e.list.Dir, strings.ReplaceAll(use.Path, `\`, "/"))
		if fs.ValidPath(dir) && !path.IsAbs(use.Path) {
			dirs = append(dirs, dir)
		}
	}
	return dirs, nil
}

// read returns a go.mod or a go.work of the end.
func (e end) read(ctx context.Context, name string, opts Options) ([]byte, error) {
	if e.published.Path != "" {
		return opts.GoMod(ctx, e.published, "")
	}
	if e.fsys == nil {
		return nil, errNoGoMod
	}
	data, err := fs.ReadFile(e.fsys, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errNoGoMod
	}
	return textfile.Decode(data), err
}

// open returns all files of the end, which for a published version takes a download.
func (e end) open(ctx context.Context, opts Options) (fs.FS, io.Closer, error) {
	if e.published.Path != "" {
		return opts.Zip(ctx, e.published, "")
	}
	return e.fsys, io.NopCloser(nil), nil
}
