// Package gotokens tells the code of a Go file from its comments and layout.
//
// Code is the tokens, with the semicolons that line ends stand for, and the comments that the toolchain reads.
// Two files with the same code compile alike, positions aside.
package gotokens

import (
	"bytes"
	"go/scanner"
	"go/token"
	"strings"
)

// Neither byte can be in a file that scans without errors.
const (
	endOfToken = 0x00
	lineBreak  = 0xff // within a token
)

// A File is the code of a Go file, line by line. Lines count from 0.
type File struct {
	code   []byte
	starts []int // where each line begins in code, and where the last one ends

	declarations []Declaration
}

// Scan reads a file. ok is false if it does not consist of Go's tokens.
func Scan(src []byte) (f *File, ok bool) {
	f = &File{code: make([]byte, 0, len(src))}
	positions := token.NewFileSet().AddFile("", -1, len(src))
	var s scanner.Scanner
	s.Init(positions, src, nil, scanner.ScanComments)
	comments, ok := newCommentReader(src)
	if !ok {
		return nil, false
	}
	var outline outliner
	line, counted := 0, 0 // the line of the byte at counted; //line directives would falsify the scanner's
	for pos, tok, text := s.Scan(); tok != token.EOF; pos, tok, text = s.Scan() {
		if s.ErrorCount > 0 {
			return nil, false
		}
		offset := positions.Offset(pos)
		line += bytes.Count(src[counted:offset], []byte("\n"))
		counted = offset
		switch {
		case tok == token.COMMENT:
			text = comments.codeAt(offset, text)
		case tok.IsOperator(): // a semicolon's text tells whether it was written
			text = tok.String()
		}
		if text != "" {
			f.add(line, text)
		}
		outline.add(line, tok)
	}
	f.declarations = outline.declarations
	f.reach(bytes.Count(src, []byte("\n")) + 1)
	return f, s.ErrorCount == 0
}

// add appends a token that begins on a line. Each line that it spans gets its part.
func (f *File) add(line int, text string) {
	for {
		part, rest, continues := strings.Cut(text, "\n")
		f.reach(line)
		f.code = append(f.code, part...)
		if !continues {
			break
		}
		f.code = append(f.code, lineBreak)
		line++
		text = rest
	}
	f.code = append(f.code, endOfToken)
}

// reach begins the lines up to the given one.
func (f *File) reach(line int) {
	for len(f.starts) <= line {
		f.starts = append(f.starts, len(f.code))
	}
}

// Code returns the code of the lines from start up to end. It has no line ends, and is only for comparing.
func (f *File) Code(start, end int) []byte { return f.code[f.starts[start]:f.starts[end]] }

// Equal reports whether two files differ at most in comments and layout.
func (f *File) Equal(other *File) bool { return bytes.Equal(f.code, other.code) }

// Empty returns a file without lines.
func Empty() *File { return &File{starts: []int{0}} }
