package report

import (
	"slices"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// One bump is often made in many modules of a repository. For people it is said once, with the modules that it is in.

// Shown returns the drifts that a review shows: [Report.Merged] if there is one, and else the modules.
func (r *Report) Shown() []*moddiff.Drift {
	if r.Merged != nil {
		return []*moddiff.Drift{r.Merged}
	}
	return r.Modules
}

// mostModules is how many modules or files are named as having the same.
const mostModules = 12

// inModules returns "in api, server" for modules of a merged drift, and nothing for none.
func inModules(d *moddiff.Drift, dirs []string) span.Text {
	switch {
	case len(dirs) == 0:
		return span.Text{}
	case len(dirs) == len(d.Merged) && len(dirs) > 3:
		return span.Format("in all %s", span.Count(len(dirs), "module"))
	}
	return span.Format("in %s", moduleNames(dirs))
}

// moduleNames lists modules by their directories.
func moduleNames(dirs []string) span.Text {
	return span.Some(mostModules, each(dirs, func(dir string) span.Text {
		if dir == "." {
			return span.Words("the root module")
		}
		return span.File(dir)
	})...)
}

// goLinesOf returns each distinct change of a go or toolchain line. The lines of a
// merged drift are only the highest, so it has those of its modules.
func goLinesOf(d *moddiff.Drift) []goLine {
	if len(d.Merged) == 0 {
		return goLines(d)
	}
	var lines []goLine
	dirs := map[goLine][]string{}
	for _, m := range d.Merged {
		for _, line := range goLines(&moddiff.Drift{Go: m.Go, Toolchain: m.Toolchain}) {
			if dirs[line] == nil {
				lines = append(lines, line)
			}
			dirs[line] = append(dirs[line], m.Dir)
		}
	}
	return each(lines, func(line goLine) goLine {
		line.in = inModules(d, dirs[line])
		return line
	})
}

// withDistinctFindings returns a copy of r in which what is found alike in several modules is one finding.
func (r *Report) withDistinctFindings() *Report {
	return r.withFindings(distinctFindings(r.findings()))
}

// withFindings returns a copy of r whose checklist, if it has one, has other findings.
func (r *Report) withFindings(findings []Finding) *Report {
	if r.Checklist == nil {
		return r
	}
	other, checklist := *r, *r.Checklist
	checklist.Findings = findings
	other.Checklist = &checklist
	return &other
}

// distinctFindings joins the findings that say the same of different files. The first names the others' files.
func distinctFindings(findings []Finding) []Finding {
	type key struct {
		rule, level string
		text        span.Text
		openBefore  bool
	}
	inAnotherFile := func(f Finding) bool { return f.Pos.File != findings[0].Pos.File }
	if !slices.ContainsFunc(findings, inAnotherFile) {
		return findings
	}
	distinct := make([]Finding, 0, len(findings))
	first := map[key]int{}
	others := map[int][]string{}
	for _, f := range findings {
		k := key{f.Rule, f.Level, f.Text(), f.OpenBefore}
		i, seen := first[k]
		switch {
		case !seen:
			first[k] = len(distinct)
			distinct = append(distinct, f)
		case f.Pos.File == "" || f.Pos.File == distinct[i].Pos.File || slices.Contains(others[i], f.Pos.File):
			distinct = append(distinct, f)
		default:
			others[i] = append(others[i], f.Pos.File)
		}
	}
	for i, files := range others {
		distinct[i].What = withRemarks(distinct[i].What, span.Format("also in %s", someNames(mostModules, files)))
	}
	return distinct
}
