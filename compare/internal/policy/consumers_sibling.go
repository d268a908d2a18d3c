package policy

import (
	"context"
	"path"
	"strconv"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// version returns the version as which outsiders get the module, or a word in its place.
func (m mainModule) version(opts Options) string {
	if m.published.Path != "" {
		return m.published.Version
	}
	release := path.Base(opts.Release)
	tag, _ := m.tagOf(module.Version{Path: m.path(), Version: release})
	if tag == opts.Release && module.Check(m.path(), release) == nil {
		return release
	}
	return "VERSION"
}

// tagOf returns the tag that publishes a version, if it is of a module of m's repository and no pseudo-version.
func (m mainModule) tagOf(v module.Version) (tag string, ok bool) {
	if m.published.Path != "" || module.IsPseudoVersion(v.Version) {
		return "", false
	}
	root, ok := strings.CutSuffix(m.path(), "/"+m.dir)
	if !ok {
		root, _, _ = module.SplitPathVersion(m.path())
		root = strings.TrimSuffix(root, "/"+m.dir)
	}
	root, _, _ = module.SplitPathVersion(root)
	prefix, _, _ := module.SplitPathVersion(v.Path)
	dir, ok := strings.CutPrefix(prefix+"/", root+"/")
	return dir + strings.TrimSuffix(v.Version, "+incompatible"), ok
}

// isReleasedWith reports whether a version is a sibling's that has its tag, or that gets it with the release
// to come. No proxy is asked for those: one that is asked too early may remember that there is no such version.
func (m mainModule) isReleasedWith(ctx context.Context, v module.Version, opts Options) bool {
	tag, sibling := m.tagOf(v)
	if !sibling || opts.HasTag == nil {
		return false
	}
	return opts.HasTag(ctx, tag) || v.Version == path.Base(opts.Release) && !m.isTagged(ctx, opts)
}

// isTagged reports whether the release has been made.
func (m mainModule) isTagged(ctx context.Context, opts Options) bool {
	if opts.Release == "" || opts.HasTag == nil {
		return false
	}
	tag, _ := m.tagOf(module.Version{Path: m.path(), Version: path.Base(opts.Release)})
	return opts.HasTag(ctx, opts.Release) || opts.HasTag(ctx, tag)
}

// isNext reports whether next, or the release that it precedes, is the one to be expected after last.
func isNext(last, next string) bool {
	core := func(v string) string { return strings.TrimSuffix(semver.Canonical(v), semver.Prerelease(v)) }
	if semver.Compare(last, next) >= 0 || !semver.IsValid(last) {
		return false
	}
	numbers := strings.Split(strings.TrimPrefix(core(last), "v"), ".")
	for i, number := range numbers {
		n, _ := strconv.Atoi(number) // one that overflows has no next
		raised := "v" + strings.Join(append(numbers[:i:i], strconv.Itoa(n+1)), ".")
		if semver.Canonical(raised) == core(next) {
			return true
		}
	}
	return core(last) == core(next)
}
