package compare_test

import (
	"embed"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"strings"
	"testing"
)

//go:embed *.go
var sources embed.FS

// An export is a promise, so each must earn its place in an example.
// A type also counts as used if an exported function returns it.
func TestExamplesUseEveryExport(t *testing.T) {
	used, exported := map[string]bool{"Error": true, "Unwrap": true}, map[string]string{}
	use := func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok {
			used[id.Name] = true
		}
		return true
	}
	names, _ := fs.Glob(sources, "*.go")
	for _, name := range names {
		data, _ := sources.ReadFile(name)
		file, err := parser.ParseFile(token.NewFileSet(), name, data, parser.SkipObjectResolution)
		switch {
		case err != nil:
			t.Fatal(err)
		case strings.HasPrefix(name, "example"):
			ast.Inspect(file, use)
		case !strings.HasSuffix(name, "_test.go") && ast.FileExports(file):
			declare := func(ids ...*ast.Ident) {
				for _, id := range ids {
					exported[id.Name] = name
				}
			}
			ast.Inspect(file, func(n ast.Node) bool {
				switch n := n.(type) {
				case *ast.FuncDecl:
					if n.Recv == nil || isExportedType(n.Recv.List[0].Type) {
						declare(n.Name)
						if n.Type.Results != nil {
							ast.Inspect(n.Type.Results, use)
						}
					}
					return false
				case *ast.TypeSpec:
					declare(n.Name)
				case *ast.ValueSpec:
					declare(n.Names...)
				case *ast.Field:
					declare(n.Names...)
					return false
				}
				return true
			})
		}
	}
	if exported["Compare"] == "" || exported["Environ"] == "" {
		t.Fatalf("methods or fields were not found: %v", exported)
	}
	for id, file := range exported {
		if !used[id] {
			t.Errorf("%s exports %s, which no example uses", file, id)
		}
	}
}

func isExportedType(receiver ast.Expr) bool {
	if star, ok := receiver.(*ast.StarExpr); ok {
		receiver = star.X
	}
	id, ok := receiver.(*ast.Ident)
	return ok && id.IsExported()
}
