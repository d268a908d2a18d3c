package policy

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/sync/errgroup"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// A hiddenVersion is required, but never fetched by the module's own build: a replace or go.work stands in for it.
type hiddenVersion struct {
	module.Version
	pos      moddiff.Position // its require line, or else its replace
	listed   bool             // go.mod requires it, and not only a dependency
	inPlace  bool             // a directory stands in for it
	fault    span.Text        // why outsiders cannot get it, such as "is not published"; empty if they can
	err      error            // why that is not known
	answered bool             // it needs no lookup
}

// checkImport finds the requirements that importers cannot fetch, if at FROM they could fetch all.
//
// The go command never asks a proxy for a version that is replaced, and its path may be private.
// So nothing is looked up unless the range brought in a hidden version, and it is in doubt.
func (f *consumerFaults) checkImport(ctx context.Context, from, to mainModule, opts Options) error {
	old := from.hiddenVersions(ctx, opts)
	excused := func(v *hiddenVersion) bool { // importers failed at FROM, too
		return slices.ContainsFunc(old, func(o *hiddenVersion) bool { return o.isFaulty() && (o.listed || !v.listed) })
	}
	if !slices.ContainsFunc(old, (*hiddenVersion).isFaulty) {
		f.gaps = append(f.gaps, to.unlistedGaps()...)
	}
	required := from.requirements()
	fresh := slices.DeleteFunc(to.hiddenVersions(ctx, opts), func(v *hiddenVersion) bool {
		wasUnlisted := !v.listed && from.selected(v.Path) == v.Version.Version
		return required[v.Version] || wasUnlisted || excused(v)
	})
	if err := lookUpVersions(ctx, fresh, opts); err != nil {
		return err
	}
	fresh = slices.DeleteFunc(fresh, func(v *hiddenVersion) bool { return !v.isFaulty() && !v.isUnknown() })
	if len(fresh) == 0 {
		return nil
	}
	if err := lookUpVersions(ctx, old, opts); err != nil {
		return err
	}
	fresh = slices.DeleteFunc(fresh, excused)
	if len(fresh) == 0 {
		return nil
	}
	doubtAtFrom := slices.ContainsFunc(old, (*hiddenVersion).isUnknown)
	for _, v := range fresh {
		if v.isFaulty() {
			h := v.hit(ctx, from, to, opts)
			h.unproven = h.unproven || doubtAtFrom
			f.hits = append(f.hits, h)
		}
	}
	f.gaps = append(f.gaps, unknownGaps(slices.Concat(fresh, old), opts)...)
	return nil
}

func (v *hiddenVersion) isFaulty() bool  { return !v.fault.IsZero() }
func (v *hiddenVersion) isUnknown() bool { return v.err != nil }

// unknownGaps names those of the versions that were not looked up, and those whose lookup failed.
func unknownGaps(versions []*hiddenVersion, opts Options) (gaps []gap) {
	var private, failed []string
	var firstErr error
	for _, v := range versions {
		name := v.Path + " " + v.Version.Version
		switch {
		case errors.Is(v.err, errPrivate):
			private = append(private, name)
		case v.err != nil:
			failed = append(failed, name)
			firstErr = cmp.Or(firstErr, v.err)
		}
	}
	doubt := func(names []string) span.Text {
		return span.Format("cannot tell whether importers can fetch %s", nameSome(names, span.Foreign))
	}
	if len(private) > 0 {
		reason := span.Format("%s: no proxy is asked about a private module", doubt(private))
		gaps = append(gaps, gap{reason: reason, byChoice: true})
	}
	if len(failed) > 0 {
		gaps = append(gaps, opts.lookupGap(doubt(failed), firstErr))
	}
	return gaps
}

func (v *hiddenVersion) hit(ctx context.Context, from, to mainModule, opts Options) hit {
	h := hit{module: v.Path, version: v.Version.Version, aliases: []string{to.path()}, pos: v.pos}
	if !v.listed {
		h.what = span.Format("A dependency requires %s, which %s", span.Module(v.Version), v.fault)
		h.advise(span.Format("Importers of %s get no replace, so go list -m all fails for those who build that dependency.",
			span.Path(to.path())))
		h.advise(span.Words("Require a published version of it."))
		return h
	}
	h.what = span.Format("%s %s, and importers of %s get nothing in its place, so their go list -m all fails",
		span.Module(v.Version), v.fault, span.Path(to.path()))
	tag, sibling := to.tagOf(v.Version)
	if !sibling || isPlaceholder(h.version) {
		h.advise(span.Words("Require a published version."))
		return h
	}
	h.advise(span.Format("Tag %s with this release, or require a published version.", span.Name(tag)))
	h.unproven = isNext(from.selected(v.Path), h.version) && !to.isTagged(ctx, opts)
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
	case !hasGraph(m.list):
		return []gap{needGap(report.NeedGraph)}
	case len(m.list.Missing) > 0:
		return []gap{incompleteGap(m.list.Missing[0].Module.Path)}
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
			v.fault = span.Words(faultPlaceholder)
		case module.CheckPath(v.Path) != nil:
			v.fault = span.Words("has a path that cannot be fetched")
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

// lookUpVersions answers for each version whether it is published. It fails only if a go.mod has the wrong checksum.
func lookUpVersions(ctx context.Context, versions []*hiddenVersion, opts Options) error {
	var group errgroup.Group
	group.SetLimit(maxLookups)
	for _, v := range versions {
		if v.answered {
			continue
		}
		group.Go(func() error {
			v.fault, v.err = lookUpVersion(ctx, v.Version, opts)
			if moddiff.IsChecksumError(v.err) {
				return v.err
			}
			return nil
		})
	}
	return group.Wait()
}

// errPrivate is the error of a version that is not looked up, as that would give its path away.
var errPrivate = errors.New("the module is private")

func lookUpVersion(ctx context.Context, m module.Version, opts Options) (fault span.Text, err error) {
	if opts.Exposes != nil && opts.Exposes(m.Path) {
		return span.Text{}, errPrivate
	}
	gomod, err := opts.GoMod(ctx, m, "")
	switch {
	case moddiff.IsChecksumError(err):
		return span.Text{}, err
	case err != nil && isPlaceholder(m.Version): // only a go.mod shows that it is a real release
		return span.Words(faultPlaceholder), nil
	case err != nil && isUnpublished(err):
		return span.Words("is not published"), nil
	case err != nil:
		return span.Text{}, err
	}
	if declared := modfile.ModulePath(gomod); declared != m.Path {
		return span.Format("is published as %s", brief(declared)), nil
	}
	return span.Text{}, nil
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
