// Package blame finds the commits and pull requests that moved each row.
package blame

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// warnHistory is the code of warnings about what cannot be attributed.
const warnHistory moddiff.WarningCode = "history"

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
	relation := "is not an ancestor of"
	if merged {
		relation = "is not an ancestor along first parents, only through a merge, of"
	}
	attributed := fmt.Sprintf("the %s that only %s has", text.Count(len(commits), "commit"), to.Name)
	if start != "" {
		attributed += ", after " + text.Hash(start)
	}
	h.Warnings = []moddiff.Warning{{Code: warnHistory, Message: fmt.Sprintf(
		"%s %s %s: rows are attributed to %s; what moved on the way to %s cannot be attributed", from.Name, relation, to.Name, attributed, from.Name)}}
	return h, nil
}

// A Lister returns a module's build list at a commit, or nil if it is not there.
// It is called from several goroutines at once.
type Lister func(ctx context.Context, commit string) (*moddiff.BuildList, error)

// An outcome is the build list at one step, or why there is none.
type outcome struct {
	list *moddiff.BuildList
	err  error
}

// Attribute sets the Commits of d's rows and causes. ends are the lists that d
// was made from. A commit that cannot be resolved is named in d.Warnings.
func (h *History) Attribute(ctx context.Context, d *moddiff.Drift, ends []*moddiff.BuildList, listAt Lister) error {
	if len(h.steps) == 1 || len(d.Rows()) == 0 {
		return nil
	}
	outcomes, err := h.resolve(ctx, ends, listAt)
	if err != nil {
		return err
	}
	rows := map[string][]*moddiff.Row{}
	for _, row := range d.Rows() {
		rows[row.Path] = append(rows[row.Path], row)
	}
	var last *outcome
	for i, o := range outcomes {
		if o == nil {
			continue
		}
		if o.err != nil {
			cause, _, _ := strings.Cut(o.err.Error(), "\n")
			d.Warnings = append(d.Warnings, moddiff.Warning{Code: warnHistory, Message: fmt.Sprintf(
				"commit %s is passed over, and what it moved counts for the next that can be resolved: %s", text.Hash(h.steps[i].ID), cause)})
			continue
		}
		if last != nil {
			commit := describe(h.steps[i])
			for _, moved := range moddiff.Compare(last.list, o.list).Rows() {
				credit(rows[moved.Path], moved, commit)
			}
		}
		last = o
	}
	h.creditCauses(d)
	return nil
}

// resolve returns an outcome for the first step and for each that changes a
// file which a build list depends on, and nil for the others. A commit can name
// more such files, so it goes on until no new one turns up.
func (h *History) resolve(ctx context.Context, ends []*moddiff.BuildList, listAt Lister) ([]*outcome, error) {
	outcomes := make([]*outcome, len(h.steps))
	watched := map[string]bool{}
	var fresh []string
	watch := func(files ...string) {
		for _, name := range files {
			if !watched[name] && fs.ValidPath(name) {
				watched[name] = true
				fresh = append(fresh, name)
			}
		}
	}
	var sumFiles []string
	for _, l := range ends {
		if l != nil {
			watch(l.Files...)
			sumFiles = append(sumFiles, path.Join(l.Dir, "go.sum"))
		}
	}

	for len(fresh) > 0 {
		due, err := h.changing(ctx, fresh)
		if err != nil {
			return nil, err
		}
		due = slices.DeleteFunc(append([]int{0}, due...), func(i int) bool { return outcomes[i] != nil })
		h.repo.Prefetch(ctx, h.ids(due), sumFiles)
		fresh = nil

		var g errgroup.Group
		g.SetLimit(max(4, runtime.GOMAXPROCS(0)))
		for _, i := range due {
			g.Go(func() error {
				outcomes[i] = outcomeAt(ctx, h.steps[i].ID, listAt)
				return ctx.Err()
			})
		}
		if err := g.Wait(); err != nil {
			return nil, err
		}
		for _, i := range due {
			if o := outcomes[i]; o.err != nil {
				watch(sumFiles...) // the commit that mends it may change nothing else
			} else if o.list != nil {
				watch(o.list.Files...)
			}
		}
	}
	return outcomes, nil
}

func outcomeAt(ctx context.Context, commit string, listAt Lister) *outcome {
	if commit == "" {
		return &outcome{}
	}
	l, err := listAt(ctx, commit)
	if l == nil {
		return &outcome{err: err}
	}
	if len(l.Missing) > 0 { // an incomplete list would blame this commit for what it lacks
		return &outcome{err: errors.New(l.Missing[0].Error())}
	}
	// A long history keeps hundreds of lists, so keep no more of each than is compared.
	return &outcome{list: &moddiff.BuildList{Modules: l.Modules, Files: l.Files}}
}

func (h *History) ids(steps []int) []string {
	var ids []string
	for _, i := range steps {
		if id := h.steps[i].ID; id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// changing returns the steps in which one of the files differs from the step before.
func (h *History) changing(ctx context.Context, files []string) ([]int, error) {
	var commits []string
	for _, step := range h.steps {
		if step.ID != "" {
			commits = append(commits, step.ID)
		}
	}
	h.repo.Prefetch(ctx, commits, files)

	var steps []int
	before := make([]string, len(files))
	for i, step := range h.steps {
		if step.ID == "" {
			continue
		}
		changed := false
		for j, name := range files {
			id, err := h.repo.FileID(ctx, step.ID, name)
			if err != nil {
				return nil, fmt.Errorf("commit %s: %w", text.Hash(step.ID), err)
			}
			changed, before[j] = changed || id != before[j], id
		}
		if changed && i > 0 {
			steps = append(steps, i)
		}
	}
	return steps, nil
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
		rows := slices.DeleteFunc(slices.Clone(c.Rows), func(row *moddiff.Row) bool { return c.Module == "" || !row.Concerns(c.Module) })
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
