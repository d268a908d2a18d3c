package includes

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"path"
	"strings"
)

// preamble returns the C code in the comments above a Go file's imports of "C".
func preamble(src []byte) string {
	file, _ := parser.ParseFile(token.NewFileSet(), "", src, parser.ImportsOnly|parser.ParseComments|parser.SkipObjectResolution)
	var b strings.Builder
	for _, decl := range file.Decls {
		decl, ok := decl.(*ast.GenDecl)
		if !ok {
			continue
		}
		for _, spec := range decl.Specs {
			spec, ok := spec.(*ast.ImportSpec)
			if !ok || strings.Trim(spec.Path.Value, "\"`") != "C" {
				continue
			}
			doc := spec.Doc
			if doc == nil {
				doc = decl.Doc
			}
			if doc == nil {
				continue
			}
			for _, comment := range doc.List {
				text, isLine := strings.CutPrefix(comment.Text, "//")
				if !isLine {
					text = strings.TrimSuffix(strings.TrimPrefix(text, "/*"), "*/")
				}
				b.WriteString(text + "\n")
			}
		}
	}
	return b.String()
}

// cgoFlags returns the words of the #cgo lines of a preamble that apply, with -Wl,a,b taken apart.
// builds is told the constraint of each line, written as after "// +build".
func cgoFlags(preamble string, builds func(constraint string) bool) (words []string) {
	for line := range strings.Lines(preamble) {
		head, flags, _ := strings.Cut(line, ":")
		fields := strings.Fields(head)
		if len(fields) < 2 || fields[0] != "#cgo" {
			continue
		}
		if constraint := strings.Join(fields[1:len(fields)-1], " "); constraint == "" || builds(constraint) {
			words = append(words, splitFlags(flags)...)
		}
	}
	return words
}

// splitFlags splits at commas, and at spaces outside quotes.
func splitFlags(flags string) []string {
	var quote rune
	words := strings.FieldsFunc(flags, func(r rune) bool {
		switch {
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		}
		return r == ',' || quote == 0 && r <= ' '
	})
	for i, word := range words {
		words[i] = strings.NewReplacer(`"`, "", "'", "").Replace(word)
	}
	return words
}

// addFlags notes what the flags of the Go file from name: directories to search, libraries, and any other file.
func (f *finder) addFlags(from string, words []string) {
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		isMacro := strings.HasPrefix(word, "-D") || !strings.HasPrefix(word, "-") && strings.Contains(word, "=")
		if isMacro {
			f.climbs = max(f.climbs, strings.Count(word, "../"))
		}
		flag, value := cutFlag(word)
		if flag != "" && value == "" && len(words) > 0 {
			value, words = words[0], words[1:]
		}
		name := f.join(from, f.dir, strings.Replace(value, "${SRCDIR}", ".", 1))
		switch flag {
		case "-I", "-iquote", "-isystem", "-idirafter":
			if !path.IsAbs(value) {
				f.SearchPath = append(f.SearchPath, name)
			}
		case "-include", "-imacros":
			f.forced = append(f.forced, forcedInclude{from, include{name: strings.Replace(value, "${SRCDIR}", ".", 1)}})
		case "-L":
			if !path.IsAbs(value) {
				f.addLibraries(from, name)
			}
		case "-F", "--sysroot", "-isysroot", "-B":
			if !path.IsAbs(value) && f.stat(name) != nil {
				f.giveUp(from)
			}
		case "-l:": // a file of any name, in or below any directory of -L
			f.giveUp(from)
		default:
			f.addNamedFile(from, word)
		}
	}
}

// cutFlag splits a word such as -Idir, if its flag takes a file or a directory.
func cutFlag(word string) (flag, value string) {
	flags := []string{
		"-I", "-iquote", "-isystem", "-idirafter", "-include", "-imacros",
		"-L", "-l:", "-F", "--sysroot", "-isysroot", "-B",
	}
	for _, flag := range flags {
		if value, ok := strings.CutPrefix(word, flag); ok {
			return flag, strings.TrimPrefix(value, "=")
		}
	}
	return "", word
}

// addLibraries adds what -l can find in a directory. Another package's flags may ask for any of it.
func (f *finder) addLibraries(from, dir string) {
	if info := f.stat(dir); info == nil || !info.IsDir() {
		return
	}
	entries, err := fs.ReadDir(f.fsys, dir)
	if err != nil {
		f.err = err
	}
	for _, e := range entries {
		name := path.Join(dir, e.Name())
		if isLibrary(e.Name()) && f.isFile(name) {
			f.addLinked(from, name)
		}
	}
}

func isLibrary(name string) bool {
	switch path.Ext(name) {
	case ".a", ".so", ".dylib", ".tbd", ".lib", ".dll", ".o":
		return true
	}
	return strings.Contains(name, ".so.")
}

// addNamedFile adds the file that a word ends in, such as an archive or a linker script, if there is one.
func (f *finder) addNamedFile(from, word string) {
	if _, below, ok := strings.Cut(word, "${SRCDIR}"); ok {
		word = "." + below
	} else if i := strings.LastIndexAny(word, "=:"); i >= 0 {
		word = word[i+1:]
	}
	name := f.join(from, f.dir, word)
	if !path.IsAbs(word) && f.isFile(name) {
		f.addLinked(from, name)
	}
}

// addLinked adds a file that the linker reads. A thin archive or a linker script leads on to others.
func (f *finder) addLinked(from, name string) {
	f.Files = append(f.Files, name)
	file, err := f.fsys.Open(name)
	if err != nil {
		f.err = err
		return
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 512)) // comparing the file reports an error
	isArchive, isThin := bytes.HasPrefix(start, []byte("!<arch>")), bytes.HasPrefix(start, []byte("!<thin>"))
	isText := bytes.IndexByte(start, 0) < 0
	if isThin || isText && !isArchive {
		f.giveUp(from)
	}
}
