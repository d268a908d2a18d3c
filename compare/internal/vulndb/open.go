package vulndb

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/moddiff"
)

// OpenIn returns the entries that cover a module of l which keep accepts, sorted by
// ID and module. It warns where a fork or a directory stands in for an affected version.
func (db *DB) OpenIn(ctx context.Context, l *moddiff.BuildList, keep func(paths ...string) bool) ([]moddiff.Vuln, []moddiff.Warning, error) {
	inv := newInventory(l)
	paths := slices.DeleteFunc([]string{stdlib, toolchain}, func(path string) bool { return !keep(path) })
	for _, m := range l.Modules {
		if keep(m.Path, m.Replace.Path) {
			paths = append(paths, m.Path, m.Replace.Path)
		}
	}
	matches, err := db.lookUp(ctx, paths)
	if err != nil {
		return nil, nil, err
	}
	var vulns []moddiff.Vuln
	hidden := map[string][]string{} // IDs, by the path that is replaced
	for _, m := range matches {
		if required := inv.affected(m.entry, m.path); len(required) > 0 {
			v := m.vuln()
			v.FixedIn, v.Packages = m.fixedIn(inv.built[required[0]]), m.packages(inv.built[required[0]])
			vulns = append(vulns, v)
		} else if asked, ok := l.Lookup(m.path); ok && inv.built[m.path].Path != m.path && m.affects(m.path, asked.Version) {
			hidden[m.path] = append(hidden[m.path], m.ID)
		}
	}
	var warnings []moddiff.Warning
	for _, path := range slices.Sorted(maps.Keys(hidden)) {
		warnings = append(warnings, moddiff.Warning{Code: moddiff.WarnVulnUnknown, Module: path, Message: fmt.Sprintf(
			"cannot tell whether %s has %s: it is replaced by %s", path, strings.Join(hidden[path], ", "), describe(inv.built[path]))})
	}
	return vulns, warnings, nil
}
