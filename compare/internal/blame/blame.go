// Package blame finds the commits and pull requests that moved each row.
package blame

import (
	"context"
	"slices"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/moddiff"
)

// An End is one end of a range.
type End struct{ Name, Commit string }

// A History is the first-parent history of a range.
type History struct {
	// Warnings say what part of the range is not in the history.
	Warnings []moddiff.Warning

	repo *gitsrc.Repo

	// steps is oldest first. steps[0] is the commit before the first of the
	// range; its ID is "" if there is none.
	steps []gitsrc.Commit
}

// Open lists the commits that to has and from lacks, along first parents.
func Open(ctx context.Context, repo *gitsrc.Repo, from, to End) (*History, error) {
	commits, err := repo.FirstParents(ctx, from.Commit, to.Commit)
	if err != nil {
		return nil, err
	}
	start := to.Commit
	if len(commits) > 0 {
		start = append(slices.Clone(commits[0].Parents), "")[0]
	}
	h := &History{repo: repo, steps: append([]gitsrc.Commit{{ID: start}}, commits...)}
	if start == from.Commit {
		return h, nil
	}

	merged, err := repo.IsAncestor(ctx, from.Commit, to.Commit)
	if err != nil {
		return nil, err
	}
	h.Warnings = []moddiff.Warning{noAncestorWarning(from, to, merged, len(commits))}
	return h, nil
}

// A Lister returns a module's build list at a commit, or nil if it is not there.
// It is called from several goroutines at once.
type Lister func(ctx context.Context, commit string) (*moddiff.BuildList, error)

// A Module is one whose rows are to be attributed.
type Module struct {
	Drift    *moddiff.Drift
	From, To *moddiff.BuildList // what Drift was made from
	ListAt   Lister
	Lines    bool // also attribute the go and toolchain lines
}

// Attribute sets the Commits of a drift's rows and causes. A commit that is
// itself broken is named in the drift's Warnings. One that merely cannot be read
// is an error: to skip it would blame the next.
func (h *History) Attribute(ctx context.Context, m Module) error {
	d := m.Drift
	if len(d.Rows()) == 0 && !m.Lines {
		return nil
	}
	outcomes, err := h.resolve(ctx, m)
	if err != nil {
		return err
	}
	rows := map[string][]*moddiff.Row{}
	for _, row := range d.Rows() {
		rows[row.Path] = append(rows[row.Path], row)
	}
	var last *outcome
	for i, o := range outcomes {
		switch {
		case o == nil:
			continue
		case o.err != nil:
			d.Warnings = append(d.Warnings, skippedWarning(h.steps[i].ID, o.err))
			continue
		case last != nil:
			commit := describe(h.steps[i])
			step := moddiff.Compare(last.list, o.list)
			for _, moved := range step.Rows() {
				credit(rows[moved.Path], moved, commit)
			}
			if m.Lines && step.Go.Changed() {
				d.GoCommits = append(d.GoCommits, commit)
			}
			if m.Lines && step.Toolchain.Changed() {
				d.ToolchainCommits = append(d.ToolchainCommits, commit)
			}
		}
		last = o
	}
	if last != nil {
		if uncommitted := moddiff.Compare(last.list, m.To).Rows(); len(uncommitted) > 0 {
			d.Warnings = append(d.Warnings, uncommittedWarning(uncommitted))
		}
	}
	h.creditCauses(d)
	return nil
}

// credit adds a commit to the rows that stand under the path of one it moved.
// There are several only where several modules are replaced by that path.
func credit(rows []*moddiff.Row, moved *moddiff.Row, commit moddiff.Commit) {
	for _, row := range rows {
		if (len(rows) == 1 || row.Required() == moved.Required()) && !slices.Contains(row.Commits, commit) {
			row.Commits = append(row.Commits, commit)
		}
	}
}

// creditCauses gives a cause the commits of its own row. One that has no row,
// such as a go line, gets those of all the rows that follow from it.
func (h *History) creditCauses(d *moddiff.Drift) {
	order := map[string]int{}
	for i, step := range h.steps {
		order[step.ID] = i
	}
	for _, c := range d.Causes {
		rows := slices.DeleteFunc(slices.Clone(c.Rows), func(row *moddiff.Row) bool {
			return c.Module == "" || !row.Concerns(c.Module)
		})
		if len(rows) == 0 {
			rows = c.Rows
		}
		for _, row := range rows {
			c.Commits = append(c.Commits, row.Commits...)
		}
		slices.SortFunc(c.Commits, func(a, b moddiff.Commit) int { return order[a.ID] - order[b.ID] })
		c.Commits = slices.Compact(c.Commits)
	}
}
