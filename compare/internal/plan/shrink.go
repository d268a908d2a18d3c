package plan

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// shrink drops and lowers bumps for as long as that leaves no further entry open.
func (s *search) shrink(ctx context.Context, bumps Bumps) (Bumps, error) {
	for {
		before := bumps
		for _, m := range before.Sorted() {
			var err error
			bumps, err = s.shrinkOne(ctx, bumps, m.Path)
			if err != nil {
				return nil, err
			}
		}
		if maps.Equal(bumps, before) {
			return bumps, nil
		}
	}
}

// shrinkOne returns the bumps without that of path, or with a lower one, or else as they are.
func (s *search) shrinkOne(ctx context.Context, bumps Bumps, path string) (Bumps, error) {
	now, err := s.loaded(ctx, bumps)
	if err != nil {
		return nil, err
	}
	if now.Versions[path] != bumps[path] { // another requires more, and go get would refuse the two
		_, err := s.loaded(ctx, bumps.without(path))
		if !isRefusal(err) {
			return bumps.without(path), err
		}
		return bumps.and(Bumps{path: now.Versions[path]}), nil
	}
	open := keysOf(now.Entries, s.counts)
	// wouldOpen goes by today's imports, and so spares reading those of most trials.
	wouldOpen := func(e Entry) bool {
		e.Imported = now.Imports(e)
		return s.counts(e) && !open[e.Key()]
	}
	seemsWorse := func(trial Bumps) bool {
		state, err := s.selected(ctx, trial)
		return err == nil && slices.ContainsFunc(state.Entries, wouldOpen)
	}

	lower, err := s.lowerVersions(ctx, bumps, path, wouldOpen)
	if err != nil {
		return nil, err
	}
	trials := []Bumps{bumps.without(path)}
	for _, version := range lower {
		trials = append(trials, bumps.and(Bumps{path: version}))
	}
	// What tidying adds to go.mod has requirements of its own, which may do the bump's job. Bumps
	// stand in for that, except where they move a replace line, and so list nothing.
	added := now.Added.without(path)
	mayMovePin := slices.ContainsFunc(added.Sorted(), func(m module.Version) bool {
		return bumps[m.Path] != "" || now.Versions[m.Path] != m.Version
	})
	for _, trial := range trials {
		if !mayMovePin && seemsWorse(trial) && seemsWorse(added.and(trial)) {
			continue
		}
		state, err := s.loaded(ctx, trial) // which repeats any error of the selection
		if isRefusal(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		isWorse := slices.ContainsFunc(state.Entries, func(e Entry) bool { return s.counts(e) && !open[e.Key()] })
		isSelected := trial[path] == "" || trial[path] == state.Versions[path]
		dropsKept := trial[path] == "" && s.forced[path] != "" && s.demands.Kept[path]
		if !isWorse && isSelected && !dropsKept && s.meetsForced(state) {
			return trial, nil
		}
	}
	return bumps, nil
}

// meetsForced reports whether a state has each forced version or a higher one, unless it has no use for the module.
func (s *search) meetsForced(state *State) bool {
	return !slices.ContainsFunc(s.forced.Sorted(), func(m module.Version) bool {
		return state.Uses(m.Path) && semver.Compare(state.Versions[m.Path], m.Version) < 0
	})
}

// lowerVersions returns the versions of path below its bump at which one of its entries is closed, and none would open.
func (s *search) lowerVersions(ctx context.Context, bumps Bumps, path string, wouldOpen func(Entry) bool) ([]string, error) {
	var entries []Entry
	for _, e := range s.seen {
		if e.Module == path {
			entries = append(entries, e)
		}
	}
	if len(entries) == 0 { // it is forced
		return nil, nil
	}

	// The other bumps may have made its entries moot, and brought in some that a lower version closes.
	without, err := s.selected(ctx, bumps.without(path))
	if isRefusal(err) {
		without, err = s.before, nil
	}
	if err != nil {
		return nil, err
	}
	for _, e := range without.Entries {
		if e.Module == path && e.IsFixable() && wouldOpen(e) {
			entries = append(entries, e)
		}
	}
	needed := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return !wouldOpen(e) })
	all, err := s.candidates(ctx, cmp.Or(without.Versions[path], s.before.Versions[path]), entries)
	if err != nil {
		return nil, err
	}
	var lower []string
	for i, c := range all {
		if semver.Compare(c.version, bumps[path]) >= 0 {
			break
		}
		isLikePrevious := i > 0 && !slices.ContainsFunc(entries, func(e Entry) bool {
			return e.Covers(all[i-1].version) != e.Covers(c.version)
		})
		if !isLikePrevious && !slices.ContainsFunc(needed, func(e Entry) bool { return e.Covers(c.version) }) {
			lower = append(lower, c.version)
		}
	}
	return lower, nil
}
