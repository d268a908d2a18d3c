// Package policy decides which moves of dependencies a release should not make.
package policy

import (
	"context"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// A Preset gives each rule the level that suits a kind of release.
type Preset string

// The presets.
const (
	Patch Preset = "patch"
	Minor Preset = "minor"
)

// PresetFor returns Minor for vX.Y.0 and its pre-releases, also as the tag of a
// module in a directory, and Patch for any other name.
func PresetFor(release string) Preset {
	v := "v" + strings.TrimPrefix(path.Base(release), "v")
	numbers := strings.TrimSuffix(v, semver.Prerelease(v)+semver.Build(v))
	if semver.IsValid(v) && numbers == semver.MajorMinor(v)+".0" {
		return Minor
	}
	return Patch
}

// HasRule reports whether a rule covers a warning, which is then not shown beside the checklist.
func HasRule(w moddiff.Warning) bool {
	return slices.Contains([]moddiff.WarningCode{
		moddiff.WarnMasked, moddiff.WarnReplace, moddiff.WarnUntidy, moddiff.WarnGo, moddiff.WarnVulnPossible,
	}, w.Code)
}

// A Module is one main module, or one workspace, at both ends of a range.
type Module struct {
	Drift    *moddiff.Drift
	From, To *moddiff.BuildList // nil at an end that lacks it
	Config   *Config            // nil if it has none

	Unfiltered *moddiff.Drift // Drift before the filters, and without vulnerabilities; nil if there are no filters

	FromFS, ToFS fs.FS // the revisions' files; nil for an end that has only a build list

	FromPublished, ToPublished module.Version // zero for an end that is no published version

	// Governs marks a committed workspace that builds an earlier module of the list. Only the
	// rules about what is built apply to it, and they repeat none of that module's findings.
	Governs bool

	// InWorkspace marks a module that such a workspace builds.
	InWorkspace bool

	// BuildGaps has a clause for each reason why go build may compile other code than To tells, such as a broken go.work.
	BuildGaps []string

	// Remedies has the fixes that were searched for, of the entries that Drift introduces.
	Remedies map[VulnKey]Remedy

	// LineBefore returns the newest release of the minor line before TO's, and its
	// build list, which is nil if there is no such release or it lacks the module.
	// It is called only for a vX.Y.0, and is nil without a repository.
	LineBefore func(ctx context.Context) (release string, list *moddiff.BuildList, err error)

	// Open looks up the vulnerabilities that are open at TO, in the modules that have a
	// path which keep accepts. It is called only under [Options.Vulns].
	Open func(ctx context.Context, keep func(paths ...string) bool) (OpenVulns, error)
}

// Options say how to check.
type Options struct {
	Preset Preset

	// Release names the release that TO is or is to be, or is "".
	Release string

	// PullRequest says that the range is a proposed change, which answers only for what it moves.
	PullRequest bool

	// Today decides which allowances have ended.
	Today time.Time

	// Vulns is whether each Drift's Vulns were looked up.
	Vulns bool

	// VulnsOffline says that they were asked for, and need the network.
	VulnsOffline bool

	// DescribeNeed, if not nil, says why a rule is not checked when the run lacks what it needs.
	DescribeNeed func(report.Need) string

	// Inspected is whether the rows have their Inspection.
	Inspected bool

	// Latest returns the go.mod of a module's latest version, retracted or not.
	// It is called from many goroutines at once, and is nil while offline.
	Latest func(ctx context.Context, path string) (version string, gomod []byte, err error)

	// GoMod returns the go.mod of a published version. It is called from many goroutines at once.
	GoMod func(ctx context.Context, m module.Version, sum string) ([]byte, error)

	// Exposes, if not nil, reports whether GoMod would name a private module to a proxy or a checksum database.
	Exposes func(path string) bool

	// HasTag reports whether TO's repository has a tag, without asking its remote. It is nil without a repository.
	HasTag func(ctx context.Context, name string) bool

	// Zip opens a module version, whose hash in go.sum is sum. It is called from many goroutines at once.
	Zip func(ctx context.Context, m module.Version, sum string) (fs.FS, io.Closer, error)

	// Keep, if not nil, is the filter that each Drift has been through.
	// Rules that read the build lists apply it there.
	Keep func(path string) bool
}

func (opts Options) isOffline() bool { return opts.Latest == nil }

// A Result is a filled checklist. The caller sets its Identical.
type Result struct {
	report.Checklist

	// LookupFailed is whether a rule went unchecked because a go.mod was unavailable,
	// rather than by the user's choice.
	LookupFailed bool

	// FilesDiffer is whether the range changed a hash in go.sum, or touched a vendor directory.
	FilesDiffer bool
}

// Judged reports whether a rule was on, and saw all that it is about.
func (r *Result) Judged(rule string) bool {
	isOn := func(listed report.Rule) bool { return listed.Name == rule && listed.Level != report.LevelOff }
	hasGap := func(n report.NotChecked) bool { return n.Rule == rule }
	return slices.ContainsFunc(r.Rules, isOn) && !slices.ContainsFunc(r.NotChecked, hasGap)
}

// Failed reports whether the release should be held back.
func (r *Result) Failed(strict bool) bool {
	if strict && r.LookupFailed {
		return true
	}
	return slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Fails(strict) })
}
