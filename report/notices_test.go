package report

import (
	"strings"
	"testing"
)

func TestNoticesKeepTextAndObeyNothing(t *testing.T) {
	for content, want := range map[string]string{
		"a\tb  \n\f\n  © é \\x\n\n": "a\tb  \n\f\n  © é \\x\n\n",
		"a\r\nb\r\n":                "a\nb\n",
		"no last newline":           "no last newline\n",
		"\x1b[2J\a\rover\u009b":     `\x1b[2J\a` + "\n" + `over\u009b` + "\n",
		"\u202egpl \xa9":            `\u202egpl \xa9` + "\n",
		"::error::x":                `\::error::x` + "\n",
	} {
		var out strings.Builder
		files := []NoticeFile{{Name: "LICENSE", IsLicense: true, Text: content}}
		if err := NoticesText(&out, &Notices{Modules: []Notice{{Files: files}}}); err != nil {
			t.Fatal(err)
		}
		if _, got, _ := strings.Cut(out.String(), "--- LICENSE ---\n\n"); got != want {
			t.Errorf("%q became %q, want %q", content, got, want)
		}
	}
}
