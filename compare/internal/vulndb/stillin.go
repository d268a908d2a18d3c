package vulndb

import (
	"context"

	"github.com/moddiff/moddiff/internal/sets"
	"github.com/moddiff/moddiff/moddiff"
)

// MarkStillIn gives each fixed entry the modules that it covers in any of the subjects.
// Its own module is among them if another subject has an affected version of it.
func (db *DB) MarkStillIn(ctx context.Context, vulns []moddiff.Vuln, subjects []Subject) error {
	var paths []string
	for _, v := range vulns {
		paths = append(paths, v.Module)
	}
	matches, err := db.lookUp(ctx, paths)
	if err != nil {
		return err
	}
	stillIn := map[string][]string{}
	for _, s := range subjects {
		inv := newInventory(s)
		for _, m := range matches {
			stillIn[m.ID] = append(stillIn[m.ID], inv.affectedPaths(m.entry)...)
		}
	}
	for i, v := range vulns {
		if v.Fixed {
			vulns[i].StillIn = sets.Sorted(stillIn[v.ID])
		}
	}
	return nil
}
