// Package policy decides which moves of dependencies a release should not make.
package policy

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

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
	if semver.IsValid(v) && strings.TrimSuffix(v, semver.Prerelease(v)+semver.Build(v)) == semver.MajorMinor(v)+".0" {
		return Minor
	}
	return Patch
}

// A level is how much a rule or a finding weighs.
type level string

// A rule has one of the first three levels, a finding one of the first two or the last.
const (
	levelError   level = report.LevelError
	levelWarning level = report.LevelWarning
	levelOff     level = report.LevelOff
	levelAllowed level = report.LevelAllowed
)

// rank orders levels, the most severe first.
func (l level) rank() int {
	return slices.Index([]level{levelError, levelWarning, levelAllowed, levelOff}, l)
}

// HasRule reports whether a warning is the checklist's to show, or to leave out.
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

	FromFS, ToFS fs.FS // the revisions' files; nil for an end that has only a build list

	FromPublished, ToPublished module.Version // zero for an end that is no published version

	// Governs says that this is a committed workspace, as it builds an earlier module of the list, which is then InWorkspace.
	// Only the rules about what is built apply to it, and they repeat none of that module's findings.
	Governs, InWorkspace bool

	BrokenWorkspace bool // a go.work governs the module, and cannot be used

	// LineBefore returns the newest release of the minor line before TO's, and its
	// build list, which is nil if there is no such release or it lacks the module.
	// It is called only for a vX.Y.0, and is nil without a repository.
	LineBefore func(ctx context.Context) (release string, list *moddiff.BuildList, err error)
}

// Options say how to check.
type Options struct {
	Preset Preset

	// Release names the release that TO is or is to be, or is "".
	Release string

	// Vulns is whether each Drift's Vulns were looked up.
	Vulns bool

	// VulnsOffline says that they were asked for, and need the network.
	VulnsOffline bool

	// DescribeNeed, if not nil, words why a rule that has a need is not checked.
	DescribeNeed func(report.Need) string

	// Inspected is whether the rows have their Inspection.
	Inspected bool

	// Latest returns the go.mod of a module's latest version, retracted or not.
	// It is called from many goroutines at once, and is nil while offline.
	Latest func(ctx context.Context, path string) (version string, gomod []byte, err error)

	// GoMod returns the go.mod of a published version. It is called from many goroutines at once.
	GoMod func(ctx context.Context, m module.Version, sum string) ([]byte, error)

	// HasTag reports whether TO's repository has a tag, without asking its remote. It is nil without a repository.
	HasTag func(ctx context.Context, name string) bool

	// Zip opens a module version, whose hash in go.sum is sum. It is called from many goroutines at once.
	Zip func(ctx context.Context, m module.Version, sum string) (fs.FS, io.Closer, error)

	// Keep, if not nil, is the filter that each Drift has been through.
	// Rules that read the build lists apply it there.
	Keep func(path string) bool
}

// A Result is a filled checklist. The caller sets its Identical.
type Result struct {
	report.Checklist

	// LookupFailed is whether a rule went unchecked because a go.mod was unavailable,
	// rather than by the user's choice.
	LookupFailed bool

	// FilesDiffer is whether the range changed a hash in go.sum, or touched a vendor directory.
	FilesDiffer bool
}

// Failed reports whether the release should be held back.
func (r *Result) Failed(strict bool) bool {
	return strict && r.LookupFailed || slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Fails(strict) })
}

// Check applies every rule to every module. It fails only if ctx ends, or a revision's file cannot be read.
//
// Findings are sorted by level, then by rule. A rule for which the modules'
// configs differ is listed at its most severe level.
func Check(ctx context.Context, modules []Module, opts Options) (*Result, error) {
	subjects := make([]*subject, len(modules))
	for i, m := range modules {
		subjects[i] = newSubject(m, opts)
	}
	latest, err := lookUp(ctx, subjects, opts)
	if err != nil {
		return nil, err
	}
	for _, s := range subjects {
		s.latest = latest
	}
	if err := loadLinesBefore(ctx, subjects, opts); err != nil {
		return nil, err
	}
	result := &Result{Checklist: report.Checklist{Preset: string(opts.Preset)}}
	for _, s := range subjects {
		if err := s.readFiles(ctx, opts); err != nil {
			return nil, err
		}
		result.FilesDiffer = result.FilesDiffer || len(s.files.sums) > 0 || s.files.vendor.Touched
	}
	for _, r := range rules() {
		if r.appliesTo(opts.Release) {
			result.apply(r, subjects, opts)
		}
	}
	slices.SortStableFunc(result.Findings, func(a, b report.Finding) int {
		return cmp.Compare(level(a.Level).rank(), level(b.Level).rank())
	})
	return result, nil
}

func (r *Result) apply(rule rule, subjects []*subject, opts Options) {
	worst := levelOff
	var active []*subject
	for _, s := range subjects {
		level := s.Config.level(rule, opts)
		if level != levelOff && (!s.Governs || rule.judgesWorkspace()) {
			active = append(active, s)
		}
		if level.rank() < worst.rank() {
			worst = level
		}
	}
	if worst == levelOff && rule.patch == levelOff {
		return // a rule that only a config turns on is not listed without one
	}
	meaning, remedy := help(rule.name)
	r.Rules = append(r.Rules, report.Rule{Name: rule.name, Summary: rule.summary, Level: string(worst), Description: meaning, Help: remedy})
	switch {
	case worst == levelOff:
		return
	case rule.needs == needsLatest && opts.Latest == nil:
		r.need(rule, report.NeedNetwork, report.NeedsNetwork, opts)
		return
	case rule.needs == needsVulns && opts.VulnsOffline:
		r.need(rule, report.NeedNetwork, report.NeedsNetwork, opts)
		return
	case rule.needs == needsVulns && !opts.Vulns:
		r.need(rule, report.NeedVulns, report.NeedsVulns, opts)
		return
	case rule.needs == needsLineBefore && active[0].LineBefore == nil:
		r.skip(rule, "needs a repository's tags")
		return
	case rule.needs == needsInspection && !opts.Inspected:
		r.need(rule, report.NeedInspection, report.NeedsInspect, opts)
		return
	case rule.needs == needsFiles && (active[0].FromFS == nil || active[0].ToFS == nil):
		r.skip(rule, "needs the files of both sides")
		return
	case rule.name == ruleSkew && mainModules(modulesOnly(subjects)) < 2:
		r.need(rule, report.NeedModules, report.NeedsModules, opts)
		return
	case rule.name == ruleSkew:
		findSkews(modulesOnly(subjects), func(s *subject) bool { return s.Config.level(rule, opts) != levelOff })
	case rule.needs == needsGraph && !slices.Contains([]moddiff.Scope{moddiff.ScopeAll, moddiff.ScopeBuilt}, cmp.Or(active[0].To, active[0].From).Scope):
		r.need(rule, report.NeedGraph, report.NeedsGraph, opts)
		return
	}
	r.addFindings(rule, active, opts)
	r.skipFileGaps(rule, active, opts.Latest == nil)
	if gaps := findGaps(rule, active); len(gaps) > 0 {
		r.skip(rule, strings.Join(gaps, "; "))
		r.LookupFailed = true
	}
}

// addFindings runs a rule. A workspace's finding that is already there can only raise its level.
func (r *Result) addFindings(rule rule, subjects []*subject, opts Options) {
	type key struct{ module, version, message string }
	indexOf := map[key]int{}
	for _, s := range subjects {
		for _, h := range rule.find(s) {
			if s.uncertain[h.required] && rule.needs != needsGoMod {
				continue // the rule is listed as not checked
			}
			k := key{h.module, h.version, h.message}
			if h.pos.File == "" {
				h.pos = s.position(h.required)
			}
			if h.pos.Line == 0 && s.selected(h.required).Relation == moddiff.Transitive {
				h.message += " It is not in go.mod: moddiff why shows what requires it."
			}
			f := s.Config.finding(rule, opts, s.discountUnused(rule, h))
			i, repeated := indexOf[k]
			switch {
			case !repeated || !s.Governs:
				indexOf[k] = len(r.Findings)
				r.Findings = append(r.Findings, f)
			case level(f.Level).rank() < level(r.Findings[i].Level).rank():
				r.Findings[i] = f
			}
		}
	}
}

func (r *Result) need(rule rule, need report.Need, reason string, opts Options) {
	if opts.DescribeNeed != nil {
		reason = opts.DescribeNeed(need)
	}
	r.NotChecked = append(r.NotChecked, report.NotChecked{Rule: rule.name, Need: need, Reason: reason})
}

func (r *Result) skip(rule rule, reason string) {
	r.NotChecked = append(r.NotChecked, report.NotChecked{Rule: rule.name, Reason: reason})
}

// findGaps says what kept a rule from seeing everything that it is about.
func findGaps(rule rule, subjects []*subject) []string {
	var gaps, missing, asked []string
	for _, s := range subjects {
		for _, m := range s.Drift.Missing {
			missing = append(missing, m.Module.Path)
		}
		if rule.needs == needsLineBefore && s.before.err != nil {
			gaps = append(gaps, "cannot resolve the release of the line before: "+brief(s.before.err.Error()))
		}
		if rule.needs == needsInspection {
			gaps = append(gaps, s.uninspected()...)
		} else if s.BrokenWorkspace && rule.judgesWorkspace() {
			gaps = append(gaps, "its go.work cannot be used")
		}
		if rule.asks != nil {
			for _, c := range rule.asks(s) {
				asked = append(asked, c.Path)
			}
		}
	}
	if len(missing) > 0 && rule.needs != needsGoMod && rule.needs != needsFiles {
		gaps = append(gaps, "the build list is incomplete without the go.mod of "+nameSome(missing))
	}
	if failure := subjects[0].latest.failure(asked); failure != "" {
		gaps = append(gaps, failure)
	}
	return slices.Compact(gaps)
}

// nameSome names a few paths, and counts many.
func nameSome(paths []string) string {
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	if len(paths) <= 3 {
		return strings.Join(paths, ", ")
	}
	return fmt.Sprintf("%s and %d other modules", paths[0], len(paths)-1)
}
