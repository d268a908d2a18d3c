package moddiff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moddiff/moddiff/moddiff"
)

// expand turns "a@1 b@2 x=>y@3" and the like into go.mod lines. A name is a module
// below x.com, a number N is v1.N.0, a final ? means indirect and a leading ! exclude.
func expand(short string) string {
	name := func(s string) string {
		path, version, ok := strings.Cut(s, "@")
		if !strings.HasPrefix(path, ".") {
			path = "x.com/" + path
		}
		if ok && !strings.HasPrefix(version, "v") {
			version = "v1." + version + ".0"
		}
		return strings.TrimSpace(path + " " + version)
	}
	var b strings.Builder
	for word := range strings.FieldsSeq(short) {
		switch old, target, replaced := strings.Cut(word, "=>"); {
		case strings.HasPrefix(word, "go"):
			b.WriteString("go " + word[2:])
		case replaced:
			b.WriteString("replace " + name(old) + " => " + name(target))
		case word[0] == '!':
			b.WriteString("exclude " + name(word[1:]))
		case strings.HasSuffix(word, "?"):
			b.WriteString("require " + name(word[:len(word)-1]) + " // indirect")
		default:
			b.WriteString("require " + name(word))
		}
		b.WriteString("\n")
	}
	return b.String()
}

func TestCompare(t *testing.T) {
	const (
		commit      = "v0.0.0-20200101000000-0123456789ab"
		sameCommit  = "v1.0.1-0.20200101000000-0123456789ab"
		laterCommit = "v0.0.0-20210101000000-ba9876543210"
	)
	for _, c := range []struct{ name, from, to, want string }{
		{"kinds", "a@v0.9.0 b@1 c@v1.0.0 d@v1.0.0-rc.1 e@" + commit, "a@v1.0.0 b@2 c@v1.0.1 d@v1.0.0 e@" + laterCommit,
			"~a major, ~b minor, ~c patch, ~d prerelease, ~e commit"},
		{"downgrade", "a@2 b@2", "a@1 b@2 b=>b@1", "~a minor down, ~b minor down, replace"},
		{"order of release notes", "", "a@1 a/b@1 a-b@1", "+a-b, +a/b, +a"},
		{"two pseudo-versions of one commit", "a@" + commit, "a@" + sameCommit, ""},
		{"major move", "a@1 b/v2@v2.0.0", "a/v2@v2.0.0 b/v2@v2.0.0 b/v3@v3.0.0", "+a/v2 from a, +b/v3, -a to a/v2"},
		{"fork", "a@1", "a@1 a=>fork@1", "+fork, -a, replace"},
		{"fork taken over", "a@1 a=>fork@1", "fork@1", "replace"},
		{"directory", "a@1 b@1 b=>./b", "a@1 a=>./a b@2 b=>./b/", "-a, replace"},
		{"two under one path", "a@1 b@1 a=>f@1 b=>f@2", "a@1 b@1 a=>f@2 b=>f@1", "~f minor, ~f minor down, replace, replace"},
		{"second under one path", "a@1 a=>f@1 b=>f@1", "a@1 b@1 a=>f@1 b=>f@1", "+f"},
		{"masked", "a@1 a=>f@1", "a@2 a=>f@1", "masked"},
		{"not masked", "a@1 a=>f@1", "a@2 a=>f@2", "~f minor, replace"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var lists [2]*moddiff.BuildList
			for i, short := range []string{c.from, c.to} {
				var err error
				files := map[string]string{"go.mod": "module x.com/app\n" + expand(short)}
				if lists[i], err = resolve(t, nil, files, moddiff.Options{Scope: moddiff.ScopeGoMod}); err != nil {
					t.Fatal(err)
				}
			}
			d := moddiff.Compare(lists[0], lists[1])
			var got []string
			for i, rows := range [][]*moddiff.Row{d.Added, d.Changed, d.Removed} {
				for _, row := range rows {
					s := fmt.Sprintf("%c%s %s", "+~-"[i], row.Path, row.Kind)
					switch {
					case row.Downgrade:
						s += " down"
					case row.MovedFrom != "":
						s += "from " + row.MovedFrom
					case row.MovedTo != "":
						s += "to " + row.MovedTo
					}
					got = append(got, strings.ReplaceAll(strings.TrimSpace(s), "x.com/", ""))
				}
			}
			for _, w := range d.Warnings {
				got = append(got, string(w.Code))
			}
			if diff := cmp.Diff(c.want, strings.Join(got, ", ")); diff != "" {
				t.Error(diff)
			}
		})
	}
}
