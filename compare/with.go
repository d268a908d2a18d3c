package compare

import (
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// rangeWith returns the range from a source to the same with the requirements of spec.With.
func (r *Repository) rangeWith(ctx context.Context, spec RangeSpec, opts Options) (Range, error) {
	rng := Range{Dir: ".", Release: spec.Release}
	if spec.To != "" {
		return rng, errors.New("a range with new requirements has no end of its own: it ends at its start, with those")
	}
	queries, err := parseQueries(spec.With)
	if err != nil {
		return rng, err
	}
	rng.From, err = r.Source(ctx, spec.From)
	if err != nil {
		return rng, err
	}
	if err := rng.From.kind.checkEditable(); err != nil {
		return rng, err
	}
	if rng.From.repository() != nil {
		rng.Dir, err = rng.From.releaseDir(ctx, opts)
		if err != nil {
			return rng, err
		}
	}
	rng.Previous = rng.From.kind.release()
	rng.To, err = r.engine.with(ctx, rng.From, queries, opts)
	return rng, err
}

// A bumpTarget is a module or workspace that the options choose, and what is to change in it.
type bumpTarget struct {
	place  modfind.Place
	list   *moddiff.BuildList // before the bumps
	bumps  []module.Version
	goLine string // after go get
}

// with returns s with new requirements in the modules that the options choose. It fails unless each is selected.
func (e *Engine) with(ctx context.Context, s *Source, queries []module.Version, opts Options) (*Source, error) {
	targets, err := e.bumpTargets(ctx, s, opts)
	if err != nil {
		return nil, err
	}
	var asked []string
	for _, q := range queries {
		takers := takersOf(q.Path, targets)
		if len(takers) == 0 {
			return nil, text.Errorf("%s is the module that is compared, and cannot require itself", q.Path).
				Advise("Name one of its dependencies.")
		}
		for _, t := range takers {
			version, err := e.resolveQuery(ctx, s, t, q)
			if err != nil {
				return nil, err
			}
			t.bumps = append(t.bumps, module.Version{Path: q.Path, Version: version})
			asked = union(asked, []string{q.Path + "@" + version})
		}
	}

	s = s.edited(s.tree.Renamed(nameWith(s.Name, asked)))
	for _, t := range targets {
		t.goLine, err = e.goLineAfterGet(ctx, s, t, opts)
		if err != nil {
			return nil, err
		}
	}
	for _, t := range targets {
		s, err = e.applyBumps(ctx, s, t.place, t.bumps)
		if err != nil {
			return nil, err
		}
	}
	for _, t := range targets {
		if err := e.checkSelected(ctx, s, t, opts); err != nil {
			return nil, err
		}
	}
	return e.settleAll(ctx, s, targets, opts)
}

// goLineAfterGet may differ from what the bumps need: go get goes by way of other versions, and never lowers the line.
func (e *Engine) goLineAfterGet(ctx context.Context, s *Source, t *bumpTarget, opts Options) (string, error) {
	if len(t.bumps) == 0 {
		return t.list.RaisedGo, nil
	}
	s, err := e.withBumps(ctx, s, t.place, t.bumps, opts)
	if err != nil {
		return "", err
	}
	list, err := e.wholeList(ctx, s, t.place, opts)
	if err != nil {
		return "", err
	}
	return list.Go, nil
}

func (e *Engine) bumpTargets(ctx context.Context, s *Source, opts Options) ([]*bumpTarget, error) {
	pairs, err := findModules(ctx, nil, s, opts)
	if err != nil {
		return nil, err
	}
	return inOrder(ctx, pairs, func(ctx context.Context, p modfind.Pair) (*bumpTarget, error) {
		list, err := e.wholeList(ctx, s, p.To, opts)
		return &bumpTarget{place: p.To, list: list}, err
	})
}

// takersOf returns the targets that have a module in their build list. One that is new to all goes into all.
func takersOf(modulePath string, targets []*bumpTarget) []*bumpTarget {
	var users, others []*bumpTarget
	for _, t := range targets {
		if _, listed := t.list.Lookup(modulePath); listed {
			users = append(users, t)
		} else if !slices.Contains(t.list.Members, modulePath) {
			others = append(others, t)
		}
	}
	if len(users) > 0 {
		return users
	}
	return others
}

func nameWith(name string, asked []string) string {
	const mostNamed = 2
	if len(asked) > mostNamed {
		return name + " with " + asked[0] + " " + text.More(len(asked)-1)
	}
	return name + " with " + strings.Join(asked, " and ")
}

// checkSelected fails if one of a target's bumps loses to a higher version, and names what asks for that.
func (e *Engine) checkSelected(ctx context.Context, s *Source, t *bumpTarget, opts Options) error {
	list, err := e.wholeList(ctx, s, t.place, opts)
	if err != nil {
		return err
	}
	for _, b := range t.bumps {
		selected, _ := list.Lookup(b.Path)
		if selected.Version == b.Version {
			continue
		}
		explained, err := e.listOf(ctx, s, t.place, Options{AllowIncomplete: opts.AllowIncomplete, Causes: true})
		if err != nil {
			return err
		}
		links := []string{list.Path}
		for _, m := range explained.Chain(b.Path) {
			links = append(links, m.Path+" "+m.Version)
		}
		return text.Errorf("%s %s would not be selected, since %s is required", b.Path, b.Version, selected.Version).
			Detail(strings.Join(links, " → ")).
			Advise("Ask for %s or later, or also lower what requires it.", selected.Version)
	}
	return nil
}

// settleAll settles the targets that the bumps reach. One may require another by its directory, so that takes rounds.
func (e *Engine) settleAll(ctx context.Context, s *Source, targets []*bumpTarget, opts Options) (*Source, error) {
	for {
		before := s
		for _, t := range targets {
			isReached := len(t.bumps) > 0 || slices.ContainsFunc(t.list.Files, s.tree.IsEdited)
			if !isReached {
				continue
			}
			var err error
			s, err = e.settleAbove(ctx, s, t.place, t.goLine, opts)
			if err != nil {
				return nil, err
			}
		}
		if s == before || len(targets) == 1 {
			return s, nil
		}
	}
}
