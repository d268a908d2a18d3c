package exports

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"
)

func packageOf(files ...string) *Package {
	var p Package
	for _, src := range files {
		p.Add([]byte("package p\n" + src))
	}
	return &p
}

// has asks the type checker whether a package has a name.
func has(t *testing.T, src, name string) bool {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", "package p\n"+src, 0)
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := new(types.Config).Check("p", positions, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	top, member, isMember := strings.Cut(name, ".")
	found := pkg.Scope().Lookup(top)
	if found != nil && isMember {
		found, _, _ = types.LookupFieldOrMethod(found.Type(), true, pkg, member)
	}
	return found != nil
}

// versions are held against each other, both ways round.
var versions = []string{
	"",
	"const A, b = 1, 2; func F() {}",
	"var A = 1; var F func()",
	"type T struct{ X, Y, z int }; func (*T) M() {}; func (T) m() {}",
	"type T struct{ Y int }",
	"type T struct{ *u }; type u struct{ X int }; func (u) M() {}",
	"type T struct{ X }; type X int",
	"type T = u; type u struct{ X int }; func (u) M() {}",
	"type T u; type u struct{ X int }",
	"type T int; type int struct{ X bool }",
	"type T struct{}; type a = T; func (a) M() {}",
	"type T interface{ M(); Error() string }",
	"type T interface{ error }",
	"type T error",
	"type T string",
	"type T[E any] struct{ X E }; func (T[E]) M() {}",
	"type t struct{ X int }; func (t) M() {}",
}

func TestRemovedAgreesWithTheTypeChecker(t *testing.T) {
	for _, before := range versions {
		for _, after := range versions {
			for _, name := range Removed(packageOf(before), packageOf(after)) {
				if !has(t, before, name) || has(t, after, name) {
					t.Errorf("%s is not removed from %q to %q", name, before, after)
				}
			}
		}
	}
}

func TestRemoved(t *testing.T) {
	const before = "const A, b = 1, 2; func F() {}; type T struct{ X, y int }; func (*T) M() {}; type I interface{ N() }"
	for want, after := range map[string][]string{
		"A F I T":     {""},
		"I.N T.M T.X": {"var A, F int", "type T []int; type I interface{}"},
		"A":           {"func F() {}; type T = u; type I interface{ u }"},
		"F I":         {"type T struct{}", "{{ A X M }}"},
		"":            {before},
	} {
		if got := strings.Join(Removed(packageOf(before), packageOf(after...)), " "); got != want {
			t.Errorf("%q: got %q, want %q", after, got, want)
		}
	}
}
