package compare

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// Options say what one call is to find. The zero value compares the whole build
// lists of the nearest module.
type Options struct {
	Modules         []string      // directories of modules; "dir/..." is all below dir
	Touched         bool          // without Modules, compare the nearest module, if any, and each that the range touches
	Skip            []string      // globs of directories that "dir/..." and Touched leave out, with all below them
	Merge           bool          // report all modules as one, with each distinct row once
	Workspace       bool          // resolve go.work as one build list
	Scope           moddiff.Scope // "" is the whole build list
	AllowIncomplete bool          // mark the report as incomplete if a file is unavailable, and go on

	Include, Exclude []string      // module patterns, as in GOPRIVATE
	Omit             []report.List // lists whose rows are dropped

	Imports bool  // give each side of a row its use
	Inspect bool  // and look inside the rows that are not unused; it implies Imports
	Build   Build // what is built, for that and for [moddiff.ScopeBuilt]

	Causes  bool   // give each row its cause
	Commits bool   // and the commits that moved it, if the sources have a history
	Vulns   bool   // look up the vulnerabilities that are fixed and introduced
	Why     string // narrow the report to this dependency, and explain it
	Check   *Check // run the release checklist

	Today time.Time // decides which entries of a config's allow have ended; zero is now
}

func (o Options) today() time.Time {
	if o.Today.IsZero() {
		return time.Now()
	}
	return o.Today
}

func (o Options) scope() moddiff.Scope { return cmp.Or(o.Scope, moddiff.ScopeAll) }

// resolvedScope is the scope of the list that the resolver is asked for.
func (o Options) resolvedScope() moddiff.Scope {
	if o.Scope == moddiff.ScopeBuilt {
		return moddiff.ScopeAll
	}
	return o.scope()
}

func (o Options) explains() bool { return o.Causes || o.Commits || o.Why != "" }

// keeps reports whether Include and Exclude let through a module that has these paths.
func (o Options) keeps(paths ...string) bool {
	matches := func(patterns []string) bool {
		return slices.ContainsFunc(paths, func(p string) bool {
			return p != "" && module.MatchPrefixPatterns(strings.Join(patterns, ","), p)
		})
	}
	return (len(o.Include) == 0 || matches(o.Include)) && !matches(o.Exclude)
}

// choosesSeveral reports whether the options may choose more than one module.
func (o Options) choosesSeveral() bool {
	isWildcard := func(dir string) bool { return strings.HasSuffix(dir, "...") }
	return o.Workspace || len(o.Modules) > 1 || slices.ContainsFunc(o.Modules, isWildcard)
}

// keptWarnings returns the warnings that are about no module, or about one that the options keep.
func (o Options) keptWarnings(all []moddiff.Warning) []moddiff.Warning {
	return slices.DeleteFunc(slices.Clone(all), func(w moddiff.Warning) bool {
		return w.Module != "" && !o.keeps(w.Module)
	})
}
