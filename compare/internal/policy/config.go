package policy

import (
	"go/version"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/report"
)

// ConfigName is the name of a config, beside go.mod or at the repository's root.
const ConfigName = ".moddiff.yaml"

// A Config overrides the presets. A nil Config overrides nothing.
type Config struct {
	levels map[string]level // by rule
	allow  []allowance

	licenses []string // that a newly built module may have; nil for any
	build    Build
}

// An allowance lets findings of one rule pass.
type allowance struct {
	rule    string
	module  string // patterns as in GOPRIVATE
	version string // "" for any
	reason  string
}

func (c *Config) level(r rule, opts Options) level {
	switch {
	case !r.appliesTo(opts.Release):
		return levelOff
	case c != nil && c.levels[r.name] != "":
		return c.levels[r.name]
	case opts.Preset == Minor:
		return r.minor
	}
	return r.patch
}

// finding gives a hit its level.
func (c *Config) finding(r rule, opts Options, h hit) report.Finding {
	f := report.Finding{
		Rule:   r.name,
		Level:  string(c.level(r, opts)),
		Module: h.module,
		ID:     h.id,
		Pos:    h.pos,
		What:   h.what,
		Advice: h.advice,
	}
	if h.unproven {
		f.Level = report.LevelWarning
	}
	if a, ok := c.allowanceFor(r, h); ok {
		f.Level = report.LevelAllowed
		f.AllowedFor = a.reason
	}
	return f
}

// allowanceFor returns the first allowance that lets a hit pass.
func (c *Config) allowanceFor(r rule, h hit) (allowance, bool) {
	if c == nil {
		return allowance{}, false
	}
	for _, a := range c.allow {
		if a.rule == r.name && a.covers(h) {
			return a, true
		}
	}
	return allowance{}, false
}

func (a allowance) covers(h hit) bool {
	named := slices.ContainsFunc(append([]string{h.module, h.required}, h.aliases...), func(name string) bool {
		return name != "" && module.MatchPrefixPatterns(a.module, name)
	})
	return named && (a.version == "" || matchesVersion(a.version, h.version))
}

// matchesVersion reports whether written is the version v: whole, or by a
// pseudo-version's hash as reports show it.
func matchesVersion(written, v string) bool {
	return text.NamesCommit(written, v) || bare(written) == bare(v)
}

func isVersion(s string) bool {
	return text.IsHash(s) || semver.IsValid("v"+bare(s)) || version.IsValid("go"+bare(s)) || s == "default"
}

// bare strips "go", "v" and "+incompatible", which people write or leave out.
func bare(v string) string {
	return strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(v, "go"), "v"), "+incompatible")
}
