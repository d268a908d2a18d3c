package plan

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
	"golang.org/x/sync/errgroup"

	"github.com/moddiff/moddiff/internal/goversion"
)

const (
	parallelLookups = 16

	// mostTries bounds the versions that are tried for one set of entries. A later version
	// seldom needs an older Go, and some modules have a thousand of them.
	mostTries = 32
)

// A choice is the version for one module, and why a better one was not taken.
type choice struct {
	version      string // "" if there is none
	needsNewerGo bool
	unavailable  error
	refused      []Key // the entries that no candidate closes
}

// A candidate is a version that a module could be bumped to.
type candidate struct {
	version string
	closes  int  // how many of the entries
	isKnown bool // the module lists it; otherwise only the database names it
}

// choose returns the lowest of the versions that close the most of one module's entries, and that try does not refuse.
func (s *search) choose(ctx context.Context, entries []Entry, try func(version string) error) (choice, error) {
	path := entries[0].Module
	all, err := s.candidates(ctx, entries[0].Version, entries)
	if isUnavailable(err) {
		return choice{unavailable: err}, nil
	}
	if err != nil {
		return choice{}, err
	}
	attempt := func(version string) error {
		if err := s.checkGoLine(ctx, module.Version{Path: path, Version: version}); err != nil {
			return err
		}
		return try(version)
	}
	var c choice
	for _, e := range entries {
		if !slices.ContainsFunc(all, func(next candidate) bool { return !e.Covers(next.version) }) {
			c.refused = append(c.refused, e.Key())
		}
	}
	for _, equals := range bestFirst(all) {
		for i, next := range equals {
			if i == 1 && c.needsNewerGo {
				s.prefetchGoLines(ctx, path, equals[i:])
			}
			err := attempt(next.version)
			if err == nil {
				c.version = next.version
				return c, nil
			}
			if !isRefusal(err) {
				return choice{}, err
			}
			if !isUnavailable(err) {
				c.needsNewerGo = true
				continue
			}
			c.unavailable = cmp.Or(c.unavailable, err)
			if next.isKnown {
				break // a higher one would not be the lowest, and what is run would depend on a server's mood
			}
		}
	}
	return c, nil
}

// candidates returns the versions above floor that close any of one module's entries, in ascending order.
// A pre-release or a pseudo-version is among them only if the database names it as a fix.
func (s *search) candidates(ctx context.Context, floor string, entries []Entry) ([]candidate, error) {
	releases, err := s.project.Releases(ctx, entries[0].Module)
	if err != nil {
		return nil, err
	}
	var versions []string
	majors := map[string]bool{semver.Major(floor): true}
	for _, e := range entries {
		for _, fix := range e.Fixes() {
			versions = append(versions, fix)
			majors[semver.Major(fix)] = true
		}
	}
	isListed := map[string]bool{}
	for _, v := range releases.Listed {
		isListed[v] = true
		// Such a tag may well be older than the module's go.mod, as k8s.io/client-go's v11.0.0 is.
		isStrayMajor := semver.Build(v) == "+incompatible" && !majors[semver.Major(v)]
		if semver.Prerelease(v) == "" && !isStrayMajor {
			versions = append(versions, v)
		}
	}
	semver.Sort(versions)

	var all []candidate
	for _, v := range slices.Compact(versions) {
		if semver.Compare(v, floor) <= 0 || releases.Refuses(v) {
			continue
		}
		c := candidate{version: v, isKnown: isListed[v]}
		for _, e := range entries {
			if !e.Covers(v) {
				c.closes++
			}
		}
		if c.closes > 0 {
			all = append(all, c)
		}
	}
	return all, nil
}

// bestFirst groups ascending candidates by how many entries they close.
func bestFirst(all []candidate) (groups [][]candidate) {
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(b.closes, a.closes) })
	for i, c := range all {
		if i == 0 || c.closes != all[i-1].closes {
			groups = append(groups, nil)
		}
		if last := &groups[len(groups)-1]; len(*last) < mostTries {
			*last = append(*last, c)
		}
	}
	return groups
}

// checkGoLine refuses a version by its own go.mod, which saves fetching those of its dependencies.
func (s *search) checkGoLine(ctx context.Context, m module.Version) error {
	if !s.keepsLanguage {
		return nil
	}
	line, err := s.project.GoLine(ctx, m)
	if err != nil {
		return err
	}
	if goversion.IsRequirement(line) && goversion.RaisesLanguage(s.before.Go, line) {
		return errNeedsNewerGo
	}
	return nil
}

// prefetchGoLines asks for many at once. The project remembers the answers, and the errors too.
func (s *search) prefetchGoLines(ctx context.Context, path string, candidates []candidate) {
	var group errgroup.Group
	group.SetLimit(parallelLookups)
	for _, c := range candidates {
		group.Go(func() error {
			_, err := s.project.GoLine(ctx, module.Version{Path: path, Version: c.version})
			return err
		})
	}
	_ = group.Wait()
}
