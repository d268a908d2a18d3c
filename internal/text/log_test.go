package text

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"
)

func TestDefuse(t *testing.T) {
	for in, want := range map[string]string{
		"::error::x\n \t::a::\n\u00a0\u200b::b::":    "\\::error::x\n \t\\::a::\n\u00a0\u200b\\::b::",
		"a ##[error]x ###vso[task.a] [b]":            `a ##\[error]x ###vso\[task.a] [b]`,
		"## [1.0.0] std::string [::1]\n ::: tip\r\n": "## [1.0.0] std::string [::1]\n ::: tip\r\n",
		"a\r::b::section_end:1:c\r\x1b[0K":           "a\r\\::b::section_end:1:c\r\\\x1b[0K",
	} {
		if got := Defuse(in); got != want || Defuse(got) != got {
			t.Errorf("Defuse(%q) = %q, want %q, and no more on a second pass", in, got, want)
		}
	}
}

func TestErrors(t *testing.T) {
	inner := errors.New("ours\nhint")
	for _, c := range [][2]string{
		{Name("sub/módulo x"), "sub/módulo x"},
		{Name("::a::"), `"::a::"`},
		{Name("a\n##[b]"), `"a\n#\x23[b]"`},
		{Errorf("%s %.3s %q %d\n%w", "a\nb", "c\rdef", "g\nh", 1, inner).Error(), "a b c d \"g\\nh\" 1\nours\nhint"},
		{OneLine(inner).Error(), "ours hint"},
		{Message(fmt.Errorf("%w\nhint", &fs.PathError{Op: "open", Path: "a\nb", Err: fs.ErrInvalid})), "open \"a\\nb\": invalid argument\nhint"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
	if !errors.Is(Errorf("%w", OneLine(inner)), inner) {
		t.Error("the cause is lost")
	}
}
