package vulndb

import (
	"cmp"
	"context"
	"go/version"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/moddiff/moddiff/moddiff"
)

const parallelReads = 32

// sides holds the versions that a drift's rows have for one path. There are
// several only if several modules are replaced by that path.
type sides struct{ from, to []string }

// Compare returns the entries that cover a row's module on one side only,
// sorted by ID and module. The standard library and the toolchain count as
// modules. It reads the index even if there are no rows, so that a wrong
// location never passes for a clean result.
func (db *DB) Compare(ctx context.Context, d *moddiff.Drift) ([]moddiff.Vuln, error) {
	vulns, err := db.compare(ctx, moved(d))
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, db.unreadable(err)
	}
	return vulns, nil
}

func (db *DB) compare(ctx context.Context, modules map[string]sides) ([]moddiff.Vuln, error) {
	index, err := db.index.get(func() (index, error) { return db.readIndex(ctx) })
	if err != nil {
		return nil, err
	}
	type candidate struct{ id, path string }
	var candidates []candidate
	for path := range modules {
		// The index's "fixed" would save reads, but cannot say that a later version is affected again.
		for _, id := range index.ids[path] {
			candidates = append(candidates, candidate{id, path})
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.path, b.path)) })
	candidates = slices.Compact(candidates)

	// A failure starts no more reads, but cancels none: another call may share them.
	entries := make([]*entry, len(candidates))
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, c := range candidates {
		group.Go(func() (err error) {
			if failed.Err() != nil {
				return context.Cause(failed)
			}
			entries[i], err = db.entry(ctx, c.id, index.suffix)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	vulns := []moddiff.Vuln{}
	for i, c := range candidates {
		e := entries[i]
		affected := func(version string) bool { return e.affects(c.path, version) }
		before, after := slices.ContainsFunc(modules[c.path].from, affected), slices.ContainsFunc(modules[c.path].to, affected)
		if before != after {
			vulns = append(vulns, moddiff.Vuln{ID: e.ID, Fixed: before, Module: c.path, Aliases: slices.Clone(e.Aliases), Summary: e.Summary})
		}
	}
	return vulns, nil
}

// moved returns the versions of each module that has a row, under the database's names.
func moved(d *moddiff.Drift) map[string]sides {
	modules := map[string]sides{}
	add := func(path, from, to string) {
		s := modules[path]
		if from != "" {
			s.from = append(s.from, from)
		}
		if to != "" {
			s.to = append(s.to, to)
		}
		modules[path] = s
	}
	for _, row := range d.Rows() {
		add(row.Path, row.From.Version, row.To.Version)
	}

	// Only a module that is on both sides gets this warning. There, a missing go
	// line means 1.16, as it does to the go command, and not the absence of Go.
	var assumed string
	if slices.ContainsFunc(d.Warnings, func(w moddiff.Warning) bool { return w.Code == moddiff.WarnGo }) {
		assumed = "1.16"
	}
	from, to := goRelease(cmp.Or(d.Go.From, assumed), d.Toolchain.From), goRelease(cmp.Or(d.Go.To, assumed), d.Toolchain.To)
	if from != to {
		add("stdlib", from, to)
		add("toolchain", from, to)
	}
	return modules
}

// goRelease returns the oldest Go that a go.mod asks for, as the database
// spells versions, or "". As for the go command, a toolchain line counts only
// if it is above the go line, and "go 1.23" asks for 1.23.0.
func goRelease(goLine, toolchain string) string {
	name := "go" + goLine
	if version.Compare(toolchain, name) > 0 { // "default", being no version, is below all
		name, _, _ = strings.Cut(toolchain, "-")
	}
	if !version.IsValid(name) {
		return ""
	}
	numbers, pre := name[len("go"):], ""
	if i := strings.IndexFunc(numbers, func(r rune) bool { return r >= 'a' }); i >= 0 {
		kind := strings.TrimRight(numbers[i:], "0123456789")
		numbers, pre = numbers[:i], "-"+kind+"."+cmp.Or(numbers[i+len(kind):], "0")
	}
	return "v" + numbers + strings.Repeat(".0", 2-strings.Count(numbers, ".")) + pre
}
