package report

import (
	"strings"
	"testing"
)

func TestLongCellPadsNoOtherRow(t *testing.T) {
	var g grid
	long := strings.Repeat("x", maxCell+1)
	g.row("a", "1")
	g.row(long, "2")
	g.row("bbb", "3")
	var out strings.Builder
	if err := g.writeTo(&out); err != nil || out.String() != "a    1\n"+long+"  2\nbbb  3\n" {
		t.Errorf("got %q, %v", &out, err)
	}
}
