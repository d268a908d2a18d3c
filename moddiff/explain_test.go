package moddiff_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moddiff/moddiff/moddiff"
)

func explain(t *testing.T, source published, before, after map[string]string) (*moddiff.Drift, error) {
	from, err := resolve(t, source, before, moddiff.Options{})
	if err != nil {
		return nil, err
	}
	to, err := resolve(t, source, after, moddiff.Options{})
	if err != nil {
		return nil, err
	}
	d := moddiff.Compare(from, to)
	return d, moddiff.Explain(d, from, to)
}

func TestCauses(t *testing.T) {
	source := published{}
	for name, requires := range map[string]string{
		"d@1": "i@1", "d@2": "i@2", "e@1": "", "e@2": "i@2", "f@1": "i@2",
		"i@1": "t@1 old@1", "i@2": "t@2", "t@1": "", "t@2": "", "old@1": "",
	} {
		path, minor, _ := strings.Cut(name, "@")
		source["x.com/"+path+"@v1."+minor+".0"] = "module x.com/" + path + "\n" + expand("go1.21 "+requires)
	}
	for _, c := range []struct{ name, from, to, fromDir, toDir, want string }{
		{name: "through an indirect line", from: "go1.21 d@1 i@1?", to: "go1.21 d@2 i@2?", want: "d v1.1.0 → v1.2.0: d i t old"},
		{name: "a removal is due to the one that moved", from: "go1.21 d@1 e@1 i@1?", to: "go1.21 d@1 e@2 i@2?", want: "e v1.1.0 → v1.2.0: e i t old"},
		{name: "an indirect line alone", from: "go1.21 d@1 i@1?", to: "go1.21 d@1 i@2?", want: "i v1.1.0 → v1.2.0 (indirect): i t old"},
		{name: "a new indirect line loads more", from: "go1.21 d@1", to: "go1.21 d@1 i@1?", want: "i v1.1.0 added to go.mod (indirect): old t"},
		{name: "a direct requirement that another raises", from: "go1.21 e@1 i@1", to: "go1.21 e@2 i@1", want: "e v1.1.0 → v1.2.0: e i t old"},
		{name: "downgrade", from: "go1.21 d@2 i@2?", to: "go1.21 d@1 i@1?", want: "d v1.2.0 → v1.1.0: old d i t"},
		{name: "replacement", from: "go1.16 d@1", to: "go1.16 d@1 i=>i@2", want: "replace i => v1.2.0 added: i t old"},
		{name: "fork", from: "go1.16 e@1", to: "go1.16 e@1 e=>f@1", want: "replace e => f v1.1.0 added: f i t e"},
		{name: "exclusion", from: "go1.16 d@1", to: "go1.16 d@1 !i@1", want: "exclude i v1.1.0 added: i old t"},
		{name: "pruning", from: "go1.16 d@1", to: "go1.17 d@1", want: "go 1.16 → 1.17, which changes graph pruning: old t"},
		{name: "directory", from: "go1.21 s@1 s=>./s", to: "go1.21 s@1 s=>./s", fromDir: "t@1", toDir: "t@2", want: "s: the go.mod in ./s changed: t"},
		{name: "largest first", from: "go1.21 t@1", to: "go1.21 t@2 f@1", want: "f v1.1.0 added to go.mod: f i; t v1.1.0 → v1.2.0: t"},
	} {
		t.Run(c.name, func(t *testing.T) {
			d, err := explain(t, source,
				map[string]string{"go.mod": "module x.com/app\n" + expand(c.from), "s/go.mod": expand(c.fromDir)},
				map[string]string{"go.mod": "module x.com/app\n" + expand(c.to), "s/go.mod": expand(c.toDir)})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, cause := range d.Causes {
				s := cause.String() + ":"
				for _, row := range cause.Rows {
					s += " " + row.Path
				}
				got = append(got, strings.ReplaceAll(s, "x.com/", ""))
			}
			if diff := cmp.Diff(c.want, strings.Join(got, "; ")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestCausesInOtherScopes(t *testing.T) {
	source := published{"x.com/d@v1.1.0": "module x.com/d\n" + expand("go1.21 i@1"), "x.com/i@v1.1.0": "module x.com/i\n" + expand("go1.21 t@1"), "x.com/t@v1.1.0": "module x.com/t"}
	for _, c := range []struct {
		opts           moddiff.Options
		from, to, want string
	}{
		{moddiff.Options{Scope: moddiff.ScopeDirect}, "d@1?", "d@1", "x.com/d v1.1.0 added to go.mod"},
		{moddiff.Options{Workspace: true}, "go1.16 d@1", "go1.21 d@1", "go 1.16 → 1.21, which changes graph pruning"},
	} {
		var lists []*moddiff.BuildList
		for _, short := range []string{c.from, c.to} {
			list, err := resolve(t, source, map[string]string{"go.mod": "module x.com/app\n" + expand(short), "go.work": "use .\n"}, c.opts)
			if err != nil {
				t.Fatal(err)
			}
			lists = append(lists, list)
		}
		d := moddiff.Compare(lists[0], lists[1])
		if err := moddiff.Explain(d, lists[0], lists[1]); err != nil || len(d.Causes) != 1 || d.Causes[0].String() != c.want {
			t.Errorf("%+v: got %v, %v; want %s", c.opts, d.Causes, err, c.want)
		}
	}
}

// After a few random edits of go.mod, each row has one cause, and that cause is one of the edits.
// Only an untidy go.mod may hide which.
func TestCausesAreEdits(t *testing.T) {
	for seed := range 5 * *graphs {
		u := newUniverse(seed)
		before := u.module()
		after := maps.Clone(before)
		lines := slices.Collect(strings.Lines(before["go.mod"]))
		other := slices.Collect(strings.Lines(u.mainGoMod(after, mainPaths[0], "./")))
		for range 1 + u.IntN(3) {
			if i := 1 + u.IntN(len(lines)); i < len(lines) && u.IntN(2) == 0 {
				lines = slices.Delete(lines, i, i+1)
			} else {
				lines = append(lines, pick(u, other[1:]))
			}
		}
		after["go.mod"] = strings.Join(lines, "")
		d, err := explain(t, u.published, before, after)
		if err != nil {
			continue // two go lines, or conflicting replacements
		}
		tidy := !slices.ContainsFunc(d.Warnings, func(w moddiff.Warning) bool { return w.Code == moddiff.WarnUntidy }) &&
			!strings.Contains(before["go.mod"]+after["go.mod"], "require "+mainPaths[0])
		caused := 0
		for _, c := range d.Causes {
			caused += len(c.Rows)
			if !c.Changed() && (c.Kind != moddiff.CauseUntidy || tidy) {
				t.Errorf("seed %d: %s, of %s, is no edit\n%s\n%s", seed, c, c.Rows[0].Chain, before["go.mod"], after["go.mod"])
			}
		}
		if caused != len(d.Rows()) {
			t.Errorf("seed %d: %d rows, but %d under causes", seed, len(d.Rows()), caused)
		}
	}
}
