package policy

import (
	"slices"

	"github.com/moddiff/moddiff/report"
)

// ConfigName is the name of a config, beside go.mod or at the repository's root.
const ConfigName = ".moddiff.yaml"

// A Config overrides the presets. A nil Config overrides nothing.
type Config struct {
	levels map[string]level // by rule
	allow  []allowance
	deny   []denial

	licenses []string // that a newly built module may have; nil for any
	build    Build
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
		Rule:       r.name,
		Level:      string(c.level(r, opts)),
		Module:     h.module,
		ID:         h.id,
		Pos:        h.pos,
		What:       h.what,
		Advice:     h.advice,
		OpenBefore: h.openBefore,
	}
	if h.unproven {
		f.Level = report.LevelWarning
	}
	a, isAllowed := c.allowanceFor(r.name, h, opts.Today)
	if !isAllowed {
		h.advise(h.howToAllow)
		f.Advice = slices.Concat(c.endedAllowances(r.name, h, opts.Today), h.advice)
		return f
	}
	f.Level = report.LevelAllowed
	f.AllowedFor = a.reason
	return f
}
