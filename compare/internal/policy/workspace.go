package policy

import "slices"

// judgesWorkspace reports whether a rule is about what is built, and so about a workspace that governs a module.
// The others are about the module's own lines, or read inspections, which are of the workspace's build anyway.
func (r rule) judgesWorkspace() bool {
	return slices.Contains([]string{
		"downgrade", "major", "retracted", "vulnerability", "local-replace", ruleChecksum, ruleVendor,
		"masked", "replace", "deprecated", "unreleased", "minor",
	}, r.name)
}

func modulesOnly(subjects []*subject) []*subject {
	return slices.DeleteFunc(slices.Clone(subjects), func(s *subject) bool { return s.Governs })
}
