package report

import (
	"strings"
	"testing"
)

func TestAffectedKeepsToTheWidth(t *testing.T) {
	const long = "example.com/a/module/whose/path/is/too/long/for/a/column"
	line := func(name, module string) ReleaseLine {
		return ReleaseLine{Name: name, Status: StatusFixed, FirstFixed: name + ".2", Releases: []Exposure{
			{Release: name + ".2", Status: StatusFixed, Dir: ".", Module: module},
			{Release: name + ".1", Status: StatusAffected, Dir: ".", Module: module},
			{Release: name + ".0", Status: StatusAffected, Dir: ".", Module: module},
		}}
	}
	for _, tt := range []struct {
		name  string
		width int
		lines []ReleaseLine
		want  string
	}{
		{"it fits", 80, []ReleaseLine{line("v1.1", "a.io")}, `
LINE  AFFECTED        FIRST FIXED  THROUGH
v1.1  v1.1.0..v1.1.1  v1.1.2       a.io
`},
		{"one long module", 80, []ReleaseLine{line("v1.1", long), line("v1.0", long)}, `
LINE  AFFECTED        FIRST FIXED
v1.1  v1.1.0..v1.1.1  v1.1.2
v1.0  v1.0.0..v1.0.1  v1.0.2
Through ` + long + `
`},
		{"several modules", 80, []ReleaseLine{line("v1.1", long), line("v1.0", "a.io")}, `
v1.1
  affected: v1.1.0..v1.1.1 through
    ` + long + `
  first fixed: v1.1.2
v1.0
  affected: v1.0.0..v1.0.1 through a.io
  first fixed: v1.0.2
`},
		{"no room for columns", 30, []ReleaseLine{line("v1.1", "a.io")}, `
v1.1
  affected: v1.1.0..v1.1.1
  first fixed: v1.1.2
Through a.io
`},
	} {
		var b strings.Builder
		a := &Affected{Query: "GO-1", Lines: tt.lines}
		if err := (Options{Width: tt.width}).terminal().Write(&b, a.table()); err != nil {
			t.Fatal(err)
		}
		if got := "\n" + b.String(); got != tt.want {
			t.Errorf("%s: got%s\nwant%s", tt.name, got, tt.want)
		}
	}
}
