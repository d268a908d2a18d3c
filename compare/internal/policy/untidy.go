package policy

import "github.com/moddiff/moddiff/moddiff"

// untidy looks at TO alone: the last release can no longer be changed.
func untidy(s *subject) (hits []hit) {
	if s.To == nil {
		return nil
	}
	for _, w := range s.kept(s.To.Warnings, moddiff.WarnUntidy) {
		hits = append(hits, s.warningHit(w)) // the warning has the advice
	}
	return append(hits, missingSums(s)...)
}
