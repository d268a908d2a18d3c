package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/moddiff"
)

const ruleSkew = "skew"

// A requireLine is a requirement at TO, and the module or workspace that has it.
type requireLine struct {
	moddiff.Requirement
	in *subject
}

// findSkews gives each dependency that is required at several versions to one subject
// that has the rule on: the one with the lowest version. A requirement that a directory
// replaces does not count, since its version is not what is built.
func findSkews(subjects []*subject, on func(*subject) bool) {
	lines := map[string][]requireLine{}
	for _, s := range subjects {
		if s.To == nil {
			continue
		}
		for _, r := range s.To.Requires {
			m := s.selected(r.Path)
			if m.Path != "" && (m.Replace.Path == "" || m.Replace.Version != "") && s.keep(r.Path) {
				lines[r.Path] = append(lines[r.Path], requireLine{r, s})
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(lines)) {
		all := lines[path]
		slices.SortStableFunc(all, func(a, b requireLine) int { return semver.Compare(a.Version, b.Version) })
		lowest, highest := slices.IndexFunc(all, func(l requireLine) bool { return on(l.in) }), all[len(all)-1].Version
		if lowest < 0 || all[0].Version == highest {
			continue
		}
		var clauses []string
		for rest := all; len(rest) > 0; {
			var files []string
			version := rest[0].Version
			for ; len(rest) > 0 && rest[0].Version == version; rest = rest[1:] {
				files = append(files, rest[0].Pos.File)
			}
			clauses = append(clauses, version+" in "+nameSome(files))
		}
		at := all[lowest]
		at.in.skews = append(at.in.skews, hit{
			module: path, version: at.Version, required: path, pos: at.Pos,
			message: fmt.Sprintf("%s is required at %s. Run go get %s@%s in each module that has a lower version.", path, strings.Join(clauses, "; "), path, highest),
		})
	}
}

func skews(s *subject) []hit { return s.skews }

// mainModules counts the modules at TO, those of a workspace each.
func mainModules(subjects []*subject) (n int) {
	for _, s := range subjects {
		if s.To != nil {
			n += len(s.To.Members)
		}
	}
	return n
}
