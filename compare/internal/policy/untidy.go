package policy

import "github.com/moddiff/moddiff/moddiff"

// untidy looks at TO alone: the last release can no longer be changed.
func untidy(s *subject) []hit {
	if s.To == nil {
		return nil
	}
	hits := s.warned(s.To.Warnings, moddiff.WarnUntidy, "") // the warning has the advice
	return append(hits, missingSums(s)...)
}
