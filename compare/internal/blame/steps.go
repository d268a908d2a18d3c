package blame

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// An outcome is the build list at one step, or why the step is skipped.
type outcome struct {
	list *moddiff.BuildList
	err  error
}

// resolve returns an outcome for the first step and for each that changes a
// file which a build list depends on, and nil for the others. A commit can name
// more such files, so it goes on until no new one turns up.
func (h *History) resolve(ctx context.Context, m Module) ([]*outcome, error) {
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
	for _, l := range []*moddiff.BuildList{m.From, m.To} {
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

		g, ctx := errgroup.WithContext(ctx)
		g.SetLimit(max(4, runtime.GOMAXPROCS(0)))
		for _, i := range due {
			g.Go(func() (err error) {
				outcomes[i], err = m.outcomeAt(ctx, h.steps[i].ID)
				return err
			})
		}
		if err := g.Wait(); err != nil {
			return nil, err
		}
		for _, i := range due {
			if o := outcomes[i]; o.err != nil {
				watch(sumFiles...) // the commit that fixes it may change nothing else
			} else if o.list != nil {
				watch(o.list.Files...)
			}
		}
	}
	return outcomes, nil
}

func (m Module) outcomeAt(ctx context.Context, commit string) (*outcome, error) {
	if commit == "" {
		return &outcome{}, nil
	}
	l, err := m.ListAt(ctx, commit)
	if err != nil && !isBroken(err) {
		return nil, err
	}
	if l == nil {
		return &outcome{err: err}, nil
	}
	for _, missing := range l.Missing {
		// What an end lacks too is already marked. Anything more would count against this commit.
		isSame := func(other *moddiff.MissingError) bool { return other.Module == missing.Module }
		if !slices.ContainsFunc(m.Drift.Missing, isSame) {
			return &outcome{err: missing}, nil
		}
	}
	// A long history keeps hundreds of lists, so keep no more of each than is compared.
	return &outcome{list: &moddiff.BuildList{Modules: l.Modules, Files: l.Files, Go: l.Go, Toolchain: l.Toolchain}}, nil
}

// isBroken reports whether an error lies in a commit's files or in what they ask for.
func isBroken(err error) bool {
	if missing, ok := errors.AsType[*moddiff.MissingError](err); ok {
		return missing.Outside || errors.Is(err, fs.ErrNotExist)
	}
	return errors.As(err, new(*moddiff.FileError)) || errors.As(err, new(*moddiff.InvalidError))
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
				return nil, text.Errorf("commit %s: %w", text.Hash(step.ID), err)
			}
			changed = changed || id != before[j]
			before[j] = id
		}
		if changed && i > 0 {
			steps = append(steps, i)
		}
	}
	return steps, nil
}
