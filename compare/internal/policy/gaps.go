package policy

import (
	"cmp"
	"slices"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// A gap is why a rule could not judge something that it is about.
type gap struct {
	need     report.Need // what the caller could have given; or else
	reason   span.Text
	byChoice bool // it follows from what the user asked for, and so passes a strict check
}

func needGap(need report.Need) gap { return gap{need: need, byChoice: true} }

// lookupGap returns the gap that a failed download leaves.
func (opts Options) lookupGap(what span.Text, err error) gap {
	if opts.isOffline() {
		return needGap(report.NeedNetwork)
	}
	return gap{reason: span.Format("%s: %s", what, brief(err.Error()))}
}

// incompleteGap is for a build list that lacks the go.mod files of some modules.
func incompleteGap(paths ...string) gap {
	return gap{reason: span.Format("the build list is incomplete without the go.mod of %s", nameSome(paths, span.Path))}
}

// unmetNeed returns what keeps a rule from running at all. That is the same for all its subjects, of which s is one.
func (c *checker) unmetNeed(r rule, s *subject) (_ gap, unmet bool) {
	switch r.needs {
	case needsModules:
		return needGap(report.NeedModules), c.countMainModules() < 2
	case needsFiles:
		return gap{reason: span.Words("needs the files of both sides"), byChoice: true}, !s.hasFiles()
	case needsGraph:
		return needGap(report.NeedGraph), !hasGraph(cmp.Or(s.To, s.From))
	case needsLatest:
		return needGap(report.NeedNetwork), c.opts.isOffline()
	case needsVulns:
		if c.opts.VulnsOffline {
			return needGap(report.NeedNetwork), true
		}
		return needGap(report.NeedVulns), !c.opts.Vulns
	case needsLineBefore:
		return gap{reason: span.Words("needs a repository's tags"), byChoice: true}, s.LineBefore == nil
	case needsInspection:
		return needGap(report.NeedInspection), !c.opts.Inspected
	}
	return gap{}, false
}

func hasGraph(l *moddiff.BuildList) bool {
	return l.Scope == moddiff.ScopeAll || l.Scope == moddiff.ScopeBuilt
}

// gaps returns what kept a rule that ran from seeing everything that it is about.
func (c *checker) gaps(r rule, subjects []*subject) (gaps []gap) {
	if r.gaps != nil {
		gaps = firstFew(r.gaps(c, subjects))
	}
	if r.judgesWorkspace {
		gaps = append(gaps, firstFew(buildGaps(subjects))...)
	}
	gaps = append(gaps, c.leftOutGaps(r, subjects)...)
	if missing := missingPaths(subjects); len(missing) > 0 && r.readsBuildList() {
		gaps = append(gaps, incompleteGap(missing...))
	}
	return append(gaps, c.latestGaps(r, subjects)...)
}

func buildGaps(subjects []*subject) (gaps []gap) {
	for _, s := range subjects {
		for _, reason := range s.BuildGaps {
			gaps = append(gaps, gap{reason: span.Foreign(reason)})
		}
	}
	return gaps
}

// missingPaths returns the modules whose go.mod was unavailable.
func missingPaths(subjects []*subject) (paths []string) {
	for _, s := range subjects {
		for _, m := range s.Drift.Missing {
			paths = append(paths, m.Module.Path)
		}
	}
	return paths
}

// firstFew returns the first distinct gaps, and one that stands for the rest.
func firstFew(gaps []gap) []gap {
	const most = 3
	var distinct []gap
	seen := map[gap]bool{}
	for _, g := range gaps {
		if !seen[g] {
			seen[g] = true
			distinct = append(distinct, g)
		}
	}
	if len(distinct) <= most {
		return distinct
	}
	rest := distinct[most:]
	summary := gap{
		reason:   span.More(len(rest)),
		byChoice: !slices.ContainsFunc(rest, gap.isFailure),
	}
	return append(distinct[:most], summary)
}

func (g gap) isFailure() bool { return !g.byChoice }

// addGaps lists a rule as not checked, if it has any gaps.
func (c *checker) addGaps(r rule, gaps []gap) {
	if len(gaps) == 0 {
		return
	}
	var reasons []span.Text
	for _, g := range gaps {
		reasons = append(reasons, c.describe(g))
	}
	n := report.NotChecked{Rule: r.name, Why: span.Join("; ", reasons...)}
	if len(gaps) == 1 {
		n.Need = gaps[0].need
	}
	c.result.NotChecked = append(c.result.NotChecked, n)
	if slices.ContainsFunc(gaps, gap.isFailure) {
		c.result.LookupFailed = true
	}
}

func (c *checker) describe(g gap) span.Text {
	switch {
	case g.need == "":
		return g.reason
	case c.opts.DescribeNeed != nil:
		return span.Foreign(c.opts.DescribeNeed(g.need))
	}
	return g.need.Text()
}
