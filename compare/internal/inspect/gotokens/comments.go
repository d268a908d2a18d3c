package gotokens

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/moddiff/moddiff/internal/textfile"
)

// IsGenerated reports whether a Go file has the mark of a generated one, as go generate documents it.
func IsGenerated(src []byte) bool {
	if !bytes.Contains(src, []byte(" DO NOT EDIT.")) {
		return false
	}
	file, err := parser.ParseFile(token.NewFileSet(), "", src, parser.PackageClauseOnly|parser.ParseComments)
	return err == nil && ast.IsGenerated(file)
}

// A commentReader finds the comments of a file that the toolchain reads.
type commentReader struct {
	src       []byte
	forCgo    map[int]bool // the offsets of the comments that cgo reads
	headerEnd int          // a "+build" line counts only before this offset
}

func newCommentReader(src []byte) (r commentReader, ok bool) {
	r = commentReader{src: src, headerEnd: headerEnd(src)}
	r.forCgo, ok = cgoComments(src)
	return r, ok
}

// codeAt returns what the comment at an offset means to the toolchain, or "". That is its text, and
// all about its place that decides whether it is obeyed. scanned is its text without carriage returns.
func (r commentReader) codeAt(offset int, scanned string) string {
	isPlusBuild := strings.Contains(scanned, "+build") && constraint.IsPlusBuild(scanned)
	if !r.forCgo[offset] && !isPlusBuild && !isDirective(scanned) {
		return ""
	}
	before := r.src[bytes.LastIndexByte(r.src[:offset], '\n')+1 : offset]
	isAlone := len(bytes.Trim(before, " \t\r\ufeff")) == 0 // the toolchain skips a byte order mark
	isObeyedLine := strings.HasPrefix(scanned, "//line") && len(before) == 0
	isObeyedPlusBuild := isPlusBuild && offset < r.headerEnd
	return fmt.Sprint(isAlone, isObeyedLine, isObeyedPlusBuild, r.forCgo[offset], r.textAt(offset))
}

// textAt returns the comment at an offset as it is written, but for carriage returns at the ends of lines.
func (r commentReader) textAt(offset int) string {
	rest := r.src[offset:]
	if bytes.HasPrefix(rest, []byte("//")) {
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		return strings.TrimSuffix(string(line), "\r")
	}
	inside, _, _ := bytes.Cut(rest[len("/*"):], []byte("*/"))
	return "/*" + strings.ReplaceAll(string(inside), "\r\n", "\n")
}

// isDirective takes in those of gccgo and TinyGo, and those that no compiler knows yet.
func isDirective(comment string) bool {
	for _, prefix := range [...]string{"//go:", "//line ", "/*line ", "//export ", "//extern "} {
		if strings.HasPrefix(comment, prefix) {
			return true
		}
	}
	return false
}

// headerEnd returns the offset of the last empty line among the // comments that a file begins with.
func headerEnd(src []byte) (end int) {
	offset := 0
	for line := range bytes.Lines(src) {
		text := bytes.TrimSpace(textfile.SkipBOM(line))
		switch {
		case len(text) == 0:
			end = offset
		case !bytes.HasPrefix(text, []byte("//")):
			return end
		}
		offset += len(line)
	}
	return end
}

// cgoComments returns the offsets of the comments in preambles, and above exported functions, which
// some versions of cgo copy into C. ok is false if the file's imports, or a cgo file, cannot be parsed.
func cgoComments(src []byte) (offsets map[int]bool, ok bool) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", src, parser.ImportsOnly|parser.SkipObjectResolution)
	if err != nil || !slices.ContainsFunc(file.Imports, importsC) {
		return nil, err == nil
	}
	file, err = parser.ParseFile(positions, "", src, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, false
	}
	offsets = map[int]bool{}
	for _, decl := range file.Decls {
		for _, c := range readByCgo(decl) {
			offsets[int(c.Slash-file.FileStart)] = true
		}
	}
	return offsets, true
}

func readByCgo(decl ast.Decl) (comments []*ast.Comment) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		exports := func(c *ast.Comment) bool { return strings.HasPrefix(c.Text, "//export ") }
		if decl.Doc != nil && slices.ContainsFunc(decl.Doc.List, exports) {
			return decl.Doc.List
		}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			imported, isImport := spec.(*ast.ImportSpec)
			if !isImport || !importsC(imported) {
				continue
			}
			preamble := imported.Doc
			if preamble == nil && len(decl.Specs) == 1 {
				preamble = decl.Doc
			}
			if preamble != nil {
				comments = append(comments, preamble.List...)
			}
		}
	}
	return comments
}

func importsC(spec *ast.ImportSpec) bool {
	path, _ := strconv.Unquote(spec.Path.Value) // which is "" if it is malformed
	return path == "C"
}
