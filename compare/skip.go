package compare

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/moddiff/moddiff/compare/internal/modfind"
)

// skip drops the modules in and below the directories of [Options.Skip], unless a pattern names one itself.
func (s *Source) skip(pairs []modfind.Pair, patterns []modfind.Pattern, opts Options) ([]modfind.Pair, error) {
	skipped, err := s.skipper(opts)
	if err != nil {
		return nil, err
	}
	pairs = slices.DeleteFunc(pairs, func(p modfind.Pair) bool {
		dir := cmp.Or(p.To.Dir, p.From.Dir)
		return skipped(dir) && !slices.Contains(patterns, modfind.Pattern{Dir: dir})
	})
	if len(pairs) == 0 {
		return nil, fmt.Errorf("every module is in a directory that is skipped: %q", opts.Skip)
	}
	return pairs, nil
}

// skipper returns a function that tells whether a directory is in or below one of [Options.Skip].
func (s *Source) skipper(opts Options) (func(dir string) bool, error) {
	var globs []string
	for _, arg := range opts.Skip {
		parsed, err := parsePatterns(s.layout(), []string{arg})
		if err != nil || !doublestar.ValidatePattern(parsed[0].Dir) {
			return nil, fmt.Errorf("the directory to skip, %q, is no glob within the repository", arg)
		}
		globs = append(globs, parsed[0].Dir)
	}
	return func(dir string) bool {
		for ; dir != "."; dir = path.Dir(dir) {
			if slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, dir) }) {
				return true
			}
		}
		return slices.Contains(globs, ".")
	}, nil
}
