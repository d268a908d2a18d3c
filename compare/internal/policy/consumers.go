package policy

import (
	"bytes"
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

	"github.com/moddiff/moddiff/moddiff"
)

// ruleConsumers is about those who use a module from outside its repository,
// and so get its go.mod without the replace and exclude lines, and no go.work.
const ruleConsumers = "consumers"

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

// checkConsumers judges each main module that both ends have, at the same path or in the same directory.
func (s *subject) checkConsumers(ctx context.Context, opts Options) (faults consumerFaults) {
	if !s.onBothSides() {
		return faults
	}
	before, fromErr := end{s.From, s.FromFS, s.FromPublished}.mainModules(ctx, opts)
	after, toErr := end{s.To, s.ToFS, s.ToPublished}.mainModules(ctx, opts)
	switch err := errors.Join(fromErr, toErr); {
	case errors.Is(err, errNoGoMod):
		faults.gaps = []gap{{reason: "needs the go.mod of both sides", byChoice: true}}
		return faults
	case err != nil:
		faults.gaps = []gap{{reason: brief(err.Error())}}
		return faults
	}
	for _, to := range after {
		i := slices.IndexFunc(before, func(from mainModule) bool { return from.path() == to.path() })
		if i < 0 {
			i = slices.IndexFunc(before, func(from mainModule) bool { return from.dir == to.dir })
		}
		if i < 0 && !isWorkspace(s.To) && len(before) == 1 {
			i = 0
		}
		fetchable := module.CheckPath(to.path()) == nil
		if i >= 0 && fetchable {
			faults.checkInstall(ctx, before[i], to, opts)
			faults.checkImport(ctx, before[i], to, opts)
		}
	}
	return faults
}

func brokenConsumers(s *subject) []hit {
	return slices.DeleteFunc(slices.Clone(s.files.consumers.hits), func(h hit) bool { return !s.keep(h.module) })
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
	return bytes.TrimPrefix(data, []byte("\ufeff")), err
}

// open returns all files of the end, which for a published version takes a download.
func (e end) open(ctx context.Context, opts Options) (fs.FS, io.Closer, error) {
	if e.published.Path != "" {
		return opts.Zip(ctx, e.published, "")
	}
	return e.fsys, io.NopCloser(nil), nil
}
