package imports

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/scanner"
	"go/token"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/moddiff/moddiff/internal/sets"
	"github.com/moddiff/moddiff/internal/textfile"
)

const (
	firstRead = 2 << 10 // holds most heads
	maxHead   = 8 << 20
)

// A group is the heads of the Go files of one directory that are built together.
// It is stored as JSON.
type group struct {
	Suffix     string   `json:"s,omitempty"` // the constraint in the files' names
	Constraint string   `json:"c,omitempty"` // the one in their text
	PlusBuild  bool     `json:"-"`           // that is from // +build lines; only for a single file
	Package    string   `json:"p,omitempty"`
	Test       bool     `json:"t,omitempty"`
	Cgo        bool     `json:"C,omitempty"` // the files import "C"
	Imports    []string `json:"i,omitempty"` // sorted; of a broken file, those that could be read
	Broken     *syntax  `json:"b,omitempty"` // if set, the group is one file
}

// A syntax is why a file's head does not parse.
type syntax struct {
	File    string
	Line    int
	Message string
}

// A directory is the index of one directory. It is stored as JSON.
type directory struct {
	HasGo  bool    `json:"h,omitempty"` // any Go file makes it a package, even one that is never built
	Groups []group `json:"g,omitempty"`
}

// IsHidden reports whether the go command ignores a file or directory for its name.
func IsHidden(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") }

// needsHead reports whether the Go file of that name belongs in an index.
func needsHead(name string, tests bool) bool {
	return !IsHidden(name) && (tests || !strings.HasSuffix(name, "_test.go"))
}

// add puts the head of a file into the index.
func (d *directory) add(g group) {
	i := slices.IndexFunc(d.Groups, func(o group) bool {
		return o.Suffix == g.Suffix && o.Constraint == g.Constraint && o.Package == g.Package &&
			o.Test == g.Test && o.Cgo == g.Cgo && o.Broken == g.Broken
	})
	if i < 0 {
		d.Groups = append(d.Groups, g)
		return
	}
	d.Groups[i].Imports = sets.Sorted(d.Groups[i].Imports, g.Imports)
}

// readHead reads as little of a file as holds its constraints and, for Go, its imports.
// The error is about reading; a head that does not parse gives a broken group.
func readHead(name string, open func() (io.ReadCloser, error)) (group, error) {
	r, err := open()
	if err != nil {
		return group{}, err
	}
	defer r.Close()
	var text bytes.Buffer
	for size := firstRead; ; size *= 4 {
		text.Grow(size - text.Len() + bytes.MinRead)
		_, err := io.CopyN(&text, r, int64(size-text.Len()))
		if err != nil && !errors.Is(err, io.EOF) {
			return group{}, err
		}
		atEOF := err != nil
		g, complete := parseHead(name, text.Bytes())
		if complete || atEOF {
			return g, nil
		}
		if size >= maxHead {
			message := fmt.Sprintf("no end of the imports was found within the limit of %d MiB", maxHead>>20)
			g.Broken = &syntax{File: name, Message: message}
			return g, nil
		}
	}
}

// parseHead parses the start of a file, and reports whether the rest cannot matter.
func parseHead(name string, text []byte) (g group, complete bool) {
	text = textfile.SkipBOM(text)
	g = group{Suffix: suffixConstraint(name), Test: strings.HasSuffix(name, "_test.go")}
	fail := func(line int, message string) {
		if g.Broken == nil {
			g.Broken = &syntax{File: name, Line: line, Message: message}
		}
	}
	g.Constraint, g.PlusBuild, complete = parseConstraint(text, fail)
	if !strings.HasSuffix(name, ".go") {
		return g, complete
	}

	files := token.NewFileSet()
	f, err := parser.ParseFile(files, name, text, parser.ImportsOnly|parser.SkipObjectResolution)
	lineOf := func(offset int) int { return 1 + bytes.Count(text[:min(offset, len(text))], []byte("\n")) }
	if problems, ok := errors.AsType[scanner.ErrorList](err); ok {
		fail(lineOf(problems[0].Pos.Offset), problems[0].Msg) // not Pos.Line, which //line comments move
	}
	g.Package = f.Name.Name
	for _, spec := range f.Imports {
		path, err := strconv.Unquote(spec.Path.Value)
		switch {
		case err != nil || path == "" || strings.ContainsFunc(path, illegalInImport):
			fail(lineOf(int(spec.Pos()-f.FileStart)), "invalid import path "+strconv.Quote(path))
		case path == "C":
			g.Cgo = true
		default:
			g.Imports = append(g.Imports, path)
		}
	}
	g.Imports = sets.Sorted(g.Imports)
	return g, err == nil && endsBefore(f, text)
}

func illegalInImport(r rune) bool {
	return !strconv.IsPrint(r) || strings.ContainsRune(" !\"#$%&'()*,:;<=>?[\\]^`{|}\ufffd", r)
}

// endsBefore reports whether text goes on, after the imports of f and any comments,
// with a word that cannot be the start of one more import.
func endsBefore(f *ast.File, text []byte) bool {
	end := f.Name.End()
	if n := len(f.Decls); n > 0 {
		end = f.Decls[n-1].End()
	}
	rest := text[min(int(end-f.FileStart), len(text)):]
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(rest))
	s.Init(file, rest, nil, 0)
	for {
		pos, kind, _ := s.Scan()
		if kind != token.SEMICOLON {
			// With less text than that, the token may be an "import" that was cut short.
			return len(rest)-file.Offset(pos) > len("import")
		}
	}
}

// parseConstraint returns the build constraint in the comments that open a file,
// whether it is of the older form, and whether it found where they end.
func parseConstraint(text []byte, fail func(line int, message string)) (expr string, fromPlusBuild, ended bool) {
	var (
		goBuild     constraint.Expr
		plusBuild   constraint.Expr // of the +build lines that a blank line has confirmed
		unconfirmed constraint.Expr // of those since then
		inBlock     bool            // a /* is open
	)
	onlyLineComments := true // so far; +build lines count only while that holds
	lineNumber := 0
	for line := range bytes.Lines(text) {
		lineNumber++
		whole := bytes.HasSuffix(line, []byte("\n"))
		line = bytes.TrimSpace(line)
		switch {
		case len(line) == 0:
			if onlyLineComments {
				plusBuild = both(plusBuild, unconfirmed)
				unconfirmed = nil
			}
		case inBlock || !bytes.HasPrefix(line, []byte("//")):
			onlyLineComments = false
		case !bytes.Contains(line, []byte("build")):
			// Most comments are no constraint, and need no copy as a string.
		case constraint.IsGoBuild(string(line)):
			x, err := constraint.Parse(string(line))
			if err != nil {
				fail(lineNumber, "//go:build line: "+err.Error())
			} else if goBuild != nil {
				fail(lineNumber, "a second //go:build line")
			}
			goBuild = x
		case onlyLineComments && constraint.IsPlusBuild(string(line)):
			if x, err := constraint.Parse(string(line)); err == nil {
				unconfirmed = both(unconfirmed, x)
			}
		}
		if hasCode(line, &inBlock) {
			ended = whole // a line that is cut may end in half of what opens a comment
			break
		}
	}
	switch {
	case goBuild != nil:
		return goBuild.String(), false, ended
	case plusBuild != nil:
		return plusBuild.String(), true, ended
	}
	return "", false, ended
}

// both joins two expressions, either of which may be nil.
func both(x, y constraint.Expr) constraint.Expr {
	switch {
	case x == nil:
		return y
	case y == nil:
		return x
	}
	return &constraint.AndExpr{X: x, Y: y}
}

// hasCode reports whether a line has more than comments. It tracks in inBlock whether a /* is open.
func hasCode(line []byte, inBlock *bool) bool {
	for {
		line = bytes.TrimSpace(line)
		switch {
		case len(line) == 0:
			return false
		case *inBlock:
			var closed bool
			_, line, closed = bytes.Cut(line, []byte("*/"))
			*inBlock = !closed
		case bytes.HasPrefix(line, []byte("/*")):
			line = line[len("/*"):]
			*inBlock = true
		default:
			return !bytes.HasPrefix(line, []byte("//"))
		}
	}
}
