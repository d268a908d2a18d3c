package gotokens

import (
	"go/token"
	"sort"
)

// A Declaration is one at the top level of a file.
type Declaration struct {
	First, Last int // lines
	IsFunc      bool
}

// DeclarationAt returns the declaration that a line is part of.
func (f *File) DeclarationAt(line int) (d Declaration, ok bool) {
	i := sort.Search(len(f.declarations), func(i int) bool { return f.declarations[i].Last >= line })
	if i == len(f.declarations) || f.declarations[i].First > line {
		return Declaration{}, false
	}
	return f.declarations[i], true
}

// An outliner finds the declarations in a stream of tokens.
type outliner struct {
	declarations []Declaration
	inside       bool // the last one has not ended
	depth        int  // of brackets
}

func (o *outliner) add(line int, tok token.Token) {
	if tok == token.COMMENT {
		return
	}
	if !o.inside {
		o.declarations = append(o.declarations, Declaration{First: line, IsFunc: tok == token.FUNC})
		o.inside = true
	}
	o.declarations[len(o.declarations)-1].Last = line
	switch tok {
	case token.LPAREN, token.LBRACK, token.LBRACE:
		o.depth++
	case token.RPAREN, token.RBRACK, token.RBRACE:
		o.depth--
	case token.SEMICOLON:
		o.inside = o.depth > 0
	}
}
