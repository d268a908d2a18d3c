package changelog

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// Evidence is what is known to be true of a range.
type Evidence struct {
	Report *report.Report
	Lists  []Lists // as Report.Modules
}

// Lists are a module's build lists. One is nil at an end that lacks the module.
type Lists struct{ From, To *moddiff.BuildList }

// facts are the evidence about one module, by the paths that rows have.
type facts struct {
	drift    *moddiff.Drift
	due      map[string][]row
	from, to map[string][]string // the versions in each build list
	merged   []string            // the modules that the drift stands for, if they are several
}

func (e Evidence) facts() []*facts {
	all := make([]*facts, len(e.Report.Modules))
	for i, drift := range e.Report.Modules {
		f := &facts{drift: drift, due: map[string][]row{}, from: versionsIn(e.Lists[i].From), to: versionsIn(e.Lists[i].To)}
		for _, r := range dueRows(drift) {
			f.due[r.path] = append(f.due[r.path], r)
		}
		for _, list := range []*moddiff.BuildList{e.Lists[i].From, e.Lists[i].To} {
			if list != nil && path.Base(drift.Path) == "..." {
				f.merged = append(f.merged, list.Members...)
			}
		}
		all[i] = f
	}
	return all
}

// versionsIn returns what is built under each path. A path that is replaced is there with no version.
func versionsIn(list *moddiff.BuildList) map[string][]string {
	if list == nil {
		return nil
	}
	versions := make(map[string][]string, len(list.Modules))
	for _, m := range list.Modules {
		if m.Replace.Version == "" {
			versions[m.Path] = append(versions[m.Path], m.Version)
			continue
		}
		versions[m.Replace.Path] = append(versions[m.Replace.Path], m.Replace.Version)
		if versions[m.Path] == nil {
			versions[m.Path] = []string{}
		}
	}
	return versions
}

func (f *facts) knows(path string) bool {
	return f.due[path] != nil || f.from[path] != nil || f.to[path] != nil
}

// row reads a line as a row. That of a module in neither build list must have
// the looks of one in every word: "gotest.tools: v2.2.0" does, and "chart.js: v4.1.0" does not.
func (f *facts) row(line string) (row, bool) {
	r, ok := parseRow(line)
	if !ok && slices.ContainsFunc(f.due[r.path], r.lostVersions) {
		return r, true
	}
	if ok && r.informal {
		return r, f.due[r.path] != nil
	}
	if !ok || f.knows(r.path) {
		return r, ok
	}
	return r, r.looksLikeGo()
}

// looksLikeGo reports whether the path and the versions are those of a Go module, and of nothing else.
func (r row) looksLikeGo() bool {
	if module.CheckPath(r.path) != nil || len(where(r.versions, isGoVersion)) < len(r.versions) {
		return false
	}
	onlyGoHas := func(version string) bool {
		return text.IsHash(version) || module.IsPseudoVersion(version) || strings.HasSuffix(version, incompatible)
	}
	if strings.Contains(r.path, "/") || slices.ContainsFunc(r.versions, onlyGoHas) {
		return true
	}
	return strings.HasPrefix(r.path, "go") && !strings.HasSuffix(r.path, ".js")
}

// isDue reports whether r has the versions of a true row, and its list if it has any.
func (f *facts) isDue(r row) bool { return slices.ContainsFunc(f.due[r.path], r.says) }

func (r row) says(due row) bool {
	return (r.list == "" || r.list == due.list) && slices.EqualFunc(r.versions, due.versions, spells)
}

// weigh returns 1 for a row that starts where the range does, as only a row of
// this release can, even a stale one. It returns -1 for one that ends there, or
// starts where the range ends, as the rows of the releases around it do.
func (f *facts) weigh(r row) int {
	first, last := r.versions[0], r.versions[len(r.versions)-1]
	switch {
	case f.isDue(r):
		return 1
	case len(r.versions) == 1 && r.list == added && f.from[r.path] == nil && f.to[r.path] != nil:
		return 1
	case len(r.versions) == 2 && r.isIn(f.from, first) && !r.isIn(f.to, first):
		return 1
	case r.list != removed && r.isIn(f.from, last):
		return -1
	case (len(r.versions) == 2 || r.list == removed) && r.isIn(f.to, first) && !r.isIn(f.from, first):
		return -1
	}
	return 0
}

// tells reports whether an item that stands under no list is about a move in this range.
func (f *facts) tells(r row) bool {
	hasAsManyVersions := func(due row) bool { return len(due.versions) == len(r.versions) }
	return f.weigh(r) > 0 || slices.ContainsFunc(f.due[r.path], hasAsManyVersions)
}

func (f *facts) weighAll(rows []row) (sum int) {
	for _, r := range rows {
		sum += f.weigh(r)
	}
	return sum
}

func (f *facts) knowsAny(rows []row) bool {
	return slices.ContainsFunc(rows, func(r row) bool { return f.knows(r.path) })
}

// fit reports whether all rows have the versions of each build list. Rows of Added fit a list that lacks them.
func (f *facts) fit(rows []row) (from, to bool) {
	from, to = true, true
	for _, r := range rows {
		first, last := r.versions[0], r.versions[len(r.versions)-1]
		if r.list != "" || len(r.versions) == 2 {
			from = from && r.isIn(f.from, first) == (r.list != added)
			to = to && r.isIn(f.to, last) == (r.list != removed)
		}
	}
	return from, to
}

func (r row) isIn(list map[string][]string, written string) bool {
	return slices.ContainsFunc(list[r.path], func(v string) bool { return spells(written, v) })
}
