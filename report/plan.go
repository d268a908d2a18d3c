package report

import (
	"io"
	"slices"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/moddiff"
)

// Plans says how to close the vulnerabilities of some revisions.
type Plans struct {
	Plans      []Plan
	Only       []string // the IDs that were asked about; none means all that are imported
	Filtered   bool     // the options leave out some dependencies
	Warnings   []moddiff.Warning
	Incomplete bool // something that a plan needs was unavailable
}

// HasSteps reports whether there is anything to run.
func (p *Plans) HasSteps() bool {
	return slices.ContainsFunc(p.Plans, func(plan Plan) bool { return len(plan.Steps) > 0 })
}

// A Plan is for one module at one revision.
type Plan struct {
	Revision    Revision
	Module, Dir string
	Go          string // the go line before the steps
	Incomplete  bool   // some of the revision's dependencies could not be read
	Narrowed    bool   // the options or the config choose packages or platforms, and others may have more entries

	Steps     []Step     // at most two, in the order to run them
	Open      []OpenVuln // after the last
	Toolchain Toolchain  // before the steps
}

// A Step is bumps that are made together.
type Step struct {
	Go        string // the go line after it
	NeedsGo   string // the Go that it takes to build after it, if that has a newer language version than before
	BuildWith string // as in [Toolchain], after it

	Bumps    []module.Version
	Unused   []module.Version // those that provide no package, so that a later go mod tidy takes them back
	Followed []module.Version // those that a sibling's step forces, and that would bring in an entry or a newer Go
	Commands []string         // lines for sh, from the directory in which the plan was asked for

	Fixes      []moddiff.Vuln
	Avoids     []moddiff.Vuln // those that still cover their modules, and are no longer imported
	Introduces []moddiff.Vuln // imported ones that no version closes
	Siblings   []SiblingEffect

	BuiltMoves int       // how many modules join the build, leave it, or change in it
	Findings   []Finding // of the checklist for a patch release
	NotChecked bool      // a lookup of that checklist failed
}

// A SiblingEffect is what a step does to another module of the project, beyond that module's own plan.
type SiblingEffect struct {
	Module     string
	Go         string         // its go line after the step, if that rises
	Introduces []moddiff.Vuln // imported there, once the steps of all modules are made
}

// A Toolchain is the answer to the vulnerabilities of Go itself.
type Toolchain struct {
	BuiltWith moddiff.GoRelease // the Go that was judged
	BuildWith string            // the first from there on that has none of them; "" if there are none
	Fixes     []string          // their IDs
}

// An OpenVuln is a vulnerability that a plan leaves open.
type OpenVuln struct {
	moddiff.Vuln
	Version string // of Module, if it is a dependency
	Reason  OpenReason

	FixElsewhere module.Version // for OpenNoFix: a fix under another module path, if there is one
	Replacement  module.Version // for OpenReplaced
	Cause        string         // for OpenUnavailable, or OpenNoFix despite FixedIn; untrusted text
}

// An OpenReason is why a plan leaves a vulnerability open.
type OpenReason string

// The reasons.
const (
	OpenNoFix       OpenReason = "no-fix"       // no version closes it, or only one that is retracted or excluded
	OpenUnavailable OpenReason = "unavailable"  // a version that it takes cannot be fetched, or lacks a package
	OpenReplaced    OpenReason = "replaced"     // a fork or a directory is built in the module's place
	OpenAllowed     OpenReason = "allowed"      // by the project's config
	OpenNotImported OpenReason = "not-imported" // none of its packages is built
)

func (p *Plans) writeJSON(w io.Writer, opts Options) error {
	return writeJSON(w, opts, jsonPlans{
		Schema:   1,
		Complete: !p.Incomplete,
		Plans:    each(p.Plans, newJSONPlan),
		Warnings: jsonWarnings(p.Warnings),
	})
}

func newJSONPlan(p Plan) jsonPlan {
	return jsonPlan{
		Revision:  p.Revision.Name,
		Commit:    p.Revision.Commit,
		Module:    p.Module,
		Dir:       p.Dir,
		Steps:     each(p.Steps, newJSONStep),
		Open:      each(p.Open, newJSONOpenVuln),
		BuiltWith: newJSONGo(p.Toolchain.BuiltWith),
		BuildWith: p.Toolchain.BuildWith,
	}
}

func newJSONStep(s Step) jsonStep {
	return jsonStep{
		Go:         s.Go,
		NeedsGo:    s.NeedsGo,
		Commands:   s.Commands,
		Fixes:      distinctIDs(slices.Concat(s.Fixes, s.Avoids)),
		Introduces: distinctIDs(s.Introduces),
		Bumps:      each(s.Bumps, module.Version.String),
		Siblings:   each(s.Siblings, newJSONSibling),
		BuiltMoves: s.BuiltMoves,
		Findings:   each(s.Findings, newJSONFinding),
		BuildWith:  s.BuildWith,
	}
}

func newJSONSibling(e SiblingEffect) jsonSibling {
	return jsonSibling{Module: e.Module, Go: e.Go, Introduces: distinctIDs(e.Introduces)}
}

// distinctIDs returns the sorted IDs of entries, each once. It is never nil, which JSON would write as null.
func distinctIDs(vulns []moddiff.Vuln) []string {
	ids := each(vulns, func(v moddiff.Vuln) string { return v.ID })
	slices.Sort(ids)
	return slices.Compact(ids)
}

func newJSONOpenVuln(v OpenVuln) jsonOpenVuln {
	if v.Own {
		v.Cause = v.detail().String()
	}
	return jsonOpenVuln{
		ID:           v.ID,
		Module:       v.Module,
		Reason:       v.Reason,
		FixElsewhere: v.FixElsewhere.String(),
		Cause:        v.Cause,
	}
}

type (
	jsonPlans struct {
		Schema   int           `json:"schema"`
		Complete bool          `json:"complete"`
		Plans    []jsonPlan    `json:"plans"`
		Warnings []jsonWarning `json:"warnings"`
	}
	jsonPlan struct {
		Revision  string         `json:"revision"`
		Commit    string         `json:"commit,omitempty"`
		Module    string         `json:"module"`
		Dir       string         `json:"dir"`
		Steps     []jsonStep     `json:"steps"`
		Open      []jsonOpenVuln `json:"open"`
		BuiltWith jsonGo         `json:"built_with,omitzero"`
		BuildWith string         `json:"build_with,omitempty"`
	}
	jsonStep struct {
		Go         string        `json:"go"`
		NeedsGo    string        `json:"needs_go,omitempty"`
		Commands   []string      `json:"commands"`
		Fixes      []string      `json:"fixes"`
		Introduces []string      `json:"introduces"`
		Bumps      []string      `json:"bumps"`
		Siblings   []jsonSibling `json:"siblings,omitempty"`
		BuiltMoves int           `json:"built_moves"`
		Findings   []jsonFinding `json:"findings"`
		BuildWith  string        `json:"build_with,omitempty"`
	}
	jsonSibling struct {
		Module     string   `json:"module"`
		Go         string   `json:"go,omitempty"`
		Introduces []string `json:"introduces"`
	}
	jsonOpenVuln struct {
		ID           string     `json:"id"`
		Module       string     `json:"module"`
		Reason       OpenReason `json:"reason"`
		FixElsewhere string     `json:"fix_elsewhere,omitempty"`
		Cause        string     `json:"cause,omitempty"`
	}
)
