// Package includes finds the files that a package's C, assembly and linker flags
// bring into a build, beyond those that the go command lists.
//
// It runs no preprocessor: an include counts whatever #if is around it.
package includes

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/internal/revfs"
)

// A Result is what one package reads. Names are from the root of the file system.
type Result struct {
	Files []string

	// Unfollowed is a file with an include that leads nobody knows where, or "".
	Unfollowed string

	// SearchPath has the directories in which includes are looked for.
	SearchPath []string
}

// Find returns what a package reads, given its directory in fsys. all
// lists the files of its module, and is called only for an include that is not found.
func Find(fsys fs.FS, dir string, pkg imports.Package, all func() ([]string, error)) (Result, error) {
	f := &finder{fsys: fsys, dir: dir, all: all, Result: Result{SearchPath: []string{dir}}, seen: map[string]bool{}}
	preambles := map[string]string{}
	for _, file := range pkg.Files {
		name := path.Join(dir, file.Name)
		switch {
		case slices.Contains(file.Imports, "C"):
			src, err := fs.ReadFile(fsys, name)
			if err != nil {
				return Result{}, err
			}
			preambles[name] = preamble(src)
			f.addFlags(name, cgoFlags(preambles[name], pkg.Builds))
			f.pending = append(f.pending, name)
		case isCompiled(file.Name):
			f.read(name)
		}
	}
	for _, forced := range f.forced {
		f.follow(forced.from, forced.include)
	}
	for len(f.pending) > 0 && f.err == nil {
		name := f.pending[0]
		f.pending = f.pending[1:]
		src, ok := preambles[name]
		if !ok {
			data, err := fs.ReadFile(fsys, name)
			if err != nil {
				return Result{}, err
			}
			src = string(data)
		}
		for _, inc := range scan(name, src) {
			f.follow(name, inc)
		}
		f.climbs = max(f.climbs, climbs(src))
	}
	f.widenSearchPath()
	return f.Result, f.err
}

// isCompiled reports whether a package's file is one, other than Go, that a compiler or an assembler is run on.
func isCompiled(name string) bool {
	return !slices.Contains([]string{".go", ".syso", ".pgo", ".h", ".hh", ".hpp", ".hxx"}, path.Ext(name))
}

type finder struct {
	Result
	fsys fs.FS
	dir  string // of the package
	all  func() ([]string, error)

	forced  []forcedInclude
	seen    map[string]bool
	pending []string // to scan
	err     error

	hasComputed bool // an include has no name that can be read
	climbs      int  // the most directories that such a name may go up
}

// A forcedInclude is one that a flag of a Go file asks for.
type forcedInclude struct {
	from string
	include
}

// read adds a file that may include others.
func (f *finder) read(name string) {
	if !f.seen[name] {
		f.seen[name] = true
		f.Files = append(f.Files, name)
		f.pending = append(f.pending, name)
	}
}

// follow adds each file that an include may mean. Taking them all covers #include_next, and flags in any order.
func (f *finder) follow(from string, inc include) {
	if inc.name == "" {
		f.hasComputed = true
		f.giveUp(from)
		return
	}
	found := false
	for _, dir := range append([]string{path.Dir(from)}, f.SearchPath...) {
		name := f.join(from, dir, inc.name)
		if !path.IsAbs(inc.name) && f.isFile(name) {
			f.read(name)
			found = true
		}
	}
	if found || isToolchainHeader(inc.name) {
		return
	}
	if inc.quoted {
		f.giveUp(from)
	}
	// CGO_CFLAGS or pkg-config may put a directory of the module on the search path.
	names, err := f.all()
	f.err = errors.Join(f.err, err)
	for _, name := range names {
		if strings.HasSuffix(name, "/"+inc.name) || name == inc.name {
			f.read(name)
		}
	}
}

// widenSearchPath adds the directories above the others that a computed include may lead to.
func (f *finder) widenSearchPath() {
	if !f.hasComputed || f.climbs == 0 {
		return
	}
	starts := slices.Clone(f.SearchPath)
	for _, name := range f.Files {
		starts = append(starts, path.Dir(name))
	}
	for _, dir := range starts {
		for i := 0; i < f.climbs && dir != "." && fs.ValidPath(dir); i++ {
			dir = f.join(f.Unfollowed, dir, "..")
		}
		if !slices.Contains(f.SearchPath, dir) {
			f.SearchPath = append(f.SearchPath, dir)
		}
	}
}

func (f *finder) giveUp(from string) {
	if f.Unfollowed == "" {
		f.Unfollowed = from
	}
}

// join is [path.Join] as the system does it: after a symbolic link, ".." is the parent
// of the link's target. from is the file that has the name.
func (f *finder) join(from, dir, name string) string {
	for element := range strings.SplitSeq(name, "/") {
		if element == ".." && f.isLink(dir) {
			dir = f.target(from, dir)
		}
		dir = path.Join(dir, element)
	}
	return dir
}

// target returns where a link leads. If that is not known, any file may be included.
func (f *finder) target(from, link string) string {
	if target, ok := revfs.RealPath(f.fsys, link); ok {
		return target
	}
	f.giveUp(from)
	if !slices.Contains(f.SearchPath, ".") {
		f.SearchPath = append(f.SearchPath, ".")
	}
	return link
}

func (f *finder) isLink(name string) bool {
	siblings, _ := fs.ReadDir(f.fsys, path.Dir(name)) // what cannot be listed has no link to follow
	isTheLink := func(e fs.DirEntry) bool { return e.Name() == path.Base(name) && e.Type()&fs.ModeSymlink != 0 }
	return slices.ContainsFunc(siblings, isTheLink)
}

func (f *finder) isFile(name string) bool {
	info := f.stat(name)
	return info != nil && info.Mode().IsRegular()
}

// stat returns nil for a name that is not there, or that leaves the file system.
func (f *finder) stat(name string) fs.FileInfo {
	if !fs.ValidPath(name) {
		return nil
	}
	info, err := fs.Stat(f.fsys, name)
	switch {
	case err == nil:
		return info
	case errors.Is(err, revfs.ErrSubmodule):
		f.err = err
	}
	return nil
}

// isToolchainHeader reports whether Go or the C library has a header of that name. People write these in quotes too.
func isToolchainHeader(name string) bool {
	const headers = " _cgo_export.h go_asm.h go_tls.h textflag.h funcdata.h asm_amd64.h asm_ppc64x.h asm_riscv64.h" +
		" assert.h ctype.h errno.h fcntl.h float.h inttypes.h limits.h math.h pthread.h signal.h stdarg.h" +
		" stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h time.h unistd.h wchar.h "
	const directories = " arpa asm linux mach net netinet sys "
	dir, _, below := strings.Cut(name, "/")
	return strings.Contains(headers, " "+name+" ") || below && strings.Contains(directories, " "+dir+" ")
}
