package compare

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/moddiff/modsource"
)

const (
	patch        = "patch"
	incompatible = "+incompatible"
)

// parseQueries reads the entries of [RangeSpec.With].
func parseQueries(args []string) ([]module.Version, error) {
	var queries []module.Version
	for _, arg := range args {
		q, err := parseQuery(strings.TrimSpace(arg))
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(queries, func(other module.Version) bool { return other.Path == q.Path })
		if i < 0 {
			queries = append(queries, q)
		} else if queries[i] != q {
			return nil, text.Errorf("%s is asked for at both %s and %s", q.Path, queries[i].Version, q.Version).
				Advise("Keep one of them.")
		}
	}
	return queries, nil
}

func parseQuery(arg string) (module.Version, error) {
	modulePath, version, _ := strings.Cut(arg, "@")
	q := module.Version{Path: modulePath, Version: version}
	if modulePath == "" || version == "" {
		return q, text.Errorf("%q is not MODULE@VERSION", arg).
			Advise("Write, for example, golang.org/x/net@v0.38.0 or golang.org/x/net@%s.", latest)
	}
	if err := module.CheckImportPath(modulePath); err != nil {
		return q, text.Errorf("%q is not the path of a module", modulePath).
			Advise("Run 'moddiff list' to see the modules.")
	}
	isWhole := module.CanonicalVersion(version) == version
	if !isWhole && version != latest && version != patch {
		return q, text.Errorf("%s: %q is not a whole version", modulePath, version).
			Advise("Write it as in go.mod, such as v1.4.0, or write %s or %s.", latest, patch)
	}
	return q, nil
}

// resolveQuery returns the version that q stands for in a target. That version exists, and may be required.
func (e *Engine) resolveQuery(ctx context.Context, s *Source, t *bumpTarget, q module.Version) (string, error) {
	excluded, err := excludedBy(s, t.place)
	if err != nil {
		return "", err
	}
	if q.Version == latest || q.Version == patch {
		return e.chooseVersion(ctx, t.list, q, excluded)
	}

	exact := q
	_, major, _ := module.SplitPathVersion(q.Path)
	isOfOtherMajor := module.CheckPathMajor(q.Version, major) != nil
	otherMajor := text.Errorf("%s has no version %s", q.Path, q.Version).
		Advise("That major version has a path of its own: %s@%s.", pathForMajor(q.Path, q.Version), q.Version)
	if isOfOtherMajor {
		if major != "" {
			return "", otherMajor
		}
		exact.Version += incompatible // as the go command reads it
	}
	if excluded[exact] {
		return "", text.Errorf("%s %s would not be selected, since go.mod excludes it", q.Path, exact.Version).
			Advise("Choose another version.")
	}
	current, _ := t.list.Lookup(q.Path)
	if current.Version == exact.Version || isReplaced(t.list, exact) {
		return exact.Version, nil
	}
	err = e.checkPublished(ctx, exact)
	switch {
	case err == nil:
		return exact.Version, nil
	case isOfOtherMajor && !strings.HasSuffix(current.Version, incompatible) && !isTampered(err):
		return "", otherMajor
	}
	return "", unknownVersion(exact, t.list, err)
}

// checkPublished fails unless a version exists. A go.mod is no proof of a +incompatible one: a proxy makes that up.
func (e *Engine) checkPublished(ctx context.Context, m module.Version) error {
	_, err := e.source.GoMod(ctx, m, "")
	if err != nil || !strings.HasSuffix(m.Version, incompatible) || e.config.Offline {
		return err
	}
	published, err := e.source.Versions(ctx, m.Path)
	if err == nil && slices.Contains(published.Tagged, m.Version) {
		return nil
	}
	_, err = e.source.Time(ctx, m)
	return err
}

func isReplaced(list *moddiff.BuildList, m module.Version) bool {
	return slices.ContainsFunc(list.Replaces, func(r moddiff.Replacement) bool {
		return r.Old == m || r.Old == module.Version{Path: m.Path}
	})
}

// unknownVersion also names the modules that a mistyped path may stand for.
func unknownVersion(m module.Version, list *moddiff.BuildList, cause error) error {
	err := publishedError(m.String(), cause)
	if _, listed := list.Lookup(m.Path); listed {
		return err
	}
	var paths []string
	for _, other := range list.Modules {
		paths = append(paths, other.Path)
	}
	near := text.Nearest(m.Path, paths, 3)
	if len(near) == 0 {
		return err
	}
	advised := text.Errorf("%w", err).Advise("Did you mean one of these?")
	for _, path := range near {
		advised = advised.Advise("  %s", path)
	}
	return advised
}

// chooseVersion answers latest or patch as the go command does.
func (e *Engine) chooseVersion(
	ctx context.Context, list *moddiff.BuildList, q module.Version, excluded map[module.Version]bool,
) (string, error) {
	current, listed := list.Lookup(q.Path)
	isPatch := q.Version == patch
	if isPatch && !listed {
		return "", text.Errorf("%s is not a dependency, so it has no version to patch", q.Path).
			Advise("Name a version, or write %s.", latest)
	}
	published, err := e.source.Versions(ctx, q.Path)
	if err != nil {
		return "", unknownVersion(q, list, err)
	}
	isWhollyReplaced := isReplaced(list, module.Version{Path: q.Path}) // so that no retraction applies
	isAllowed := func(v string) bool {
		isPatchOfCurrent := semver.MajorMinor(v) == semver.MajorMinor(current.Version) && semver.Compare(v, current.Version) >= 0
		isRetracted := published.Retracted(v) && !isWhollyReplaced
		return (!isPatch || isPatchOfCurrent) && !isRetracted && !excluded[module.Version{Path: q.Path, Version: v}]
	}
	allowed := slices.DeleteFunc(knownVersions(published, list, q.Path), func(v string) bool { return !isAllowed(v) })
	if !strings.HasSuffix(current.Version, incompatible) {
		allowed, err = e.withoutIncompatible(ctx, q.Path, allowed)
		if err != nil {
			return "", unknownVersion(q, list, err)
		}
	}

	chosen := highestRelease(allowed)
	if chosen == "" && module.IsPseudoVersion(published.Latest) && isAllowed(published.Latest) {
		chosen = published.Latest
	}
	if chosen != "" && isPatch && module.IsPseudoVersion(current.Version) {
		return e.unlessOlder(ctx, module.Version{Path: q.Path, Version: chosen}, current.Version)
	}
	switch {
	case chosen != "":
		return chosen, nil
	case isPatch && isAllowed(current.Version):
		return current.Version, nil
	}
	return "", text.Errorf("%s matches no version that is neither retracted nor excluded", q).
		Advise("Name a version.")
}

// knownVersions returns a module's tagged versions and those that a replace line names, the lowest first.
func knownVersions(published *modsource.Versions, list *moddiff.BuildList, modulePath string) []string {
	versions := slices.Clone(published.Tagged)
	for _, r := range list.Replaces {
		if r.Old.Path == modulePath && r.Old.Version != "" && !module.IsPseudoVersion(r.Old.Version) {
			versions = append(versions, r.Old.Version)
		}
	}
	semver.Sort(versions)
	return versions
}

// withoutIncompatible drops the +incompatible versions if the last one before them has a go.mod of its own.
func (e *Engine) withoutIncompatible(ctx context.Context, modulePath string, sorted []string) ([]string, error) {
	first := slices.IndexFunc(sorted, func(v string) bool { return strings.HasSuffix(v, incompatible) })
	if first <= 0 {
		return sorted, nil
	}
	gomod, err := e.source.GoMod(ctx, module.Version{Path: modulePath, Version: sorted[first-1]}, "")
	if err != nil {
		return nil, err
	}
	if madeUp := "module " + modfile.AutoQuote(modulePath) + "\n"; string(gomod) == madeUp {
		return sorted, nil
	}
	return sorted[:first], nil
}

// highestRelease returns the last release, or else the last pre-release, or "".
func highestRelease(sorted []string) string {
	for _, v := range slices.Backward(sorted) {
		if semver.Prerelease(v) == "" {
			return v
		}
	}
	if len(sorted) == 0 {
		return ""
	}
	return sorted[len(sorted)-1]
}

// unlessOlder returns the version of m, or the pseudo-version current if that is of a later commit.
func (e *Engine) unlessOlder(ctx context.Context, m module.Version, current string) (string, error) {
	committed, err := e.source.Time(ctx, m)
	if err != nil {
		return "", text.Errorf("cannot tell whether %s is newer than %s: %w", m, current, err).
			Advise("Name a version.")
	}
	currentTime, _ := module.PseudoVersionTime(current) // without one, nothing is older
	if !committed.IsZero() && committed.Before(currentTime) {
		return current, nil
	}
	return m.Version, nil
}
