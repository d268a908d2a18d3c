package modsource

import (
	"strings"
	"testing"
)

func describe(r *route, err error) string {
	if err != nil {
		return err.Error()
	}
	var b strings.Builder
	for _, p := range r.proxies {
		b.WriteString(p.name + map[bool]string{true: "|", false: ","}[p.anyFailure])
	}
	return b.String() + []string{"", "off", "direct"}[r.end]
}

func TestParseRoute(t *testing.T) {
	for list, want := range map[string]string{
		"a.example, ,https://b.example/x/|direct,ignored": "https://a.example,https://b.example|direct",
		"off,https://a.example":                           "off",
		"https://me:secret@a.example":                     "https://a.example,",
		" , ":                                             "the list has no entries",
		"drect":                                           "drect: want an https://, http:// or file:// URL, direct or off",
		"file://relative/dir":                             "file://relative: a file URL holds an absolute path and nothing else, as in file:///srv/mirror",
		"https://me:sec,ret@a.example":                    "entry 1: not a URL (special characters in a password need %-escapes)",
		"https://me:sec/ret@a.example":                    "https://…: not a URL (special characters in a password need %-escapes)",
	} {
		if got := describe(parseRoute(list)); got != want {
			t.Errorf("%q:\n got %s\nwant %s", list, got, want)
		}
	}
}

// FuzzSettings reads one text as GOPROXY and as a proxy's list.
func FuzzSettings(f *testing.F) {
	f.Add("https://me:secret@a.example/x|file:///srv/proxy,direct")
	f.Add("v1.0.0 2024-01-01\nv2.0.0+incompatible\nv0.0.0-20240101000000-abcdefabcdef\n")
	f.Fuzz(func(t *testing.T, text string) {
		tagged, pseudo, _ := parseList("example.com/m", []byte(text))
		for _, v := range append(tagged, pseudo...) {
			if strings.ContainsAny(v, `/\@ `) {
				t.Errorf("listed version %q", v)
			}
		}
		r, err := parseRoute(text)
		if err != nil {
			return
		}
		if len(r.proxies) == 0 && r.end == endOfList {
			t.Error("an empty route")
		}
		for _, p := range r.proxies {
			if (p.dir == "") == (p.url == nil) {
				t.Fatalf("%q is not exactly one of a directory and a server", p.name)
			}
			if p.url != nil {
				authority, _, _ := strings.Cut(strings.TrimPrefix(strings.ToLower(p.name), p.url.Scheme+"://"), "/")
				if p.url.User != nil || strings.Contains(authority, "@") {
					t.Errorf("%q shows its user", p.name)
				}
			}
		}
	})
}
