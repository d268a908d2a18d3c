package vulndb

import (
	"cmp"
	"go/version"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/phrase"
	"github.com/moddiff/moddiff/moddiff"
)

// The database's names for the parts of Go itself.
const (
	stdlib    = "stdlib"
	toolchain = "toolchain"
)

// IsGo reports whether path is the database's name for a part of Go itself.
func IsGo(path string) bool { return path == stdlib || path == toolchain }

// GoOf returns the Go that counts for a list, which may be nil. That is the stated one, if there
// is any and it can build the list. Otherwise it is the oldest that go.mod asks for: as for the
// go command, a toolchain line counts only above the go line, and "go 1.23" asks for 1.23.0.
func GoOf(l *moddiff.BuildList, stated moddiff.GoRelease) moddiff.GoRelease {
	if l == nil {
		return moddiff.GoRelease{}
	}
	release := moddiff.GoRelease{Version: cmp.Or(l.Go, "1.16"), Source: moddiff.GoFromGoLine, Pos: l.GoPos}
	switch {
	case stated.Version != "" && semver.Compare(goSemver(stated.Version), goSemver(release.Version)) >= 0:
		release = stated
	case version.Compare(l.Toolchain, "go"+release.Version) > 0: // "default", being no version, is below all
		name := strings.TrimPrefix(l.Toolchain, "go")
		release = moddiff.GoRelease{Version: name, Source: moddiff.GoFromToolchainLine, Pos: l.ToolchainPos}
	}
	release.Version = goName(goSemver(release.Version))
	return release
}

// goSemver spells a version of Go, such as 1.23 or 1.24rc2-custom, as the database does. It is "" if that is none.
func goSemver(name string) string {
	if !version.IsValid("go" + name) {
		return ""
	}
	numbers, _, _ := strings.Cut(name, "-")
	pre := ""
	if i := strings.IndexFunc(numbers, func(r rune) bool { return r >= 'a' }); i >= 0 {
		kind := strings.TrimRight(numbers[i:], "0123456789")
		pre = "-" + kind + "." + cmp.Or(numbers[i+len(kind):], "0")
		numbers = numbers[:i]
	}
	return "v" + numbers + strings.Repeat(".0", 2-strings.Count(numbers, ".")) + pre
}

// goName spells a version of the database as a go line does: 1.23.1, or 1.24rc2.
func goName(v string) string {
	if pre := semver.Prerelease(v); pre != "" {
		v = semver.MajorMinor(v) + strings.ReplaceAll(pre[1:], ".", "")
	}
	return strings.TrimPrefix(v, "v")
}

// goSource returns what names the Go that moved. It is a line of go.mod only if it is on both sides.
func (c comparison) goSource() moddiff.GoSource {
	from, to := c.from.Go.Source, c.to.Go.Source
	if to == "" || to.IsMinimum() && from != "" && !from.IsMinimum() {
		return from
	}
	return to
}

// goWarning sums up the entries that Go itself introduces, and says which Go to build with.
// A program gets none, since it is built already.
func (c comparison) goWarning(vulns []moddiff.Vuln, matches []match) []moddiff.Warning {
	vulns = slices.DeleteFunc(slices.Clone(vulns), func(v moddiff.Vuln) bool { return v.Fixed || !IsGo(v.Module) })
	now := c.to.Go
	if len(vulns) == 0 || now.Source == moddiff.GoFromProgram {
		return nil
	}
	w := moddiff.Warning{Code: moddiff.WarnVulnPossible, Module: toolchain, Pos: now.Pos}
	if slices.ContainsFunc(vulns, func(v moddiff.Vuln) bool { return v.Module == stdlib }) {
		w.Module = stdlib
	}
	vulns = slices.CompactFunc(vulns, func(a, b moddiff.Vuln) bool { return a.ID == b.ID })
	var ids []span.Text
	for _, v := range vulns {
		ids = append(ids, span.Name(v.ID))
	}
	source := phrase.GoSource(now.Source)
	release := span.Version(now.Version)
	entries := span.Some(1, ids...)
	advice := c.adviseGo(matches)
	if now.Source.IsMinimum() {
		w.What = span.Format("%s now allows Go %s, which brings in %s", source, release, entries)
		w.Advice = span.Format("the line is only a minimum: %s", advice)
	} else {
		w.What = span.Format("the build now has Go %s, by %s, which brings in %s: %s", release, source, entries, advice)
	}
	return []moddiff.Warning{w}
}

// adviseGo names the first Go from the newer side's on that has no open entry.
// If there is none yet, it names the first that has only those of the older side.
func (c comparison) adviseGo(matches []match) span.Text {
	var all, added []match
	for _, m := range matches {
		if !IsGo(m.path) {
			continue
		}
		m.entry = m.on(c.to.Platforms)
		all = append(all, m)
		if !m.covers(c.from.built[m.path]) {
			added = append(added, m)
		}
	}
	now := goSemver(c.to.Go.Version)
	if clean := firstWithout(all, now); clean != "" {
		return span.Format("build with Go %s or later in its series, which has no open entry", span.Version(goName(clean)))
	}
	better := firstWithout(added, now)
	if better == "" {
		return span.Words("no later release is without them yet")
	}
	open := map[string]bool{}
	for _, m := range all {
		if m.affects(m.path, better) {
			open[m.ID] = true
		}
	}
	return span.Format("build with Go %s, which brings in none, but keeps %s open",
		span.Version(goName(better)), span.Count(len(open), "older report"))
}

// firstWithout returns the lowest version, from v on, that none of the entries covers, or "".
func firstWithout(entries []match, v string) string {
	for v != "" {
		i := slices.IndexFunc(entries, func(m match) bool { return m.affects(m.path, v) })
		if i < 0 {
			break
		}
		v = entries[i].fixedIn(module.Version{Path: entries[i].path, Version: v})
	}
	return v
}
