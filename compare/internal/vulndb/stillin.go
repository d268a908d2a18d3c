package vulndb

import (
	"context"
	"slices"

	"github.com/moddiff/moddiff/moddiff"
)

// SetStillIn gives each fixed entry the modules that it covers in any of the lists.
// Its own module is among them if another list has an affected version of it.
func (db *DB) SetStillIn(ctx context.Context, vulns []moddiff.Vuln, lists []*moddiff.BuildList) error {
	var paths []string
	for _, v := range vulns {
		paths = append(paths, v.Module)
	}
	matches, err := db.lookUp(ctx, paths)
	if err != nil {
		return err
	}
	stillIn := map[string][]string{}
	for _, l := range lists {
		inv := newInventory(l)
		for _, m := range matches {
			stillIn[m.ID] = append(stillIn[m.ID], inv.affectedPaths(m.entry)...)
		}
	}
	for i, v := range vulns {
		if v.Fixed {
			vulns[i].StillIn = slices.Compact(slices.Sorted(slices.Values(stillIn[v.ID])))
		}
	}
	return nil
}
