package vulndb

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/moddiff"
)

// OpenIn returns the entries that cover a module of s which keep accepts, sorted by ID and
// module. It warns where it cannot tell, as for a fork or a directory in place of an affected version.
func (db *DB) OpenIn(ctx context.Context, s Subject, keep func(paths ...string) bool) ([]moddiff.Vuln, []moddiff.Warning, error) {
	inv := newInventory(s)
	paths := []string{stdlib, toolchain}
	for _, m := range s.Own {
		paths = append(paths, m.Path)
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !keep(path) })
	for _, m := range s.List.Modules {
		if keep(m.Path, m.Replace.Path) {
			paths = append(paths, m.Path, m.Replace.Path)
		}
	}
	matches, err := db.lookUp(ctx, paths)
	if err != nil {
		return nil, nil, err
	}
	var vulns []moddiff.Vuln
	unknown := unknowns{}
	for _, m := range matches {
		m.entry = m.on(s.Platforms)
		own, isOwn := s.own(m.path)
		switch required := inv.affected(m.entry, m.path); {
		case len(required) > 0:
			built := inv.built[required[0]]
			v := m.vuln()
			v.FixedIn, v.Packages = m.fixedIn(built), m.packages(built)
			if IsGo(m.path) {
				v.GoSource = s.Go.Source
			}
			vulns = append(vulns, v)
		case isOwn:
			if verdict := m.judgeOwn(own); verdict.affected {
				vulns = append(vulns, m.ownVuln(verdict))
			} else if verdict.doubt != "" {
				unknown.add(m, verdict.doubt)
			}
		case inv.hidesAffectedVersion(m):
			unknown.add(m, "it is replaced by "+describe(inv.built[m.path]))
		}
	}
	return vulns, unknown.warnings(), nil
}

// hidesAffectedVersion reports whether a fork or a directory stands in for a version that m covers.
func (inv inventory) hidesAffectedVersion(m match) bool {
	asked, ok := inv.List.Lookup(m.path)
	return ok && inv.built[m.path].Path != m.path && m.affects(m.path, asked.Version)
}

// unknowns holds the IDs of the entries that a module may have, by its path and then by the reason.
type unknowns map[string]map[string][]string

func (u unknowns) add(m match, reason string) {
	if u[m.path] == nil {
		u[m.path] = map[string][]string{}
	}
	u[m.path][reason] = append(u[m.path][reason], m.ID)
}

func (u unknowns) warnings() (all []moddiff.Warning) {
	for _, path := range slices.Sorted(maps.Keys(u)) {
		for _, reason := range slices.Sorted(maps.Keys(u[path])) {
			all = append(all, moddiff.Warning{
				Code:    moddiff.WarnVulnUnknown,
				Module:  path,
				Message: fmt.Sprintf("cannot tell whether %s has %s: %s", path, strings.Join(u[path][reason], ", "), reason),
			})
		}
	}
	return all
}
