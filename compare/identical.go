package compare

import (
	"bytes"
	"io/fs"
	"slices"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/revfs"
	"github.com/moddiff/moddiff/moddiff"
)

// Identical reports whether both sides have the same bytes in every file that a
// build list depends on, line ends aside, and in those that the checklist read.
func (r *Result) Identical() bool {
	isOfOtherModules := func(w moddiff.Warning) bool { return w.Code == moddiff.WarnOtherModules }
	switch {
	case slices.ContainsFunc(r.Report.Warnings, isOfOtherModules):
		return false
	case len(r.Report.Workspaces) > 0 || slices.ContainsFunc(r.Report.Modules, (*moddiff.Drift).HasNews):
		return false
	case r.checklist != nil && (r.checklist.FilesDiffer || r.checklist.LeavesOut):
		return false
	}
	return !slices.ContainsFunc(r.modules, comparedModule.inputsDiffer)
}

// IdenticalWarning returns the warning for an [Result.Identical] range that
// is taken for a release, and so is likely to be the wrong one. A checklist has it already.
func (r *Result) IdenticalWarning() moddiff.Warning {
	from, to := r.rng.From, r.rng.To
	return moddiff.Warning{
		Code:   moddiff.WarnIdentical,
		What:   span.Format("%s and %s have the same go.mod files", span.Name(from.Name), span.Name(to.Name)),
		Advice: r.engine.advice(Doubt{Code: moddiff.WarnIdentical, ToWorkTree: to.IsWorkTree()}),
	}
}

// markIfIdentical keeps a release's checklist from ticking rules that had nothing to look at.
func (r *Result) markIfIdentical() {
	if r.checklist == nil || r.opts.Check.PullRequest || !r.Identical() {
		return
	}
	r.Report.Checklist.Identical = true
	r.Report.Warnings = append(r.Report.Warnings, r.IdenticalWarning())
}

// inputsDiffer reports whether anything differs that the module's build lists come from.
func (m comparedModule) inputsDiffer() bool {
	from, to := m.from.list, m.to.list
	switch {
	case m.compiled || from == nil || to == nil:
		return true
	case len(m.drift.Rows()) > 0 || m.drift.BuiltWith.From.Version != m.drift.BuiltWith.To.Version:
		return true
	case to.Edited || !slices.Equal(from.Files, to.Files):
		return true
	}
	return slices.ContainsFunc(to.Files, func(name string) bool {
		return !sameText(m.from.source.tree.FS, m.to.source.tree.FS, name)
	})
}

// sameText reports whether a file is the same in two trees, line ends aside.
func sameText(a, b fs.FS, name string) bool {
	revisionA, isRevisionA := a.(revfs.FS)
	revisionB, isRevisionB := b.(revfs.FS)
	if isRevisionA && isRevisionB {
		idA, _ := revisionA.FileID(name)
		idB, _ := revisionB.FileID(name)
		if idA == idB {
			return true
		}
	}
	read := func(fsys fs.FS) []byte {
		data, _ := fs.ReadFile(fsys, name) // what mattered was read before
		return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	return bytes.Equal(read(a), read(b))
}
