// Package exports tells from syntax alone which exported names a package lost.
//
// What it reports is certain. It says nothing of a field or method that another type could supply,
// nor of a name whose type changed: both would take a type check of the package and all its imports.
package exports

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
)

// A Package has the names that some Go files declare. The zero value has none.
type Package struct {
	names    map[name]bool
	types    map[string][]*ast.TypeSpec // files for different platforms may each declare a type
	unparsed [][]byte
}

// A name is one at the top level or, with member, a field or method of that type.
type name struct{ top, member string }

func (n name) String() string { return strings.TrimSuffix(n.top+"."+n.member, ".") }

func (n name) isExported() bool {
	return token.IsExported(n.top) && (n.member == "" || token.IsExported(n.member))
}

// Add reads a file. It does not keep src.
func (p *Package) Add(src []byte) {
	file, err := parser.ParseFile(token.NewFileSet(), "", src, parser.SkipObjectResolution)
	if err != nil {
		p.unparsed = append(p.unparsed, bytes.Clone(src))
		return
	}
	if file.Name.Name == "main" { // a generator that lies beside the package
		return
	}
	if p.names == nil {
		p.names = map[name]bool{}
		p.types = map[string][]*ast.TypeSpec{}
	}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			p.addFunc(decl)
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				p.addSpec(spec)
			}
		}
	}
}

func (p *Package) addFunc(decl *ast.FuncDecl) {
	if decl.Recv.NumFields() == 0 {
		p.names[name{top: decl.Name.Name}] = true
		return
	}
	p.names[name{typeName(decl.Recv.List[0].Type), decl.Name.Name}] = true
}

func (p *Package) addSpec(spec ast.Spec) {
	switch spec := spec.(type) {
	case *ast.ValueSpec:
		for _, id := range spec.Names {
			p.names[name{top: id.Name}] = true
		}
	case *ast.TypeSpec:
		top := spec.Name.Name
		p.names[name{top: top}] = true
		p.types[top] = append(p.types[top], spec)
		_, isStruct := spec.Type.(*ast.StructType)
		for _, field := range members(spec.Type) {
			for _, id := range field.Names {
				p.names[name{top, id.Name}] = true
			}
			if isStruct && isEmbedded(field) {
				p.names[name{top, typeName(field.Type)}] = true
			}
		}
	}
}

// members returns the fields of a struct, or the methods of an interface.
func members(t ast.Expr) []*ast.Field {
	switch t := t.(type) {
	case *ast.StructType:
		return t.Fields.List
	case *ast.InterfaceType:
		return t.Methods.List
	}
	return nil
}

func isEmbedded(field *ast.Field) bool { return len(field.Names) == 0 }

// typeName returns "T" for T, *T, p.T or T[U], and otherwise "_".
func typeName(t ast.Expr) string {
	switch t := ast.Unparen(t).(type) {
	case *ast.Ident:
		return t.Name
	case *ast.SelectorExpr:
		return t.Sel.Name
	case *ast.StarExpr:
		return typeName(t.X)
	case *ast.IndexExpr:
		return typeName(t.X)
	case *ast.IndexListExpr:
		return typeName(t.X)
	}
	return "_"
}

// Removed returns the sorted exported names of before that after lacks, such as "Open" or "File.Close".
// before may be a part of a package, but after must be all of it. A type that is gone stands for its members.
func Removed(before, after *Package) (removed []string) {
	for n := range before.names {
		if n.isExported() && after.lacks(n) {
			removed = append(removed, n.String())
		}
	}
	slices.Sort(removed)
	return removed
}

// lacks reports whether it is certain that the package has no such name.
func (p *Package) lacks(n name) bool {
	switch {
	case p.names[n]:
		return false
	case n.member == "":
		return !p.mayHide(n.top)
	}
	specs := p.types[n.top]
	return len(specs) > 0 && !slices.ContainsFunc(specs, p.mayInherit) && !p.mayHide(n.member) && !p.isAliasMethod(n.member)
}

// mayHide reports whether a file that could not be parsed has the word.
func (p *Package) mayHide(word string) bool {
	return slices.ContainsFunc(p.unparsed, func(src []byte) bool { return bytes.Contains(src, []byte(word)) })
}

// mayInherit reports whether a type can have members that are declared for another.
func (p *Package) mayInherit(spec *ast.TypeSpec) bool {
	if isAlias(spec) {
		return true
	}
	switch t := spec.Type.(type) {
	case *ast.StructType, *ast.InterfaceType:
		return slices.ContainsFunc(members(t), isEmbedded)
	case *ast.ArrayType, *ast.MapType, *ast.ChanType, *ast.FuncType:
		return false
	case *ast.Ident:
		isPredeclared := !t.IsExported() && p.types[t.Name] == nil && !p.mayHide(t.Name)
		return !isPredeclared || t.Name == "error"
	}
	return true
}

func isAlias(spec *ast.TypeSpec) bool { return spec.Assign.IsValid() }

// isAliasMethod reports whether a method of that name is declared for an alias, and so for some other type.
func (p *Package) isAliasMethod(method string) bool {
	for top, specs := range p.types {
		if p.names[name{top, method}] && slices.ContainsFunc(specs, isAlias) {
			return true
		}
	}
	return false
}
