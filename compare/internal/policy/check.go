package policy

import (
	"cmp"
	"context"
	"slices"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// A checker applies the rules to the subjects of one range.
type checker struct {
	opts     Options
	subjects []*subject
	latest   latestFiles
	result   Result
}

// Check applies every rule to every module. It fails only if ctx ends, a revision's
// file cannot be read, or a download has the wrong checksum.
//
// Findings are sorted by level, then by rule. A rule for which the modules'
// configs differ is listed at its most severe level.
func Check(ctx context.Context, modules []Module, opts Options) (*Result, error) {
	c := &checker{opts: opts, latest: latestFiles{}}
	c.result.Preset = string(opts.Preset)
	for _, m := range modules {
		c.subjects = append(c.subjects, newSubject(m, c.latest, opts))
	}
	if err := c.loadLatest(ctx); err != nil {
		return nil, err
	}
	for _, r := range rules() {
		if err := c.apply(ctx, r); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(c.result.Findings, func(a, b report.Finding) int {
		return cmp.Compare(level(a.Level).rank(), level(b.Level).rank())
	})
	c.result.FilesDiffer = slices.ContainsFunc(c.subjects, (*subject).filesDiffer)
	c.result.LeavesOut = slices.ContainsFunc(c.subjects, (*subject).leavesOut)
	return &c.result, ctx.Err()
}

// apply adds one rule to the checklist, with what it finds and what it cannot judge.
func (c *checker) apply(ctx context.Context, r rule) error {
	if !c.isListed(r) {
		return nil
	}
	c.result.Rules = append(c.result.Rules, r.entry(c.highestLevel(r)))
	subjects := c.subjectsOf(r)
	if len(subjects) == 0 {
		return nil
	}
	if unmet, ok := c.unmetNeed(r, subjects[0]); ok {
		c.addGaps(r, []gap{unmet})
		return nil
	}
	if r.load != nil {
		if err := r.load(c, ctx, subjects); err != nil {
			return err
		}
	}
	c.result.Rules[len(c.result.Rules)-1].Standalone = r.standalone
	c.addFindings(r, subjects)
	c.addGaps(r, c.gaps(r, subjects))
	return nil
}

// isListed reports whether the checklist has a rule, be it off. One that no preset has on takes a config to be listed.
func (c *checker) isListed(r rule) bool {
	if r.isConfigured != nil && !slices.ContainsFunc(c.subjects, func(s *subject) bool { return r.isConfigured(s.Config) }) {
		return false
	}
	return r.appliesTo(c.opts.Release) && (r.patch != levelOff || c.highestLevel(r) != levelOff)
}

// highestLevel returns the most severe of the levels that the subjects give a rule.
func (c *checker) highestLevel(r rule) level {
	highest := levelOff
	for _, s := range c.subjects {
		if l := s.Config.level(r, c.opts); l.outranks(highest) {
			highest = l
		}
	}
	return highest
}

// subjectsOf returns the subjects that a rule judges.
func (c *checker) subjectsOf(r rule) (subjects []*subject) {
	for _, s := range c.subjects {
		isOn := s.Config.level(r, c.opts) != levelOff
		if isOn && (!s.Governs || r.judgesWorkspace) {
			subjects = append(subjects, s)
		}
	}
	return subjects
}

// addFindings runs a rule. A workspace's finding that is already there can only raise its level.
func (c *checker) addFindings(r rule, subjects []*subject) {
	type key struct {
		module, version string
		what, advice    span.Text
	}
	indexOf := map[key]int{}
	for _, s := range subjects {
		for _, h := range r.find(s) {
			if s.uncertain[h.required] && r.readsBuildList() {
				continue // the rule is listed as not checked
			}
			k := key{h.module, h.version, h.what, span.Concat(h.advice...)}
			f := s.Config.finding(r, c.opts, s.discountUnused(r, s.locate(s.identify(h))))
			i, repeated := indexOf[k]
			switch {
			case !repeated || !s.Governs:
				indexOf[k] = len(c.result.Findings)
				c.result.Findings = append(c.result.Findings, f)
			case level(f.Level).outranks(level(c.result.Findings[i].Level)):
				c.result.Findings[i] = f
			}
		}
	}
}

// locate gives a hit its position, if it has none, and says so if go.mod has no line for it.
func (s *subject) locate(h hit) hit {
	if h.pos.File == "" {
		h.pos = s.position(h.required)
	}
	if h.pos.Line == 0 && s.selected(h.required).Relation == moddiff.Transitive {
		h.advise(span.Words("It is not in go.mod: moddiff why shows what requires it."))
	}
	return h
}

// identify gives a hit that has an ID the vulnerability of that ID, with its aliases.
func (s *subject) identify(h hit) hit {
	i := slices.IndexFunc(s.Drift.Vulns, func(v moddiff.Vuln) bool { return v.ID == h.id })
	if i >= 0 && h.vulns == nil {
		h.vulns = s.Drift.Vulns[i : i+1]
	}
	return h
}
