package policy

import (
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
)

func TestConfigAsPeopleSaveIt(t *testing.T) {
	const clean = `version: 1
rules:
  minor: off
  added: error
allow:
  - rule: downgrade
    module: x.io/a
    version: v1.0.0
    reason: It is broken.
`
	want := &Config{
		levels: map[string]level{"minor": "off", "added": "error"},
		allow:  []allowance{{rule: "downgrade", module: "x.io/a", version: "v1.0.0", reason: "It is broken."}},
	}
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, data := range map[string]string{
		"clean":           clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":             "\ufeff" + clean,
		"UTF-16":          string(wide),
		"trailing spaces": strings.ReplaceAll(clean, "\n", " \t\n"),
		"no last newline": strings.TrimSpace(clean),
		"markers":         "# ours\n---\n" + clean + "---\n",
		"quotes":          strings.NewReplacer(": 1", `: "1"`, "off", "'off'").Replace(clean),
		"folded":          strings.Replace(clean, "It is broken.", ">\n      It is\n      broken.", 1),
		"JSON":            `{"rules": {"minor": "off", "added": "error"}, "allow": [{"rule": "downgrade", "module": "x.io/a", "version": "v1.0.0", "reason": "It is broken."}], "version": 1}`,
	} {
		got, err := ParseConfig("f", []byte(data))
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(Config{}, allowance{})); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestAnchors(t *testing.T) {
	c := mustParse(t, "rules:\nallow:\n- {rule: minor, module: a.io, reason: &why Agreed}\n- {rule: added, module: a.io, reason: *why}")
	if c.allow[1].reason != "Agreed" {
		t.Errorf("got %+v", c.allow)
	}
}

func TestAliasesCountForTheLimit(t *testing.T) {
	entry := "version: 1\nallow:\n- &e {rule: minor, module: a.io, reason: &why " + strings.Repeat("x", 10_000) + "}\n"
	for _, alias := range []string{"- *e\n", "- {rule: added, module: a.io, reason: *why}\n"} {
		if _, err := ParseConfig("f", []byte(entry+strings.Repeat(alias, 50))); err != nil {
			t.Error(err)
		}
		if _, err := ParseConfig("f", []byte(entry+strings.Repeat(alias, 200))); err == nil || !strings.Contains(err.Error(), "over the limit of 1 MiB") {
			t.Errorf("200 of %q: %v", alias, err)
		}
	}
}

func TestConfigErrors(t *testing.T) {
	const v1, entry = "version: 1\n", "version: 1\nallow:\n- rule: major\n"
	for data, want := range map[string]string{
		"":                       "f:1: the version is missing",
		"# to do\nrules: {}":     "f:2: the version is missing",
		"later: x\nversion: 2":   "f:2: the file has version 2, and this moddiff reads only version 1",
		"version: one":           `f:1: unknown version "one"`,
		"version:":               `f:1: unknown version ""`,
		"versions: 1":            "f:1: unknown key \"versions\"\nDid you mean \"version\"?",
		"- a":                    "f:1: the file must be lines of the form",
		v1 + "ignore: []":        "f:2: unknown key \"ignore\"\nThe keys are version, rules, allow, deny, licenses, build.",
		v1 + v1:                  `f:2: key "version" is already set on line 1`,
		v1 + "---\nrules: {}":    "f:2: a second YAML document",
		v1 + "rules:\n\tmajor:":  "f:3: not valid YAML",
		v1 + "rules: [major]":    "f:2: rules must be lines of the form",
		v1 + "rules: &a {a: *a}": `f:2: unknown rule "a"`,

		v1 + "rules:\n  downgrades: off":            "f:3: unknown rule \"downgrades\"\nDid you mean \"downgrade\"?",
		v1 + "rules:\n  go_version: off":            "f:3: unknown rule \"go_version\"\nDid you mean \"go-version\"?",
		v1 + "rules:\n  major: warn":                "f:3: unknown level \"warn\"\nDid you mean \"warning\"?",
		v1 + "rules:\n  major: false":               "f:3: unknown level \"false\"\nThe levels are error, warning, off.",
		v1 + "rules:\n  major:":                     `f:3: unknown level ""`,
		v1 + "rules:\n  major: off\n  major: error": `f:4: rule "major" is already set on line 3`,

		v1 + "allow:\n  rule: major":                        "f:3: allow must be a list",
		v1 + "allow:\n- module: a.io":                       "f:3: this entry of allow has no rule",
		v1 + "allow:\n- rule: mayor":                        "f:3: unknown rule \"mayor\"\nDid you mean \"major\"?",
		entry + "  reason: x":                               "f:3: this entry of allow has no module",
		entry + "  module: a.io":                            "f:3: this entry of allow has no reason",
		entry + "  module: a.io\n  reason: ' '":             "f:3: this entry of allow has no reason",
		entry + "  module: a.io\n  reasons: x":              "f:5: unknown key \"reasons\"\nDid you mean \"reason\"?",
		entry + "  module: [a.io]":                          "f:4: module must be one value",
		entry + "  module: 'a.io/['":                        `f:4: "a.io/[" is not a module pattern`,
		entry + "  module: a.io/...":                        `f:4: "a.io/..." is not a module pattern`,
		entry + "  module: a.io@v1.0.0":                     `f:4: "a.io@v1.0.0" is not a module pattern`,
		entry + "  module: *.io":                            "f:4: not valid YAML",
		entry + "  module: a.io\n  version: '>=1'":          `f:5: ">=1" is not a version`,
		v1 + "#" + strings.Repeat(" ", maxConfigSize):       "f: larger than 1 MiB",
		entry + "  module: a.io\n  reason: x\n  version: ~": `f:6: "" is not a version`,

		entry + "  id: GO-1":                          "f:4: the findings of the rule major have no id",
		entry + "  module: a.io\n  until: 01/02/2030": `f:5: "01/02/2030" is not a date`,
		entry + "  module: a.io\n  until: 2030-02-30": `f:5: "2030-02-30" is not a date`,
		entry + "  module: a.io\n  until:":            `f:5: "" is not a date`,
		v1 + "allow:\n- id: GO-1, GO-2":               `f:3: "GO-1, GO-2" is not the ID of a vulnerability`,
		v1 + "allow:\n- rule: open\n  id:":            `f:4: "" is not the ID of a vulnerability`,
		v1 + "deny: a.io":                             "f:2: deny must be a list",
		v1 + "deny: [a.io]":                           "f:2: an entry of deny must be lines of the form",
		v1 + "deny:\n- module: a.io":                  "f:3: this entry of deny has no reason",
		v1 + "deny:\n- reason: x":                     "f:3: this entry of deny has no module",
		v1 + "deny:\n- module: a.io/...":              `f:3: "a.io/..." is not a module pattern`,

		v1 + "deny:\n- module: https://a.io": `f:3: "https://a.io" would match no module`,
	} {
		if _, err := ParseConfig("f", []byte(data)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.80q:\n got %v\nwant %s", data, err, want)
		}
	}
}

func TestListedLicenses(t *testing.T) {
	const noGuess = "such as MIT or BSD-3-Clause."
	for name, advice := range map[string]string{
		"busl-1.1":        "",
		"GPL-2.0+":        "",
		"LicenseRef-Acme": "",
		"unknown":         "",

		"BSL-1.1":            `The Business Source License is "BUSL-1.1"`,
		"BSD":                `Did you mean "BSD-2-Clause" or "BSD-3-Clause"?`,
		"GPLv3":              `Did you mean "GPL-2.0" or "GPL-3.0"?`,
		"MPL":                `Did you mean "MPL-2.0"?`,
		"Apache 2":           `Did you mean "Apache-2.0"?`,
		"BSD-2-Clause-Patnt": `Did you mean "BSD-2-Clause-Patent"?`,
		"none":               noGuess,
		"''":                 noGuess,
		"MIT OR ISC":         "an entry of its own",

		"GPL-2.0-only WITH Classpath-exception-2.0": "List the licence alone",
	} {
		_, err := ParseConfig("f", []byte("version: 1\nlicenses: ["+name+"]"))
		switch {
		case advice == "" && err != nil:
			t.Errorf("%s: %v", name, err)
		case advice != "" && (err == nil || !strings.Contains(err.Error(), advice)):
			t.Errorf("%s:\n got %v\nwant %s", name, err, advice)
		}
	}
}

func TestDayOf(t *testing.T) {
	for _, written := range []string{"2030-01-02", "2030-1-2", "2030/01/02", "2030.1.2", "2030-01-02T23:00:00-08:00"} {
		if got := dayOf(written); got != "2030-01-02" {
			t.Errorf("dayOf(%q) = %q, want 2030-01-02", written, got)
		}
	}
}
