package compare

import (
	"context"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/moddiff"
)

// mergeVulns lists each entry once. One that a module fixes may still be in another's build list.
func (e *Engine) mergeVulns(ctx context.Context, all *moddiff.Drift, modules []comparedModule) error {
	db, err := e.vulnDB()
	if err != nil {
		return err
	}
	var subjects []vulndb.Subject
	all.Vulns = []moddiff.Vuln{}
	for _, m := range modules {
		builtWith := m.drift.BuiltWith
		subjects = append(subjects, vulndb.Subject{List: m.to.list, Go: builtWith.To, Platforms: m.to.build.Platforms})
		all.BuiltWith.From = olderGo(all.BuiltWith.From, builtWith.From)
		all.BuiltWith.To = olderGo(all.BuiltWith.To, builtWith.To)
		for _, v := range m.drift.Vulns {
			i := slices.IndexFunc(all.Vulns, sameVuln(v))
			if i < 0 {
				all.Vulns = append(all.Vulns, v)
				continue
			}
			if kept := &all.Vulns[i]; importRank(v) < importRank(*kept) {
				kept.Imported = v.Imported
				kept.Tags = v.Tags
			}
		}
	}
	slices.SortStableFunc(all.Vulns, byIDAndModule)
	return db.MarkStillIn(ctx, all.Vulns, subjects)
}

// importRank orders what modules say of one entry: a yes in any wins, and then not knowing.
func importRank(v moddiff.Vuln) int {
	const (
		imported = iota
		importedWithTags
		unknown
		notImported
	)
	switch {
	case v.Imported == nil:
		return unknown
	case !*v.Imported:
		return notImported
	case len(v.Tags) > 0:
		return importedWithTags
	}
	return imported
}
