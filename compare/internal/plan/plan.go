// Package plan searches for the smallest bumps that close a module's vulnerabilities,
// and words them as commands. It does no I/O: a [Project] answers its questions.
package plan

import (
	"context"
	"maps"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/internal/goversion"
)

// A Project is one main module. Its functions are called from many goroutines at once.
// An error ends the search, unless it is an [*UnavailableError].
type Project struct {
	// Select returns the state after some bumps, as far as go.mod files tell: no entry is Imported.
	// A bump below the version that another one requires has no effect.
	Select func(ctx context.Context, bumps Bumps) (*State, error)

	// Load is Select with the imports, which takes the modules' code.
	Load func(ctx context.Context, bumps Bumps) (*State, error)

	// After returns the project as it is once the bumps are made.
	After func(ctx context.Context, bumps Bumps) (Project, error)

	// Releases returns what a module has to choose from.
	Releases func(ctx context.Context, path string) (Releases, error)

	// GoLine returns the go line of a module version, or "".
	GoLine func(ctx context.Context, m module.Version) (string, error)
}

// Releases are the versions of a module.
type Releases struct {
	Listed  []string                  // the lowest first
	Refuses func(version string) bool // it is retracted or excluded
}

// FirstFrom returns version or, if that is refused, the next release that is not. It is "" if there is none.
func (r Releases) FirstFrom(version string) string {
	if !r.Refuses(version) {
		return version
	}
	return r.After(version)
}

// After returns the first release above version that is not refused, or "".
func (r Releases) After(version string) string {
	for _, v := range r.Listed {
		isAlike := semver.Prerelease(v) == "" && semver.Build(v) == semver.Build(version) // both +incompatible, or neither
		if isAlike && semver.Compare(v, version) > 0 && !r.Refuses(v) {
			return v
		}
	}
	return ""
}

// An UnavailableError says that a version cannot be fetched, or cannot be built with.
type UnavailableError struct{ Err error }

func (e *UnavailableError) Error() string { return e.Err.Error() }
func (e *UnavailableError) Unwrap() error { return e.Err }

// Bumps has a new version for each module, by the path of the code that is built.
type Bumps map[string]string

// Sorted returns the bumps in the order of their paths.
func (b Bumps) Sorted() (sorted []module.Version) {
	for _, path := range slices.Sorted(maps.Keys(b)) {
		sorted = append(sorted, module.Version{Path: path, Version: b[path]})
	}
	return sorted
}

// String is the same for equal bumps.
func (b Bumps) String() string {
	var words []string
	for _, m := range b.Sorted() {
		words = append(words, m.String())
	}
	return strings.Join(words, " ")
}

// and returns the bumps of both, where those of more win.
func (b Bumps) and(more Bumps) Bumps {
	all := Bumps{}
	maps.Copy(all, b)
	maps.Copy(all, more)
	return all
}

func (b Bumps) without(path string) Bumps {
	rest := maps.Clone(b)
	delete(rest, path)
	return rest
}

// A State is a project after some bumps.
type State struct {
	Go       string            // the go line
	WorkGo   string            // the Go that its workspace needs, if it has one
	Versions map[string]string // by the path of the code that is built
	Entries  []Entry           // sorted by ID and module; none is of Go itself

	// Added has the requirements that are new in go.mod. It is nil from [Project.Select].
	Added Bumps

	// Uses reports whether the code of a path provides any package. It is nil from [Project.Select].
	Uses func(path string) bool

	// Imports reports whether the packages of an entry, which may be another state's, are imported.
	// It is nil from [Project.Select].
	Imports func(Entry) bool
}

// ImportedBeyond returns the entries that s imports and other does not, unless they are allowed.
func (s *State) ImportedBeyond(other *State) []Entry {
	isImported := keysOf(other.Entries, func(e Entry) bool { return e.Imported })
	return slices.DeleteFunc(slices.Clone(s.Entries), func(e Entry) bool {
		return !e.Imported || e.Allowed || isImported[e.Key()]
	})
}

// An Entry is a vulnerability that covers a module of a [State].
type Entry struct {
	vulndb.Match
	Imported   bool
	IsAssumed  bool // it is Imported only for all that is known
	Allowed    bool // the project's config accepts it
	IsFiltered bool // its module is not to be planned for, so it counts only if a bump brings it in
}

// A Key names an entry in one module, at any version.
type Key struct{ ID, Module string }

// Key returns the entry's.
func (e Entry) Key() Key { return Key{e.ID, e.Module} }

// IsFixable reports whether a bump may close the entry, and is to.
func (e Entry) IsFixable() bool { return e.FixedIn != "" && !e.Allowed && !e.IsReplaced() }

// A Stage is the kind of a step.
type Stage int

// The stages, in their order.
const (
	KeepingLanguage Stage = iota
	WithAnyGo
	Stages // how many there are
)

// Demands are what other modules ask of a plan.
type Demands struct {
	// Forced has, for each stage, versions that its step is to reach whatever they close.
	// They are left out if the stage refuses them, or what it takes to close the entries that they bring in.
	Forced [Stages]Bumps

	// Kept has the paths of forced versions that stay bumps, even if other requirements select them for now.
	Kept map[string]bool

	// Held has, for a module's path, the lowest version that needs a newer Go elsewhere.
	Held map[string]Hold
}

// A Hold keeps a version, and those above it, out of the step that keeps the language.
type Hold struct{ Version, Go string }

// heldGo returns the newest Go for which a move from before to after is held, or "".
func (d Demands) heldGo(before, after *State) (newest string) {
	for path, hold := range d.Held {
		isReached := func(s *State) bool { return semver.Compare(s.Versions[path], hold.Version) >= 0 }
		if isReached(after) && !isReached(before) && goversion.IsNewer(hold.Go, newest) {
			newest = hold.Go
		}
	}
	return newest
}

// A Plan has a step for each stage in which there is something to bump.
type Plan struct {
	Start *State
	Steps []Step

	// Unavailable has the cause for each entry that stays open for want of a version.
	Unavailable map[Key]error

	// Refused has the entries that only a retracted or an excluded version closes.
	Refused map[Key]bool
}

// End returns the state after the last step.
func (p *Plan) End() *State { return p.At(WithAnyGo).After }

// At returns the step of a stage. If there is none, it has no bumps, and leaves the state as it was.
func (p *Plan) At(stage Stage) Step {
	none := Step{Stage: stage, After: p.Start}
	for _, step := range p.Steps {
		if step.Stage == stage {
			return step
		}
		if step.Stage < stage {
			none.After = step.After
		}
	}
	return none
}

// A Step is bumps of which none can be dropped or lowered, unless it is forced.
type Step struct {
	Stage  Stage
	Bumps  Bumps
	Forced []string // the sorted paths of those
	After  *State

	NeedsGo string // the Go that it takes to build after it, if that has a newer language version than before

	Fixes      []Entry // as they were before it
	Avoids     []Entry // those that still cover their modules, and are no longer imported
	Introduces []Entry // imported ones that no version closes
}

// Search plans for the entries that are imported or, unless only is nil, for those that it
// accepts. Either way it also closes the imported entries that its own bumps bring in.
func Search(ctx context.Context, project Project, only func(Entry) bool) (*Plan, error) {
	return SearchUnder(ctx, project, only, Demands{})
}

// SearchUnder is [Search] under the demands of other modules.
func SearchUnder(ctx context.Context, project Project, only func(Entry) bool, demands Demands) (*Plan, error) {
	start, err := project.Load(ctx, nil)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Start: start, Unavailable: map[Key]error{}, Refused: map[Key]bool{}}
	for stage := range Stages {
		s := newSearch(remembering(project), plan.End(), only, stage == KeepingLanguage)
		s.demands = demands
		step, err := s.step(ctx, demands.Forced[stage])
		if err != nil {
			return nil, err
		}
		maps.Copy(plan.Unavailable, s.unavailable)
		maps.Copy(plan.Refused, s.refused)
		if len(step.Bumps) == 0 {
			continue
		}
		step.Stage = stage
		plan.Steps = append(plan.Steps, step)
		project, err = project.After(ctx, step.Bumps)
		if err != nil {
			return nil, err
		}
	}
	return plan, nil
}
