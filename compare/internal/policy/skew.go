package policy

import (
	"context"
	"maps"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// A requireLine is a requirement at TO, and the module or workspace that has it.
type requireLine struct {
	moddiff.Requirement
	in *subject
}

// loadSkews gives each dependency that is required at several versions to one of the
// subjects, which have the rule on: the one with the lowest version.
func (c *checker) loadSkews(_ context.Context, subjects []*subject) error {
	byPath := c.requireLines()
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		lines := byPath[path]
		slices.SortStableFunc(lines, func(a, b requireLine) int { return semver.Compare(a.Version, b.Version) })
		highest := lines[len(lines)-1].Version
		i := slices.IndexFunc(lines, func(l requireLine) bool { return slices.Contains(subjects, l.in) })
		if i < 0 || lines[0].Version == highest {
			continue
		}
		line := lines[i]
		h := hit{module: path, version: line.Version, required: path, pos: line.Pos}
		h.what = span.Format("%s is required at %s", span.Path(path), versionsAndFiles(lines))
		h.advise(span.Format("Run go get %s in each module that has a lower version.", query(path, highest)))
		line.in.skews = append(line.in.skews, h)
	}
	return nil
}

func skews(s *subject) []hit {
	return slices.DeleteFunc(slices.Clone(s.skews), func(h hit) bool { return !s.keep(h.module) })
}

// requireLines returns the requirements of all modules, by path. One that a
// directory replaces does not count, since its version is not what is built.
func (c *checker) requireLines() map[string][]requireLine {
	lines := map[string][]requireLine{}
	for _, s := range c.modulesAtTo() {
		for _, r := range s.To.Requires {
			m := s.selected(r.Path)
			inDirectory := m.Replace.Path != "" && m.Replace.Version == ""
			if m.Path != "" && !inDirectory {
				lines[r.Path] = append(lines[r.Path], requireLine{r, s})
			}
		}
	}
	return lines
}

// versionsAndFiles returns "v1.0.0 in a/go.mod; v1.1.0 in go.mod" for lines that are sorted by version.
func versionsAndFiles(lines []requireLine) span.Text {
	var versions []string
	files := map[string][]string{}
	for _, l := range lines {
		versions = append(versions, l.Version)
		files[l.Version] = append(files[l.Version], l.Pos.File)
	}
	var clauses []span.Text
	for _, v := range slices.Compact(versions) {
		clauses = append(clauses, span.Format("%s in %s", span.Version(v), nameSome(files[v], span.File)))
	}
	return span.Join("; ", clauses...)
}

// modulesAtTo returns the subjects that TO has, less the workspaces that govern one of them.
func (c *checker) modulesAtTo() []*subject {
	return slices.DeleteFunc(slices.Clone(c.subjects), func(s *subject) bool { return s.Governs || s.To == nil })
}

// countMainModules counts the modules at TO, those of a workspace each.
func (c *checker) countMainModules() (n int) {
	for _, s := range c.modulesAtTo() {
		n += len(s.To.Members)
	}
	return n
}
