package policy

import (
	"go/version"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// An allowance lets findings pass.
type allowance struct {
	rule    string // "" for each rule that reports id
	module  string // patterns as in GOPRIVATE
	version string // "" for any
	id      string // of a vulnerability, or one of its aliases; "" for any
	terms   string // the digest of a module's licence files; "" for any
	until   string // the last day on which it holds, as time.DateOnly; "" for ever
	reason  string
}

// AllowsVuln reports whether the project accepts, today, that a vulnerability stays open in a version of a module:
// an allowance names its ID or an alias, or is one of the rule "open". An allowance that only lets a
// module bring in vulnerabilities says nothing of those that are found later.
func (c *Config) AllowsVuln(id string, aliases []string, module, version string, today time.Time) bool {
	h := hit{module: module, version: version, vulns: []moddiff.Vuln{{ID: id, Aliases: aliases}}}
	return slices.ContainsFunc(c.allowances(), func(a allowance) bool {
		isAboutOpen := a.id != "" || a.rule == ruleOpen
		return isAboutOpen && a.covers(h) && !a.hasEnded(today)
	})
}

func (c *Config) allowances() []allowance {
	if c == nil {
		return nil
	}
	return c.allow
}

// allowanceFor returns the first allowance that lets a hit of a rule pass today.
func (c *Config) allowanceFor(rule string, h hit, today time.Time) (allowance, bool) {
	for _, a := range c.allowances() {
		if a.isFor(rule) && a.covers(h) && !a.hasEnded(today) {
			return a, true
		}
	}
	return allowance{}, false
}

// endedAllowances returns a sentence for each allowance that let a hit, or a part of it, pass before today.
func (c *Config) endedAllowances(rule string, h hit, today time.Time) (sentences []span.Text) {
	for _, a := range c.allowances() {
		if a.isFor(rule) && a.hasEnded(today) && a.coversPartOf(h) {
			subject := span.Words("It")
			if a.id != "" {
				subject = span.Name(a.id)
			}
			sentence := span.Format("%s was allowed only until %s%s.", subject, span.Name(a.until), quoted(a.reason))
			sentences = append(sentences, sentence)
		}
	}
	return sentences
}

func (a allowance) isFor(rule string) bool { return a.rule == rule || a.rule == "" }

// hasEnded goes by the calendar of today's own time zone.
func (a allowance) hasEnded(today time.Time) bool {
	return a.until != "" && today.Format(time.DateOnly) > a.until
}

// covers reports whether the allowance is about all of a hit.
func (a allowance) covers(h hit) bool {
	isOther := func(v moddiff.Vuln) bool { return !a.names(v) }
	return a.coversPartOf(h) && !slices.ContainsFunc(h.vulns, isOther)
}

// coversPartOf is covers, except that one of a hit's vulnerabilities is enough.
func (a allowance) coversPartOf(h hit) bool {
	isNamed := func(path string) bool { return path != "" && module.MatchPrefixPatterns(a.module, path) }
	hasModule := slices.ContainsFunc(append([]string{h.module, h.required}, h.aliases...), isNamed)
	hasVersion := a.version == "" || matchesVersion(a.version, h.version)
	hasID := a.id == "" || slices.ContainsFunc(h.vulns, a.names)
	hasTerms := a.terms == "" || a.terms == h.terms
	return hasModule && hasVersion && hasID && hasTerms
}

// names reports whether the allowance's id, in any case, is one of v's. Without an id it names them all.
func (a allowance) names(v moddiff.Vuln) bool {
	isID := func(name string) bool { return strings.EqualFold(name, a.id) }
	return a.id == "" || isID(v.ID) || slices.ContainsFunc(v.Aliases, isID)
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
