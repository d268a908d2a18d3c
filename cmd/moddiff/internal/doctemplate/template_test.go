package doctemplate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type (
	side struct {
		Version string `json:"version"`
	}
	item struct {
		Path string   `json:"path"`
		From side     `json:"from,omitzero"`
		Down *bool    `json:"down,omitempty"`
		Tags []string `json:"tags,omitempty"`
	}
	document struct {
		side
		Count int    `json:"count"`
		Items []item `json:"items"`
	}
)

func run(t *testing.T, source string) string {
	path := filepath.Join(t.TempDir(), "t")
	if err := os.WriteFile(path, []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	template, err := Read("t", path)
	if err == nil {
		err = template.Execute(&out, document{side{"v1"}, 2, []item{
			{Path: "a\n\x1b"},
			{"b", side{"v0.0.0-20240102030405-0123456789ab"}, new(true), []string{"x", "y"}},
		}})
	}
	if err != nil {
		return out.String() + "error: " + err.Error()
	}
	return out.String()
}

func TestOutput(t *testing.T) {
	for source, want := range map[string]string{
		`{{.version}} {{if eq .count 2}}two{{end}}`:                                           "v1 two",
		`{{range .items}}[{{short .from.version}}{{.from | not}} {{.down}}]{{end}}`:           "[true false][0123456false true]",
		`{{range $i, $it := .items}}{{$i}}{{join "+" $it.tags}}{{$.version}}{{end}}`:          "0v11x+yv1",
		`{{(index .items 0).path}}{{(index .items 0).from}}`:                                  "a \ufffd",
		`{{define "row"}}{{.path}}{{end}}{{range slice .items 1}}{{template "row" .}}{{end}}`: "b",
		"\ufeffa\r\n{{.count}}\r\n":                                                           "a\n2\n",
		"\xff\xfea\x00\r\x00\n\x00":                                                           "a\n",
	} {
		if got := run(t, source); got != want {
			t.Errorf("%q gives %q, want %q", source, got, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for source, want := range map[string]string{
		"text\n{{if false}}{{.Items}}{{end}}":                                "error: t:2:14: the document has no field \"Items\" here\nDid you mean .items?",
		`{{range .items}}{{.count}}{{end}}`:                                  "The fields are down, from, path, tags.",
		`{{range .items}}{{else}}{{.path}}{{end}}`:                           `no field "path"`,
		`{{with $f := (index .items 0).from}}{{$f.versoin}}{{end}}`:          "Did you mean .version?",
		`{{range slice .items 1}}{{.pth}}{{end}}`:                            "Did you mean .path?",
		`{{index . "cont"}}`:                                                 "Did you mean .count?",
		`{{.items.path}}`:                                                    "It is an array",
		`{{.count.x}}`:                                                       "plain value",
		`{{define "a"}}{{.path}}{{template "a" .}}{{end}}{{template "a" .}}`: `no field "path"`,
		"text\n{{index .items 5}}":                                           "error: t:2:",
		"\n":                                                                 "it is empty",
		"\n\n{{range}}":                                                      "error: t:3:",
		strings.Repeat("a", maxSize+1):                                       "the limit for a template",
	} {
		if got := run(t, source); !strings.HasPrefix(got, "error: ") || !strings.Contains(got, want) {
			t.Errorf("%.80q gives %.200q, want %q", source, got, want)
		}
	}
}
