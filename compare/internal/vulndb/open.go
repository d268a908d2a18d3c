package vulndb

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/moddiff/moddiff/internal/doc/span"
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
			v.FixedIn = m.fixedIn(built)
			v.Packages = m.packages(built)
			if IsGo(m.path) {
				v.GoSource = s.Go.Source
			}
			vulns = append(vulns, v)
		case isOwn:
			if verdict := m.judgeOwn(own); verdict.affected {
				vulns = append(vulns, m.ownVuln(verdict))
			} else if !verdict.doubt.IsZero() {
				unknown.add(m, verdict.doubt)
			}
		case inv.hidesAffectedVersion(m):
			unknown.add(m, span.Format("it is replaced by %s", describe(inv.built[m.path])))
		}
	}
	return vulns, unknown.warnings(), nil
}

// hidesAffectedVersion reports whether a fork or a directory stands in for a version that m covers.
func (inv inventory) hidesAffectedVersion(m match) bool {
	asked, ok := inv.List.Lookup(m.path)
	return ok && inv.built[m.path].Path != m.path && m.affects(m.path, asked.Version)
}

// An unknown is a module that may have some entries, and why that is not known.
type unknown struct {
	path   string
	reason span.Text
}

// unknowns holds the IDs of those entries.
type unknowns map[unknown][]span.Text

func (u unknowns) add(m match, reason span.Text) {
	key := unknown{m.path, reason}
	u[key] = append(u[key], span.Name(m.ID))
}

func (u unknowns) warnings() (all []moddiff.Warning) {
	order := func(a, b unknown) int {
		return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.reason.String(), b.reason.String()))
	}
	for _, key := range slices.SortedFunc(maps.Keys(u), order) {
		ids := span.Join(", ", u[key]...)
		all = append(all, moddiff.Warning{
			Code:   moddiff.WarnVulnUnknown,
			Module: key.path,
			What:   span.Format("cannot tell whether %s has %s: %s", span.Path(key.path), ids, key.reason),
		})
	}
	return all
}
