package netrc

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

func TestLogins(t *testing.T) {
	logins := parse("\ufeff# machine a.example login no password no\r\n" +
		"machine a.example login first password one\r\nmachine a.example login second password two\n" +
		"machine a.example:8443/team\n\tlogin\n\tdefault\n\tpassword #1\n" +
		"macdef init\nmachine macro.example login no password no\n\n" +
		"machine half.example login only\nmachine B.example password b account x login user\n" +
		"default login any password any\nmachine late.example login no password no\n")
	for server, want := range map[string]string{
		"a.example": "first:one", "a.example:8443/other": "first:one", "a.example:8443/team/go": "default:%231",
		"b.example": "user:b", "sub.a.example": "", "macro.example": "", "half.example": "", "late.example": "",
	} {
		u, _ := url.Parse("https://" + server)
		if got := logins.For(u).String(); got != want {
			t.Errorf("%s: %q, want %q", server, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("machine a.example login me password secret\nmacdef x\n\ndefault")
	f.Fuzz(func(t *testing.T, text string) {
		logins := parse(text)
		if saved := parse(strings.ReplaceAll(text, "\n", " \r\n")); fmt.Sprint(saved) != fmt.Sprint(logins) {
			t.Errorf("netrc with CRLF gives %v, without %v", saved, logins)
		}
	})
}
