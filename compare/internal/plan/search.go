package plan

import (
	"context"
	"errors"
	"maps"
	"slices"

	"golang.org/x/mod/semver"
	"golang.org/x/sync/errgroup"

	"github.com/moddiff/moddiff/internal/goversion"
)

// A search finds one step. Reading imports takes zips, so it chooses versions by their
// go.mod files, and loads only the sets of bumps that it means to keep.
type search struct {
	project       Project
	before        *State
	keepsLanguage bool
	demands       Demands

	goals       map[Key]bool
	goalsAreSet bool // the caller named them, so they count whether or not they are imported
	wasImported map[Key]bool
	forced      Bumps

	seen        map[Key]Entry // each entry that a bump was chosen for
	unavailable map[Key]error
	refused     map[Key]bool
}

func newSearch(project Project, before *State, only func(Entry) bool, keepsLanguage bool) *search {
	s := &search{
		project:       project,
		before:        before,
		keepsLanguage: keepsLanguage,
		goals:         map[Key]bool{},
		goalsAreSet:   only != nil,
		wasImported:   map[Key]bool{},
		seen:          map[Key]Entry{},
		unavailable:   map[Key]error{},
		refused:       map[Key]bool{},
	}
	for _, e := range before.Entries {
		s.wasImported[e.Key()] = e.Imported
		isWanted := e.Imported
		if only != nil {
			isWanted = only(e)
		}
		if isWanted && e.IsFixable() && !e.IsFiltered {
			s.goals[e.Key()] = true
			s.seen[e.Key()] = e
		}
	}
	return s
}

// errNeedsNewerGo refuses bumps that raise the language version in a step that keeps it.
var errNeedsNewerGo = errors.New("it needs a newer Go")

// A blockedError refuses bumps that bring in entries whose fix needs a newer Go.
type blockedError struct{ by []Key }

func (*blockedError) Error() string { return "what it brings in needs a newer Go" }
func (*blockedError) Unwrap() error { return errNeedsNewerGo }

func isUnavailable(err error) bool {
	_, ok := errors.AsType[*UnavailableError](err)
	return ok
}

// isRefusal reports whether err rules out some bumps, and lets the search go on.
func isRefusal(err error) bool { return errors.Is(err, errNeedsNewerGo) || isUnavailable(err) }

// counts reports whether an entry that a state has is a goal that is not met, or was brought in.
func (s *search) counts(e Entry) bool {
	if s.goals[e.Key()] {
		return e.Imported || s.goalsAreSet
	}
	return e.Imported && !s.wasImported[e.Key()]
}

// needsGo returns the Go that a state takes, if that has a newer language version than the step began with.
func (s *search) needsGo(after *State) string {
	switch {
	case goversion.RaisesLanguage(s.before.Go, after.Go):
		return after.Go
	case goversion.RaisesLanguage(s.before.WorkGo, after.WorkGo):
		return after.WorkGo
	}
	return s.demands.heldGo(s.before, after)
}

func (s *search) selected(ctx context.Context, bumps Bumps) (*State, error) {
	state, err := s.project.Select(ctx, bumps)
	if err == nil && s.keepsLanguage && s.needsGo(state) != "" {
		return nil, errNeedsNewerGo
	}
	return state, err
}

func (s *search) loaded(ctx context.Context, bumps Bumps) (*State, error) {
	if _, err := s.selected(ctx, bumps); err != nil {
		return nil, err
	}
	state, err := s.project.Load(ctx, bumps)
	if err == nil && s.keepsLanguage && s.needsGo(state) != "" {
		return nil, errNeedsNewerGo
	}
	return state, err
}

func (s *search) step(ctx context.Context, forced Bumps) (Step, error) {
	bumps, err := s.enough(ctx, forced)
	if err != nil {
		return Step{}, err
	}
	bumps, err = s.shrink(ctx, bumps)
	if err != nil || len(bumps) == 0 {
		return Step{}, err
	}
	after, err := s.loaded(ctx, bumps)
	if err != nil {
		return Step{}, err
	}
	return s.describe(bumps, after), nil
}

// enough returns bumps that meet all goals that can be met. Some may be needless, or too high.
func (s *search) enough(ctx context.Context, forced Bumps) (Bumps, error) {
	goals := byModule(s.before.Entries, func(e Entry) bool { return s.goals[e.Key()] })
	forced, err := s.usable(ctx, forced)
	if err != nil {
		return nil, err
	}
	if len(forced) > 0 {
		bumps, err := s.settle(ctx, forced)
		if err == nil {
			s.forced = forced
			return s.oneByOne(ctx, bumps, goals)
		}
		if !isRefusal(err) {
			return nil, err
		}
	}
	bumps, err := s.allAtOnce(ctx, goals)
	if isRefusal(err) {
		return s.oneByOne(ctx, Bumps{}, goals)
	}
	return bumps, err
}

// usable returns those of the bumps that are still to be made, with the next release in place of a refused one.
func (s *search) usable(ctx context.Context, bumps Bumps) (Bumps, error) {
	usable := Bumps{}
	for _, m := range bumps.Sorted() {
		releases, err := s.project.Releases(ctx, m.Path)
		if isUnavailable(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		version := releases.FirstFrom(m.Version)
		if semver.Compare(version, s.before.Versions[m.Path]) > 0 {
			usable[m.Path] = version
		}
	}
	return usable, nil
}

func (s *search) describe(bumps Bumps, after *State) Step {
	step := Step{Bumps: bumps, After: after, NeedsGo: s.needsGo(after)}
	for _, m := range s.forced.Sorted() {
		if bumps[m.Path] != "" {
			step.Forced = append(step.Forced, m.Path)
		}
	}
	isFound := func(e Entry) bool { return e.Imported || s.counts(e) }
	remains := keysOf(after.Entries, isFound)
	stillCovers := keysOf(after.Entries, func(Entry) bool { return true })
	for _, e := range s.before.Entries {
		switch {
		case !isFound(e), remains[e.Key()]:
		case !stillCovers[e.Key()]:
			step.Fixes = append(step.Fixes, e)
		case !e.IsAssumed:
			step.Avoids = append(step.Avoids, e)
		}
	}
	for _, e := range after.Entries {
		if s.counts(e) && !s.goals[e.Key()] {
			step.Introduces = append(step.Introduces, e)
		}
	}
	return step
}

// allAtOnce takes the best version of every module. Mostly that works, and needs one look at the imports.
func (s *search) allAtOnce(ctx context.Context, goals [][]Entry) (Bumps, error) {
	choices := make([]choice, len(goals))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(parallelLookups)
	for i, entries := range goals {
		group.Go(func() (err error) {
			choices[i], err = s.choose(groupCtx, entries, s.selectable(groupCtx, nil, entries[0].Module))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	bumps := Bumps{}
	for i, c := range choices {
		s.noteUnmet(goals[i], c)
		if c.version != "" {
			bumps[goals[i][0].Module] = c.version
		}
	}
	return s.settle(ctx, bumps)
}

// oneByOne settles each module's bump before it takes the next, and so finds the one that is refused.
// That one is tried again after the others, which may close what blocked it. It ends, since versions only rise.
func (s *search) oneByOne(ctx context.Context, bumps Bumps, goals [][]Entry) (Bumps, error) {
	for {
		more, err := s.eachOnce(ctx, bumps, goals)
		if err != nil || maps.Equal(more, bumps) {
			return more, err
		}
		bumps = more
	}
}

// eachOnce is one round of [search.oneByOne].
func (s *search) eachOnce(ctx context.Context, bumps Bumps, goals [][]Entry) (Bumps, error) {
	for _, entries := range goals {
		path := entries[0].Module
		state, err := s.loaded(ctx, bumps)
		if err != nil {
			return nil, err
		}
		left := byModule(state.Entries, func(e Entry) bool { return e.Module == path && s.counts(e) && e.IsFixable() })
		if len(left) == 0 {
			continue
		}
		var blockers []Key
		c, err := s.choose(ctx, left[0], func(version string) error {
			trial := bumps.and(Bumps{path: version})
			state, err := s.selected(ctx, trial)
			if err != nil {
				return err
			}
			// A version that has the same entry would be blocked too, after many downloads.
			if slices.ContainsFunc(state.Entries, func(e Entry) bool { return slices.Contains(blockers, e.Key()) }) {
				return errNeedsNewerGo
			}
			trial, err = s.settle(ctx, trial)
			if blocked, ok := errors.AsType[*blockedError](err); ok {
				blockers = append(blockers, blocked.by...)
			}
			if err == nil {
				bumps = trial
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		s.noteUnmet(left[0], c)
	}
	return bumps, nil
}

// settle adds bumps until these leave nothing behind that they brought in, and that a version closes.
// It ends, since each round raises a version.
func (s *search) settle(ctx context.Context, bumps Bumps) (Bumps, error) {
	chased := map[string][]Key{} // by module
	for {
		state, err := s.loaded(ctx, bumps)
		if err != nil {
			return nil, err
		}
		isDue := func(e Entry) bool {
			// One bump may drag a module past the version of another, to where its goal is open again.
			isReopened := bumps[e.Module] != "" && !e.Covers(bumps[e.Module])
			return s.counts(e) && e.IsFixable() && (!s.goals[e.Key()] || isReopened)
		}
		more := Bumps{}
		for _, entries := range byModule(state.Entries, isDue) {
			path := entries[0].Module
			for _, e := range entries {
				s.seen[e.Key()] = e
				chased[path] = append(chased[path], e.Key())
			}
			c, err := s.choose(ctx, entries, s.selectable(ctx, bumps, path))
			if err != nil {
				return nil, err
			}
			s.noteUnmet(entries, c)
			switch {
			case semver.Compare(c.version, bumps[path]) > 0:
				more[path] = c.version
			case c.needsNewerGo:
				return nil, &blockedError{by: chased[path]}
			}
		}
		if len(more) == 0 {
			return bumps, nil
		}
		bumps = bumps.and(more)
	}
}

// selectable returns a test of whether a version of path can be added to the bumps.
func (s *search) selectable(ctx context.Context, bumps Bumps, path string) func(version string) error {
	return func(version string) error {
		_, err := s.selected(ctx, bumps.and(Bumps{path: version}))
		return err
	}
}

// noteUnmet records why a choice leaves entries open.
func (s *search) noteUnmet(entries []Entry, c choice) {
	for _, e := range entries {
		s.refused[e.Key()] = slices.Contains(c.refused, e.Key())
		staysOpen := c.version == "" || e.Covers(c.version)
		if staysOpen && c.unavailable != nil {
			s.unavailable[e.Key()] = c.unavailable
		}
	}
}

// byModule groups the entries that keep accepts, in the order of their modules' paths.
func byModule(entries []Entry, keep func(Entry) bool) (groups [][]Entry) {
	of := map[string][]Entry{}
	for _, e := range entries {
		if keep(e) {
			of[e.Module] = append(of[e.Module], e)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(of)) {
		groups = append(groups, of[path])
	}
	return groups
}

func keysOf(entries []Entry, keep func(Entry) bool) map[Key]bool {
	keys := map[Key]bool{}
	for _, e := range entries {
		if keep(e) {
			keys[e.Key()] = true
		}
	}
	return keys
}
