package compare

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/compare/internal/builds"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// Notices returns the licence and NOTICE files of each module that a source builds, other than the
// project's own. They are whole, or there is an error: [Options.Scope] and [Options.AllowIncomplete] do not count.
func (e *Engine) Notices(ctx context.Context, s *Source, opts Options) (*report.Notices, error) {
	opts.Inspect = true
	opts.Scope = moddiff.ScopeBuilt
	opts.AllowIncomplete = false
	opts, err := opts.withPrograms(s)
	if err != nil {
		return nil, err
	}
	sides, err := e.sides(ctx, s, opts)
	if err != nil {
		return nil, err
	}
	notices := &report.Notices{Include: opts.Include, Exclude: opts.Exclude}
	var shipped []*builds.Module
	for _, found := range sides {
		modules, err := shippedModules(found, opts)
		if err != nil {
			return nil, err
		}
		shipped = append(shipped, modules...)
		notices.Projects = sortedUnion(notices.Projects, found.list.Members)
		notices.Warnings = union(notices.Warnings, opts.keptWarnings(found.asBuilt().list.Warnings))
		notices.Warnings = union(notices.Warnings, opts.keptWarnings(found.list.Warnings))
	}
	each, err := inOrder(ctx, shipped, e.notice)
	if err != nil {
		return nil, err
	}
	var thirdParties []report.Notice
	for i, notice := range each {
		if !shipped[i].Own || len(notice.Files) > 0 { // without such files, it has the project's terms
			thirdParties = append(thirdParties, notice)
		}
	}
	notices.Modules = mergeNotices(thirdParties)
	return notices, nil
}

// shippedModules returns the dependencies that a side builds. It fails if there may be more.
func shippedModules(s side, opts Options) (shipped []*builds.Module, _ error) {
	if s.workspaceErr != nil {
		return nil, s.workspaceErr
	}
	build := builds.Of(s.graph)
	if len(build.Gaps) > 0 {
		warning := gapWarning(s.graph, build.Gaps[0])
		return nil, text.Errorf("%s: the notices would be incomplete: %s", s.source.Name, warning.Text().String())
	}
	if err := build.FindIncluded(); err != nil {
		return nil, text.Errorf("cannot tell what the project's own C and assembly include: %w", err)
	}
	for _, name := range slices.Sorted(maps.Keys(build.Modules)) {
		m := build.Modules[name]
		isMain := slices.Contains(s.list.Members, name)
		if m.IsBuilt() && m.MayBeThirdParty() && !isMain && opts.keeps(m.Path, m.Replace.Path) {
			shipped = append(shipped, m)
		}
	}
	return shipped, nil
}

func (e *Engine) notice(ctx context.Context, m *builds.Module) (report.Notice, error) {
	notice := report.Notice{Module: m.Module}
	err := e.readLegalFiles(ctx, m, func(files legalFiles) (err error) {
		if files.lacksZip {
			return errVendorOnly
		}
		notice.Files, err = files.texts()
		return err
	})
	return notice, err
}

// mergeNotices sorts notices, and joins those of one version, of which main modules may build different packages.
func mergeNotices(notices []report.Notice) (merged []report.Notice) {
	order := func(a, b report.Notice) int {
		return cmp.Or(
			cmp.Compare(a.Module.Path, b.Module.Path),
			semver.Compare(a.Module.Version, b.Module.Version),
			cmp.Compare(a.Module.String(), b.Module.String()),
		)
	}
	slices.SortStableFunc(notices, order)
	for _, n := range notices {
		if len(merged) == 0 || order(merged[len(merged)-1], n) != 0 {
			merged = append(merged, report.Notice{Module: n.Module})
		}
		last := &merged[len(merged)-1]
		last.Files = union(last.Files, n.Files)
	}
	for _, n := range merged {
		slices.SortStableFunc(n.Files, rootFirst)
	}
	return merged
}

// rootFirst orders files by their directories, and then by their names.
func rootFirst(a, b report.NoticeFile) int {
	dirA, nameA := path.Split(a.Name)
	dirB, nameB := path.Split(b.Name)
	return cmp.Or(cmp.Compare(dirA, dirB), cmp.Compare(nameA, nameB))
}
