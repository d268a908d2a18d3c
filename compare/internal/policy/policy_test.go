package policy

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/moddiff"
)

// published serves a go.mod for every version of every module but x.io/gone.
type published struct{}

func (published) GoMod(_ context.Context, m module.Version, _ string) ([]byte, error) {
	if m.Path == "x.io/gone" {
		return nil, fs.ErrNotExist
	}
	return []byte("module " + m.Path + "\ngo 1.21\n" + map[string]string{
		"x.io/top@v1.0.0": "require x.io/a v1.0.1",
		"x.io/top@v1.0.1": "require x.io/a v1.0.2",
		"x.io/top@v1.0.2": "require (\nx.io/bad v1.0.1\nx.io/old v1.0.0\n)",
	}[m.String()]), nil
}

func latest(_ context.Context, path string) (string, []byte, error) {
	gomod := "module " + path + "\n"
	switch path {
	case "x.io/bad":
		gomod += "// Loses\x1b data.\nretract v1.0.1\nretract [v1.0.5, v1.0.7]\n"
	case "x.io/old":
		gomod = "// Deprecated: use x.io/a.\n" + gomod
	case "x.io/login":
		gomod = "please sign in"
	case "x.io/down", "x.io/gone":
		return "", nil, errors.New("proxy: 503\nsecond line")
	}
	return "v1.9.0", []byte(gomod), nil
}

// compare resolves two go.mod files, whose lines after the first are joined by "; ".
// The go line is "go 1.22" unless they start with another, or with a comment.
func compare(t *testing.T, from, to string, scope moddiff.Scope) Module {
	t.Helper()
	resolve := func(name, lines string) *moddiff.BuildList {
		if lines == "absent" {
			return nil
		}
		if !strings.HasPrefix(lines, "go ") && !strings.HasPrefix(lines, "//") {
			lines = "go 1.22; " + lines
		}
		files := fstest.MapFS{
			"app/go.mod": {Data: []byte("module x.io/app\n" + strings.ReplaceAll(lines, "; ", "\n") + "\n")},
			"a/go.mod":   {Data: []byte("module x.io/a\ngo 1.21\n")},
		}
		list, err := moddiff.NewResolver(published{}).Resolve(t.Context(), &moddiff.Tree{FS: files, Name: name}, "app",
			moddiff.Options{Scope: scope, AllowIncomplete: true})
		if err != nil {
			t.Fatal(err)
		}
		return list
	}
	m := Module{From: resolve("from", from), To: resolve("to", to), FromFS: fstest.MapFS{}, ToFS: fstest.MapFS{}}
	m.Drift = moddiff.Compare(m.From, m.To)
	return m
}

func check(t *testing.T, opts Options, modules ...Module) *Result {
	t.Helper()
	result, err := Check(t.Context(), modules, opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func mustParse(t *testing.T, config string) *Config {
	t.Helper()
	c, err := ParseConfig("f", []byte("version: 1\n"+config))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

const (
	a100   = "require x.io/a v1.0.0"
	pseudo = "-0.20240102030405-0123456789ab"
)

func TestRules(t *testing.T) {
	// want is "rule:line" for each finding. Line 3 is the first after the go line.
	for _, c := range []struct{ name, from, to, want string }{
		{"a patch", a100, "require x.io/a v1.0.1", ""},
		{"a removal", a100, "", ""},
		{"a module that is gone", a100, "absent", ""},
		{"a module that is new", "absent", "go 1.25; toolchain go1.25.1; " + a100, "added:4"},

		{"down", "require x.io/a v1.0.1", a100, "downgrade:3"},
		{"down, not in go.mod", "require x.io/top v1.0.1 // indirect", "require x.io/top v1.0.0 // indirect", "downgrade:3 downgrade:0"},
		{"down by a replace", "require x.io/a v1.0.1", "require x.io/a v1.0.1; replace x.io/a => x.io/a v1.0.0", "downgrade:4 replace:4"},
		{"down as a replace goes", a100 + "; replace x.io/a => x.io/a v1.0.1", a100, "downgrade:3 replace:3"},
		{"down in go.mod, up by a replace", "require x.io/a v1.0.1", a100 + "; replace x.io/a => x.io/a v1.0.2", "replace:4"},

		{"a new language", "go 1.22", "go 1.23.0", "go-version:2"},
		{"a new language, by number", "go 1.9", "go 1.10", "go-version:2"},
		{"a new language, not yet out", "go 1.22.5", "go 1.23rc1", "go-version:2"},
		{"a first go line", "// none", "go 1.17", "go-version:2"},
		{"a first go line, as assumed", "// none", "go 1.16", ""},
		{"a patch of Go", "go 1.23", "go 1.23.1", ""},
		{"an older language", "go 1.23", "go 1.22", ""},

		{"to /v2", a100, "require x.io/a/v2 v2.0.0", "major:3"},
		{"v0 to v1", "require x.io/a v0.9.0", a100, "major:3"},
		{"to +incompatible", a100, "require x.io/a v2.0.0+incompatible", "major:3"},
		{"to a commit after v2", a100, "require x.io/a v2.0.1" + pseudo + "+incompatible", "major:3 unreleased:3"},
		{"/v2 beside v1", a100, a100 + "; require x.io/a/v2 v2.0.0 // indirect", ""},
		{"from an untagged commit", "require x.io/a v0.0.0-20240102030405-0123456789ab", a100, ""},

		{"retracted", "require x.io/bad v1.0.0", "require x.io/bad v1.0.1", "retracted:3"},
		{"retracted, at a range's end", "require x.io/bad v1.0.0", "require x.io/bad v1.0.7", "retracted:3"},
		{"retracted, not in go.mod", "require x.io/top v1.0.1", "require x.io/top v1.0.2", "retracted:0"},
		{"retracted replacement", "require x.io/bad v1.0.0", "require x.io/bad v1.0.0; replace x.io/bad => x.io/bad v1.0.1", "retracted:4 replace:4"},
		{"retracted, one version replaced", "require x.io/bad v1.0.0", "require x.io/bad v1.0.1; replace x.io/bad v1.0.1 => x.io/bad v1.0.2", "retracted:4 replace:4"},
		{"retracted, all replaced", "require x.io/bad v1.0.0", "require x.io/bad v1.0.1; replace x.io/bad => x.io/bad v1.0.2", "replace:4"},
		{"retracted before", "require x.io/bad v1.0.1", "require x.io/bad v1.0.1", ""},
		{"past a retraction", "require x.io/bad v1.0.1", "require x.io/bad v1.0.8", ""},

		{"outside", a100, a100 + "; replace x.io/a => ../../a", "local-replace:4 replace:4"},
		{"outside, unused and as before", "replace x.io/a => /src/a", "replace x.io/a => /src/a", "local-replace:3"},
		{"a sibling", a100, a100 + "; replace x.io/a => ../a", "replace:4"},
		{"outside no more", "replace x.io/a => /src/a", "", "replace:0"},

		{"masked", a100 + "; replace x.io/a => x.io/a v1.0.0", "require x.io/a v1.0.1; replace x.io/a => x.io/a v1.0.0", "masked:4"},
		{"the replace moves along", a100 + "; replace x.io/a => x.io/a v1.0.0", "require x.io/a v1.0.1; replace x.io/a => x.io/a v1.0.1", "replace:4"},
		{"the replace stays", a100 + "; replace x.io/a => x.io/b v1.0.0", "replace x.io/a => x.io/b v1.0.0; " + a100, ""},
		{"untidy", a100, a100 + "; require x.io/top v1.0.0 // indirect", "untidy:3"},
		{"untidy no more", a100 + "; require x.io/top v1.0.0", "require x.io/a v1.0.1; require x.io/top v1.0.0", ""},

		{"deprecated", "require x.io/old v1.0.0", "require x.io/old v1.0.1", "deprecated:3"},
		{"deprecated, added", "", "require x.io/old v1.0.0 // indirect", "deprecated:3"},
		{"deprecated, in go.mod now", "require x.io/top v1.0.2", "require x.io/top v1.0.2; require x.io/old v1.0.0", "deprecated:4 added:4"},
		{"deprecated, masked", "require x.io/old v1.0.0; replace x.io/old => x.io/old v1.0.0", "require x.io/old v1.0.1; replace x.io/old => x.io/old v1.0.0", "masked:4 deprecated:4"},
		{"deprecated, by a replace", a100, a100 + "; replace x.io/a => x.io/old v1.0.0", "replace:4 deprecated:4"},
		{"deprecated, a directory", "", "require x.io/old v1.0.0 // indirect; replace x.io/old => ../a", "replace:4"},
		{"deprecated before", "require x.io/old v1.0.0", "require x.io/old v1.0.0", ""},
		{"deprecated, all replaced", "require x.io/old v1.0.0", "require x.io/old v1.0.1; replace x.io/old => x.io/fork v1.0.0", "replace:4"},

		{"to a commit", a100, "require x.io/a v1.0.1" + pseudo, "unreleased:3"},
		{"to a pre-release", a100, "require x.io/a v1.0.1-rc.1", "unreleased:3"},
		{"to a pre-release, indirect", a100 + " // indirect", "require x.io/a v1.0.1-rc.1 // indirect", ""},
		{"from a pre-release", "require x.io/a v1.0.0-rc.1", a100, ""},

		{"minor", a100, "require x.io/a v1.1.0", "minor:3"},
		{"minor, from a commit", "require x.io/a v1.0.1" + pseudo, "require x.io/a v1.1.0", "minor:3"},
		{"minor, indirect", a100 + " // indirect", "require x.io/a v1.1.0 // indirect", ""},

		{"added", "", a100, "added:3"},
		{"direct now", a100 + " // indirect", a100, ""},
		{"in go.mod now", "require x.io/top v1.0.0", "require x.io/top v1.0.0; require x.io/a v1.0.1", "added:4"},
		{"added, indirect", "", a100 + " // indirect", ""},
		{"a fork", a100, a100 + "; replace x.io/a => x.io/fork v0.1.0", "replace:4"},

		{"toolchain changed", "toolchain go1.22.1", "toolchain go1.22.2", "toolchain:3"},
		{"toolchain removed", "toolchain go1.22.1", "", "toolchain:0"},
		{"toolchain kept", "toolchain go1.22.1", "toolchain go1.22.1", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			for _, f := range check(t, Options{Preset: Patch, Latest: latest}, compare(t, c.from, c.to, moddiff.ScopeAll)).Findings {
				got = append(got, fmt.Sprintf("%s:%d", f.Rule, f.Pos.Line))
				if f.Pos.Revision != "to" || f.Pos.File != "app/go.mod" || f.Module == "" || strings.ContainsAny(f.Text().String(), "\n\x1b") {
					t.Errorf("malformed: %#v", f)
				}
			}
			if !slices.Equal(got, strings.Fields(c.want)) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestPresets(t *testing.T) {
	for release, want := range map[string]Preset{
		"v1.4.0": Minor, "v1.4.0-rc.1": Minor, "api/v2.0.0": Minor, "1.4.0": Minor, "v1.4.0+meta": Minor,
		"v1.4.1": Patch, "v1.4.10": Patch, "v1.4.1-rc.0": Patch, "main": Patch, "Unreleased": Patch, "": Patch, "1234567": Patch, "release/1.4": Patch,
	} {
		if got := PresetFor(release); got != want {
			t.Errorf("PresetFor(%q) = %s", release, got)
		}
	}
	for preset, want := range map[Preset]map[string]string{
		Patch: {
			"error":   " downgrade go-version major retracted vulnerability local-replace checksum vendor consumers license",
			"warning": " open capability masked untidy replace deprecated unreleased minor added toolchain",
		},
		Minor: {
			"error":   " retracted vulnerability local-replace checksum vendor",
			"warning": " downgrade go-version major open consumers license capability masked untidy replace deprecated unreleased",
			"off":     " minor added toolchain",
		},
	} {
		got := map[string]string{}
		for _, r := range check(t, Options{Preset: preset}, compare(t, "", "", moddiff.ScopeAll)).Rules {
			got[r.Level] += " " + r.Name
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", preset, diff)
		}
	}
}

func TestNotChecked(t *testing.T) {
	all := Options{Preset: Minor, Vulns: true, Inspected: true, Latest: latest}
	for _, c := range []struct {
		name, to, config string
		scope            moddiff.Scope
		opts             Options
		want, reason     string
		failsStrictly    bool
	}{
		{name: "nothing", to: a100, opts: all},
		{name: "by choice", to: a100, opts: Options{Preset: Minor}, want: "retracted vulnerability open license capability deprecated", reason: "needs the "},
		{name: "off", to: a100, config: "rules: {retracted: off, vulnerability: off, open: off, deprecated: off, license: off, capability: off}", opts: Options{Preset: Minor}},
		{name: "scope", to: a100, scope: moddiff.ScopeGoMod, opts: all, want: "untidy", reason: "needs the whole build list"},
		{name: "no answer", to: "require x.io/down v1.0.0", opts: all, want: "retracted deprecated", reason: "x.io/down (proxy: 503 second line)", failsStrictly: true},
		{name: "no go.mod", to: "require x.io/login v1.0.0", opts: all, want: "retracted deprecated", reason: "x.io/login", failsStrictly: true},
		{
			name: "incomplete", to: "require x.io/gone v1.0.0", opts: all, failsStrictly: true,
			want: "downgrade major retracted vulnerability open license capability masked untidy deprecated unreleased", reason: "incomplete without the go.mod of x.io/gone",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := compare(t, "", c.to, c.scope)
			m.FromFS = fstest.MapFS{"app/go.mod": {Data: []byte("module x.io/app\n")}}
			m.ToFS = fstest.MapFS{"app/go.mod": {Data: []byte("module x.io/app\n" + c.to)}}
			m.To.MissingSums = nil // as with a whole go.sum
			m.Config = mustParse(t, c.config)
			result := check(t, c.opts, m)
			var got []string
			for _, n := range result.NotChecked {
				if got = append(got, n.Rule); !strings.Contains(n.Why.String(), c.reason) {
					t.Errorf("%s: the reason %q lacks %q", n.Rule, n.Why.String(), c.reason)
				}
			}
			if !slices.Equal(got, strings.Fields(c.want)) || len(result.Findings) > 0 || result.Failed(false) || result.Failed(true) != c.failsStrictly {
				t.Errorf("got %q, findings %v, fails strictly: %v", got, result.Findings, result.Failed(true))
			}
		})
	}
}

func TestLookupsRunTogetherAndOnce(t *testing.T) {
	m := compare(t, "", a100+"; require x.io/b v1.0.0; require x.io/c v1.0.0", moddiff.ScopeAll)
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		calls, start := map[string]int{}, time.Now()
		check(t, Options{Preset: Minor, Latest: func(ctx context.Context, path string) (string, []byte, error) {
			mu.Lock()
			calls[path]++
			mu.Unlock()
			time.Sleep(time.Second) // on the fake clock, lookups that overlap take one second in all
			return latest(ctx, path)
		}}, m, m)
		if diff := cmp.Diff(map[string]int{"x.io/a": 1, "x.io/b": 1, "x.io/c": 1}, calls); diff != "" {
			t.Errorf("lookups (-want +got):\n%s", diff)
		}
		if took := time.Since(start); took != time.Second {
			t.Errorf("three lookups of one second took %v", took)
		}
	})
}

func TestInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Check(ctx, []Module{compare(t, "", a100, moddiff.ScopeAll)}, Options{Latest: func(context.Context, string) (string, []byte, error) {
		cancel()
		return "", nil, ctx.Err()
	}})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestLevelsAndAllowances(t *testing.T) {
	m := compare(t, "require x.io/a/b v1.0.2 // indirect", "require x.io/a/b v1.0.1"+pseudo+" // indirect", moddiff.ScopeAll)
	allow := func(fields string) string { return "allow: [{reason: Agreed, " + fields + "}]" }
	for config, want := range map[string]string{
		"":                            "error",
		"rules: {downgrade: warning}": "warning",
		"rules: {downgrade: off}":     "",

		allow("rule: downgrade, module: x.io/a/b"):                           "allowed",
		allow("rule: downgrade, module: x.io/a"):                             "allowed",
		allow("rule: downgrade, module: 'y.io, *.io/*/b'"):                   "allowed",
		allow("rule: downgrade, module: '*', version: v1.0.1" + pseudo):      "allowed",
		allow("rule: downgrade, module: '*', version: 0123456"):              "allowed",
		allow("rule: downgrade, module: '*', version: v1.0.2"):               "error",
		allow("rule: downgrade, module: x.io/a/bc"):                          "error",
		allow("rule: major, module: x.io/a/b"):                               "error",
		allow("rule: downgrade, module: x.io") + "\nrules: {downgrade: off}": "",
	} {
		m.Config = mustParse(t, config)
		result, got := check(t, Options{Preset: Patch}, m), ""
		for _, f := range result.Findings {
			if got += f.Level; strings.HasSuffix(f.Text().String(), "Agreed") != (f.Level == "allowed") {
				t.Errorf("%s: the message is %q", config, f.Text().String())
			}
		}
		if got != want || result.Failed(false) != (want == "error") || result.Failed(true) != (want == "error" || want == "warning") {
			t.Errorf("%s: got %q, fails: %v, strictly: %v", config, got, result.Failed(false), result.Failed(true))
		}
	}

	m = compare(t, "go 1.19", "go 1.20", moddiff.ScopeAll)
	for version, fails := range map[string]bool{"1.20": false, "1.2": true} {
		m.Config = mustParse(t, allow("rule: go-version, version: "+version))
		if got := check(t, Options{Preset: Patch}, m).Failed(false); got != fails {
			t.Errorf("allowing go %s: fails: %v", version, got)
		}
	}
}

func TestEachModuleHasItsConfig(t *testing.T) {
	strict := compare(t, "require x.io/a v1.0.1", a100, moddiff.ScopeAll)
	lax := strict
	lax.Config = mustParse(t, "rules: {downgrade: warning}")
	result := check(t, Options{Preset: Patch}, lax, strict)
	if f := result.Findings; len(f) != 2 || f[0].Level != "error" || f[1].Level != "warning" || result.Rules[0].Level != "error" {
		t.Errorf("got %+v", result)
	}
}
