package compare

import (
	"cmp"
	"context"
	"errors"
	"go/version"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// merge makes the report's modules one, which has each distinct row once.
func (e *Engine) merge(ctx context.Context, r *Result) error {
	if r.opts.Inspect {
		return errors.New("modules that are inspected cannot be merged, since each may build other packages of a dependency\nAsk for one of the two.")
	}
	first := r.modules[0].drift
	all := &moddiff.Drift{Path: first.Path, Dir: first.Dir}
	rows := map[rowKey]*moddiff.Row{}
	for _, m := range r.modules {
		d := m.drift
		all.Path, all.Dir = commonDir(all.Path, d.Path), commonDir(all.Dir, d.Dir)
		all.Go, all.Toolchain = higher("go", all.Go, d.Go), higher("", all.Toolchain, d.Toolchain)
		all.Warnings, all.Missing, all.MissingCode = append(all.Warnings, d.Warnings...), append(all.Missing, d.Missing...), append(all.MissingCode, d.MissingCode...)
		for _, row := range d.Rows() {
			mergeRow(all, rows, row, d.Dir)
		}
	}
	all.Path = path.Join(all.Path, "...")
	for _, list := range [][]*moddiff.Row{all.Added, all.Changed, all.Removed} {
		sortRows(list)
	}
	mergeCauses(all, r.Report.Modules, rows)
	if r.opts.Vulns {
		if err := e.mergeVulns(ctx, all, r.modules); err != nil {
			return err
		}
	}
	r.Report.Modules = []*moddiff.Drift{all}
	return nil
}

// sortRows sorts as in one module's lists, and the rows of one path by their versions.
func sortRows(rows []*moddiff.Row) {
	slices.SortFunc(rows, func(a, b *moddiff.Row) int {
		return cmp.Or(strings.Compare(a.Path+":", b.Path+":"), semver.Compare(a.From.Version, b.From.Version), semver.Compare(a.To.Version, b.To.Version))
	})
}

// A rowKey is a row as release notes show it.
type rowKey struct{ path, from, to string }

func keyOf(row *moddiff.Row) rowKey { return rowKey{row.Path, row.From.Version, row.To.Version} }

// mergeRow adds a row of the module in dir. A row that several modules have
// takes the nearest of their relations and uses, and all their commits and programs.
func mergeRow(all *moddiff.Drift, rows map[rowKey]*moddiff.Row, row *moddiff.Row, dir string) {
	for _, programs := range []*[]string{&row.Programs.From, &row.Programs.To} {
		*programs = slices.Clone(*programs)
		for i, program := range *programs {
			(*programs)[i] = path.Join(dir, program)
		}
	}
	kept := rows[keyOf(row)]
	if kept == nil {
		rows[keyOf(row)] = row
		list := map[report.List]*[]*moddiff.Row{report.Added: &all.Added, report.Changed: &all.Changed, report.Removed: &all.Removed}[report.ListOf(row)]
		*list = append(*list, row)
		return
	}
	kept.Relation = min(kept.Relation, row.Relation) // their names sort from direct to transitive
	kept.Uncertain = kept.Uncertain && row.Uncertain
	kept.MovedFrom, kept.MovedTo = cmp.Or(kept.MovedFrom, row.MovedFrom), cmp.Or(kept.MovedTo, row.MovedTo)
	kept.From.Use = slices.MinFunc([]moddiff.Use{kept.From.Use, row.From.Use}, moddiff.Use.Compare)
	kept.To.Use = slices.MinFunc([]moddiff.Use{kept.To.Use, row.To.Use}, moddiff.Use.Compare)
	kept.Commits = union(kept.Commits, row.Commits)
	kept.Programs.From, kept.Programs.To = sortedUnion(kept.Programs.From, row.Programs.From), sortedUnion(kept.Programs.To, row.Programs.To)
}

// mergeCauses puts each merged row under its cause in the first module that has it.
func mergeCauses(all *moddiff.Drift, drifts []*moddiff.Drift, rows map[rowKey]*moddiff.Row) {
	byEdit := map[string]*moddiff.Cause{}
	for _, d := range drifts {
		for _, c := range d.Causes {
			kept := byEdit[c.String()]
			if kept == nil {
				kept = &moddiff.Cause{Kind: c.Kind, Module: c.Module, Change: c.Change, ForcedBy: c.ForcedBy}
				byEdit[c.String()], all.Causes = kept, append(all.Causes, kept)
			}
			kept.Commits = union(kept.Commits, c.Commits)
			kept.Rows = append(kept.Rows, slices.DeleteFunc(slices.Clone(c.Rows), func(row *moddiff.Row) bool { return rows[keyOf(row)] != row })...)
		}
	}
	for _, c := range all.Causes {
		sortRows(c.Rows)
	}
	all.Filter(func(*moddiff.Row) bool { return true }) // drops the empty causes, and sorts
}

// mergedList returns the entries of several lists, or nil if all are nil.
func mergedList(lists []*moddiff.BuildList) (all *moddiff.BuildList) {
	for _, l := range lists {
		if l != nil {
			all = cmp.Or(all, &moddiff.BuildList{Scope: l.Scope})
			all.Members, all.Modules = append(all.Members, l.Members...), append(all.Modules, l.Modules...)
			all.Files = union(all.Files, l.Files)
		}
	}
	if all != nil {
		slices.SortStableFunc(all.Modules, func(a, b moddiff.Module) int { return strings.Compare(a.Path, b.Path) })
	}
	return all
}

// higher returns, for each side, the Go that builds both modules. The prefix makes a line a version.
func higher(prefix string, a, b moddiff.Change) moddiff.Change {
	pick := func(a, b string) string {
		return slices.MaxFunc([]string{a, b}, func(a, b string) int { return version.Compare(prefix+a, prefix+b) })
	}
	return moddiff.Change{From: pick(a.From, b.From), To: pick(a.To, b.To)}
}

// commonDir returns the longest path that both are at or below, or ".".
func commonDir(a, b string) string {
	for a != "." && a != "/" && b != a && !strings.HasPrefix(b, a+"/") {
		a = path.Dir(a)
	}
	return a
}

func union[T comparable](a, b []T) []T {
	return append(slices.Clip(a), slices.DeleteFunc(slices.Clone(b), func(x T) bool { return slices.Contains(a, x) })...)
}

func sortedUnion(a, b []string) []string { return slices.Sorted(slices.Values(union(a, b))) }
