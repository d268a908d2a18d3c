package policy

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/sync/errgroup"

	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// A hiddenVersion is required, but never fetched by the module's own build: a replace or go.work stands in for it.
type hiddenVersion struct {
	module.Version
	pos      moddiff.Position // its require line, or else its replace
	listed   bool             // go.mod requires it, and not only a dependency
	inPlace  bool             // a directory stands in for it
	fault    string           // why outsiders cannot get it, such as "is not published"; "" if they can
	err      error            // why that is not known
	answered bool             // it needs no lookup
}

// checkImport finds the requirements that importers cannot fetch, if at FROM they could fetch all.
//
// The go command never asks a proxy for a version that is replaced, and its path may be private.
// So nothing is looked up unless the range brought in a hidden version, and it is in doubt.
func (f *consumerFaults) checkImport(ctx context.Context, from, to mainModule, opts Options) {
	old := from.hiddenVersions(ctx, opts)
	excused := func(v *hiddenVersion) bool { // importers failed at FROM, too
		return slices.ContainsFunc(old, func(o *hiddenVersion) bool { return o.fault != "" && (o.listed || !v.listed) })
	}
	if !excused(&hiddenVersion{}) {
		f.gaps = append(f.gaps, to.unlistedGaps()...)
	}
	required := from.requirements()
	fresh := slices.DeleteFunc(to.hiddenVersions(ctx, opts), func(v *hiddenVersion) bool {
		wasUnlisted := !v.listed && from.selected(v.Path) == v.Version.Version
		return required[v.Version] || wasUnlisted || excused(v)
	})
	lookUpVersions(ctx, fresh, opts)
	fresh = slices.DeleteFunc(fresh, func(v *hiddenVersion) bool { return v.fault == "" && v.err == nil })
	if len(fresh) == 0 {
		return
	}
	lookUpVersions(ctx, old, opts)
	fresh = slices.DeleteFunc(fresh, excused)
	if len(fresh) == 0 {
		return
	}
	doubtAtFrom := slices.ContainsFunc(old, func(o *hiddenVersion) bool { return o.err != nil })
	for _, v := range fresh {
		if v.fault != "" {
			h := v.hit(ctx, from, to, opts)
			h.unproven = h.unproven || doubtAtFrom
			f.hits = append(f.hits, h)
		}
	}
	unknown := slices.DeleteFunc(slices.Concat(fresh, old), func(v *hiddenVersion) bool { return v.err == nil })
	if len(unknown) > 0 {
		var names []string
		for _, v := range unknown {
			names = append(names, v.Path+" "+v.Version.Version)
		}
		f.gaps = append(f.gaps, lookupGap(opts.Latest == nil, "cannot tell whether importers can fetch "+nameSome(names), unknown[0].err))
	}
}

func (v *hiddenVersion) hit(ctx context.Context, from, to mainModule, opts Options) hit {
	h := hit{module: v.Path, version: v.Version.Version, aliases: []string{to.path()}, pos: v.pos}
	if !v.listed {
		h.message = fmt.Sprintf("A dependency requires %s %s, which %s. Importers of %s get no replace, so go list -m all "+
			"fails for those who build that dependency. Require a published version of it.", v.Path, h.version, v.fault, to.path())
		return h
	}
	advice := "Require a published version."
	if tag, sibling := to.tagOf(v.Version); sibling && !isPlaceholder(h.version) {
		advice = fmt.Sprintf("Tag %s with this release, or require a published version.", tag)
		h.unproven = isNext(from.selected(v.Path), h.version) && !to.isTagged(ctx, opts)
	}
	h.message = fmt.Sprintf("%s %s %s, and importers of %s get nothing in its place, so their go list -m all fails. %s",
		v.Path, h.version, v.fault, to.path(), advice)
	return h
}

// requirements returns the set of the module's require lines.
func (m mainModule) requirements() map[module.Version]bool {
	required := map[module.Version]bool{}
	for _, r := range m.gomod.Require {
		required[r.Mod] = true
	}
	return required
}

// selected returns the version of a path in the build list or, for a member of a workspace, in go.mod.
func (m mainModule) selected(path string) string {
	if dep, ok := m.list.Lookup(path); ok {
		return dep.Version
	}
	for _, r := range m.gomod.Require {
		if r.Mod.Path == path {
			return r.Mod.Version
		}
	}
	return ""
}

// unlistedReplaces returns the replace lines about paths that go.mod does not require.
func (m mainModule) unlistedReplaces() []*modfile.Replace {
	listed := map[string]bool{}
	for _, r := range m.gomod.Require {
		listed[r.Mod.Path] = true
	}
	return slices.DeleteFunc(slices.Clone(m.gomod.Replace), func(r *modfile.Replace) bool { return listed[r.Old.Path] })
}

// unlistedGaps says why a replace may hide a version that the build list lacks.
func (m mainModule) unlistedGaps() []gap {
	switch {
	case len(m.unlistedReplaces()) == 0:
		return nil
	case m.list.Scope != moddiff.ScopeAll && m.list.Scope != moddiff.ScopeBuilt:
		return []gap{{reason: report.NeedsGraph, byChoice: true}}
	case len(m.list.Missing) > 0:
		return []gap{{reason: "the build list is incomplete without the go.mod of " + m.list.Missing[0].Module.Path}}
	}
	return nil
}

// hiddenVersions returns the module's hidden versions, judged as far as that takes no lookup.
func (m mainModule) hiddenVersions(ctx context.Context, opts Options) (all []*hiddenVersion) {
	standIns := map[module.Version]module.Version{}
	for _, r := range m.list.Replaces {
		standIns[r.Old] = r.New
	}
	for _, r := range m.gomod.Replace {
		standIns[r.Old] = r.New
	}
	for _, member := range m.list.Members {
		standIns[module.Version{Path: member}] = module.Version{}
	}
	for _, r := range m.gomod.Require {
		standIn, replaced := standIns[r.Mod]
		if !replaced {
			standIn, replaced = standIns[module.Version{Path: r.Mod.Path}]
		}
		hides := replaced && standIn != r.Mod
		inPlace := replaced && standIn.Version == ""
		if hides || isPlaceholder(r.Mod.Version) {
			all = append(all, &hiddenVersion{Version: r.Mod, pos: m.at(r.Syntax), listed: true, inPlace: inPlace})
		}
	}
	for _, r := range m.unlistedReplaces() {
		dep, selected := m.list.Lookup(r.Old.Path)
		v := module.Version{Path: dep.Path, Version: dep.Version}
		covers := r.Old.Version == "" || r.Old == v
		if selected && covers && r.New != v {
			all = append(all, &hiddenVersion{Version: v, pos: m.at(r.Syntax), inPlace: r.New.Version == ""})
		}
	}
	for _, v := range all {
		// v0.0.0 can be a release. Behind a directory it hardly ever is, and its path is the likeliest to be private.
		switch {
		case m.isReleasedWith(ctx, v.Version, opts):
		case module.IsZeroPseudoVersion(v.Version.Version), isPlaceholder(v.Version.Version) && v.inPlace:
			v.fault = faultPlaceholder
		case module.CheckPath(v.Path) != nil:
			v.fault = "has a path that cannot be fetched"
		default:
			continue
		}
		v.answered = true
	}
	return all
}

const faultPlaceholder = "is a placeholder"

func isPlaceholder(version string) bool {
	return version == "v0.0.0" || module.IsZeroPseudoVersion(version)
}

// lookUpVersions answers for each version whether it is published.
func lookUpVersions(ctx context.Context, versions []*hiddenVersion, opts Options) {
	const inFlight = 64 // bounds memory; the source has its own limit on requests
	var group errgroup.Group
	group.SetLimit(inFlight)
	for _, v := range versions {
		if !v.answered {
			group.Go(func() error {
				v.fault, v.err = lookUpVersion(ctx, v.Version, opts)
				return nil
			})
		}
	}
	_ = group.Wait() // each version keeps its own error
}

func lookUpVersion(ctx context.Context, m module.Version, opts Options) (fault string, err error) {
	gomod, err := opts.GoMod(ctx, m, "")
	switch {
	case err != nil && isPlaceholder(m.Version): // only a go.mod shows that it is a real release
		return faultPlaceholder, nil
	case err != nil && isUnpublished(err):
		return "is not published", nil
	case err != nil:
		return "", err
	}
	if declared := modfile.ModulePath(gomod); declared != m.Path {
		return "is published as " + brief(declared), nil
	}
	return "", nil
}

// isUnpublished reports whether every place that was asked for a version said that there is none.
func isUnpublished(err error) bool {
	for cause := err; cause != nil; cause = errors.Unwrap(cause) {
		if answers, ok := cause.(interface{ Unwrap() []error }); ok {
			return !slices.ContainsFunc(answers.Unwrap(), func(answer error) bool { return !isUnpublished(answer) })
		}
		// The go command has only words for what it found in the module's repository.
		if errors.Unwrap(cause) == nil && strings.Contains(cause.Error(), "invalid version: unknown revision") {
			return true
		}
	}
	return errors.Is(err, fs.ErrNotExist)
}
