package compare

import (
	"cmp"
	"context"
	"go/version"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// merge makes several modules one, in their place or beside them, as the options ask.
func (e *Engine) merge(ctx context.Context, r *Result) error {
	isReviewed := r.opts.Inspect || r.opts.Check != nil && r.opts.Check.PullRequest
	if len(r.modules) < 2 || r.opts.Why != "" || !r.opts.Merge && !isReviewed {
		return nil
	}
	all := mergeDrifts(r.Report.Modules)
	if r.opts.Vulns {
		if err := e.mergeVulns(ctx, all, r.modules); err != nil {
			return err
		}
	}
	if r.opts.Merge {
		r.Report.Modules = []*moddiff.Drift{all}
	} else {
		r.Report.Merged = all
	}
	return nil
}

// mergeDrifts returns a drift that has each distinct row once. It leaves the drifts as they are.
func mergeDrifts(drifts []*moddiff.Drift) *moddiff.Drift {
	all := &moddiff.Drift{Path: drifts[0].Path, Dir: drifts[0].Dir}
	rows := map[rowKey]*moddiff.Row{}
	for _, d := range drifts {
		all.Merged = append(all.Merged, moddiff.MergedModule{Path: d.Path, Dir: d.Dir, Go: d.Go, Toolchain: d.Toolchain})
		all.Path = commonDir(all.Path, d.Path)
		all.Dir = commonDir(all.Dir, d.Dir)
		all.Go = higher("go", all.Go, d.Go)
		all.Toolchain = higher("", all.Toolchain, d.Toolchain)
		all.Warnings = append(all.Warnings, d.Warnings...)
		all.Missing = append(all.Missing, d.Missing...)
		all.MissingCode = append(all.MissingCode, d.MissingCode...)
		for _, row := range d.Rows() {
			if kept := rows[keyOf(row)]; kept != nil {
				mergeRow(kept, row, d.Dir)
				continue
			}
			rows[keyOf(row)] = newMergedRow(row, d.Dir)
			addRow(all, rows[keyOf(row)])
		}
	}
	all.Path = path.Join(all.Path, "...")
	for _, list := range [][]*moddiff.Row{all.Added, all.Changed, all.Removed} {
		sortRows(list)
	}
	mergeCauses(all, drifts, rows)
	mergeBuilds(all, drifts, rows)
	return all
}

// sortRows sorts as in one module's lists, and the rows of one path by their versions.
func sortRows(rows []*moddiff.Row) {
	slices.SortFunc(rows, func(a, b *moddiff.Row) int {
		return cmp.Or(
			strings.Compare(a.Path+":", b.Path+":"),
			semver.Compare(a.From.Version, b.From.Version),
			semver.Compare(a.To.Version, b.To.Version),
		)
	})
}

// A rowKey is a row as release notes show it.
type rowKey struct{ path, from, to string }

func keyOf(row *moddiff.Row) rowKey { return rowKey{row.Path, row.From.Version, row.To.Version} }

// newMergedRow returns a copy of a row of the module in dir, without its inspection.
func newMergedRow(row *moddiff.Row, dir string) *moddiff.Row {
	kept := *row
	kept.In = []string{dir}
	kept.Programs.From = joinEach(dir, row.Programs.From)
	kept.Programs.To = joinEach(dir, row.Programs.To)
	kept.Inspection = nil
	return &kept
}

// mergeRow adds to kept the same row of the module in dir. A row that several modules
// have takes the nearest of their relations and uses, and all their commits and programs.
func mergeRow(kept, row *moddiff.Row, dir string) {
	kept.In = sortedUnion(kept.In, []string{dir})
	kept.Relation = min(kept.Relation, row.Relation) // their names sort from direct to transitive
	kept.Uncertain = kept.Uncertain && row.Uncertain
	kept.MovedFrom = cmp.Or(kept.MovedFrom, row.MovedFrom)
	kept.MovedTo = cmp.Or(kept.MovedTo, row.MovedTo)
	kept.From.Use = nearerUse(kept.From.Use, row.From.Use)
	kept.To.Use = nearerUse(kept.To.Use, row.To.Use)
	kept.Commits = union(kept.Commits, row.Commits)
	kept.Programs.From = sortedUnion(kept.Programs.From, joinEach(dir, row.Programs.From))
	kept.Programs.To = sortedUnion(kept.Programs.To, joinEach(dir, row.Programs.To))
}

func joinEach(dir string, names []string) []string {
	joined := slices.Clone(names)
	for i, name := range names {
		joined[i] = path.Join(dir, name)
	}
	return joined
}

func addRow(d *moddiff.Drift, row *moddiff.Row) {
	switch report.ListOf(row) {
	case report.Added:
		d.Added = append(d.Added, row)
	case report.Changed:
		d.Changed = append(d.Changed, row)
	case report.Removed:
		d.Removed = append(d.Removed, row)
	}
}

func nearerUse(a, b moddiff.Use) moddiff.Use {
	if b.Compare(a) < 0 {
		return b
	}
	return a
}

// mergeCauses puts each merged row under its cause in the first module that has it. That a
// directory's go.mod changed comes last, as it is often another of the modules, which has the edit itself.
func mergeCauses(all *moddiff.Drift, drifts []*moddiff.Drift, rows map[rowKey]*moddiff.Row) {
	type edit struct {
		kind   moddiff.CauseKind
		module string
		change moddiff.Change
	}
	byEdit := map[edit]*moddiff.Cause{}
	placed := map[*moddiff.Row]bool{}
	var edits, directories []*moddiff.Cause
	for _, d := range drifts {
		for _, c := range d.Causes {
			if c.Kind == moddiff.CauseDirectory {
				directories = append(directories, c)
			} else {
				edits = append(edits, c)
			}
		}
	}
	for _, c := range slices.Concat(edits, directories) {
		key := edit{c.Kind, c.Module, c.Change}
		kept := byEdit[key]
		if kept == nil {
			kept = &moddiff.Cause{Kind: c.Kind, Module: c.Module, Change: c.Change, ForcedBy: c.ForcedBy}
			byEdit[key] = kept
			all.Causes = append(all.Causes, kept)
		}
		kept.Commits = union(kept.Commits, c.Commits)
		for _, row := range c.Rows {
			if merged := rows[keyOf(row)]; merged != nil && !placed[merged] {
				placed[merged] = true
				kept.Rows = append(kept.Rows, merged)
			}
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
			all.Members = append(all.Members, l.Members...)
			all.Modules = append(all.Modules, l.Modules...)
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
