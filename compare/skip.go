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
	for _, arg := range opts.Skip {
		glob, err := s.pattern(arg)
		if err != nil || !doublestar.ValidatePattern(glob.Dir) {
			return nil, fmt.Errorf("the directory to skip, %q, is no glob within the repository", arg)
		}
		pairs = slices.DeleteFunc(pairs, func(p modfind.Pair) bool {
			dir := cmp.Or(p.To.Dir, p.From.Dir)
			if slices.Contains(patterns, modfind.Pattern{Dir: dir}) {
				return false
			}
			for dir != "." && !doublestar.MatchUnvalidated(glob.Dir, dir) {
				dir = path.Dir(dir)
			}
			return dir != "." || glob.Dir == "."
		})
	}
	if len(pairs) == 0 {
		return nil, fmt.Errorf("every module is in a directory that is skipped: %q", opts.Skip)
	}
	return pairs, nil
}
