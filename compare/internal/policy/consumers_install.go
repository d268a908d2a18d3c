package policy

import (
	"context"
	"errors"
	"go/ast"
	"go/build/constraint"
	goparser "go/parser"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/revfs"
	"github.com/moddiff/moddiff/moddiff"
)

// checkInstall finds the lines for which go install PKG@VERSION refuses a program that it took at FROM.
// It refuses any replace or exclude, also one that has no effect.
func (f *consumerFaults) checkInstall(ctx context.Context, from, to mainModule, opts Options) error {
	if !installable(from.gomod) || installable(to.gomod) {
		return nil
	}
	var program string
	for _, m := range []mainModule{from, to} {
		var err error
		program, err = m.program(ctx, opts)
		switch {
		case moddiff.IsChecksumError(err):
			return err
		case errors.Is(err, errNoCode):
			f.gaps = append(f.gaps, gap{reason: span.Words("needs the code of both sides"), byChoice: true})
		case err != nil:
			what := span.Format("cannot tell whether %s has a program", span.Path(m.path()))
			f.gaps = append(f.gaps, opts.lookupGap(what, err))
		}
		if program == "" {
			return nil
		}
	}
	refusal := span.Format("so go install %s now fails", query(program, to.version(opts)))
	for _, r := range to.gomod.Replace {
		h := hit{module: r.Old.Path, version: r.New.Version, aliases: []string{to.path()}, pos: to.at(r.Syntax)}
		h.what = span.Format("go.mod replaces %s, %s", span.Path(r.Old.Path), refusal)
		h.advise(span.Words("Remove the replace, and require a published version."))
		f.hits = append(f.hits, h)
	}
	for _, x := range to.gomod.Exclude {
		h := hit{module: x.Mod.Path, version: x.Mod.Version, aliases: []string{to.path()}, pos: to.at(x.Syntax)}
		h.what = span.Format("go.mod excludes %s, %s", span.Module(x.Mod), refusal)
		h.advise(span.Words("Remove the exclude, and require a later version."))
		f.hits = append(f.hits, h)
	}
	return nil
}

func installable(gomod *modfile.File) bool { return len(gomod.Replace) == 0 && len(gomod.Exclude) == 0 }

// errNoCode is the error of a go.mod on disk that was copied away from its module's code.
var errNoCode = errors.New("no Go files")

// program returns the import path of one main package of the module, or "" if it has none.
func (m mainModule) program(ctx context.Context, opts Options) (string, error) {
	fsys, closer, err := m.open(ctx, opts)
	if err != nil {
		return "", err
	}
	defer closer.Close()
	names, err := goFiles(fsys, m.dir)
	if err != nil {
		return "", err
	}
	onDisk := opts.HasTag == nil && m.published.Path == ""
	if len(names) == 0 && onDisk {
		return "", errNoCode
	}
	const batchSize = 256 // of a remote repository, few files are fetched in vain, and in few requests
	for batch := range slices.Chunk(names, batchSize) {
		revfs.Prefetch(fsys, batch)
		for _, name := range batch {
			src, err := fs.ReadFile(fsys, name)
			if err := errors.Join(err, ctx.Err()); err != nil {
				return "", err
			}
			if declaresMain(src) {
				return path.Join(m.path(), path.Dir(strings.TrimPrefix(name, m.dir+"/"))), nil
			}
		}
	}
	return "", nil
}

// goFiles returns the Go files, other than tests, of the packages that ./... matches in the
// zip of the module in root. Those of the root and of cmd come first, as the likeliest programs.
func goFiles(fsys fs.FS, root string) ([]string, error) {
	var likely, others []string
	err := fs.WalkDir(&revfs.BoundedFS{FS: fsys}, root, func(name string, e fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, revfs.ErrSubmodule): // a module's zip has nothing of a submodule
			return fs.SkipDir
		case err != nil || name == root:
			return err
		case e.IsDir() && !holdsPackages(fsys, name):
			return fs.SkipDir
		case !e.Type().IsRegular() || imports.IsHidden(e.Name()):
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
		case path.Dir(name) == root || strings.HasPrefix(name, path.Join(root, "cmd")+"/"):
			likely = append(likely, name)
		default:
			others = append(others, name)
		}
		return nil
	})
	return append(likely, others...), err
}

// holdsPackages reports whether a directory belongs to the packages of the module above it.
func holdsPackages(fsys fs.FS, dir string) bool {
	if base := path.Base(dir); imports.IsHidden(path.Base(dir)) || base == "testdata" || base == "vendor" {
		return false
	}
	info, err := fs.Stat(fsys, path.Join(dir, "go.mod"))
	return err != nil || info.IsDir()
}

// declaresMain reports whether a Go file has the function main of a program that builds without -tags.
func declaresMain(src []byte) bool {
	head, err := goparser.ParseFile(token.NewFileSet(), "", src, goparser.PackageClauseOnly|goparser.ParseComments)
	if err != nil || head.Name.Name != "main" {
		return false
	}
	for _, group := range head.Comments {
		for _, comment := range group.List {
			expr, err := constraint.Parse(comment.Text)
			if err == nil && comment.Pos() < head.Package && !buildsWithoutTags(expr) {
				return false
			}
		}
	}
	file, _ := goparser.ParseFile(token.NewFileSet(), "", src, goparser.SkipObjectResolution) // what parses is enough
	return slices.ContainsFunc(file.Decls, func(d ast.Decl) bool {
		fn, ok := d.(*ast.FuncDecl)
		return ok && fn.Recv == nil && fn.Name.Name == "main"
	})
}

// buildsWithoutTags reports whether a constraint holds on a platform on which people run go install.
func buildsWithoutTags(expr constraint.Expr) bool {
	for _, system := range []string{"linux unix", "darwin unix", "freebsd unix", "windows"} {
		for _, machine := range []string{"amd64", "amd64 cgo", "arm64", "arm64 cgo"} {
			tags := strings.Fields(system + " " + machine + " gc")
			if expr.Eval(func(tag string) bool { return slices.Contains(tags, tag) || strings.HasPrefix(tag, "go1.") }) {
				return true
			}
		}
	}
	return false
}
