package policy

import (
	"maps"
	"slices"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/goversion"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// A denial names modules that must not be newly required or built.
type denial struct {
	module string // patterns as in GOPRIVATE
	reason string
}

func (c *Config) hasDenials() bool { return c != nil && len(c.deny) > 0 }

// denialOf returns the first denial that matches a module's path.
func (c *Config) denialOf(path string) (denial, bool) {
	i := slices.IndexFunc(c.deny, func(d denial) bool { return module.MatchPrefixPatterns(d.module, path) })
	if i < 0 {
		return denial{}, false
	}
	return c.deny[i], true
}

// A presence is how far a module is part of one end of a range. The zero value is not at all.
type presence struct {
	required   module.Version // what go.mod files ask for, which differs from the module if that is a replacement
	version    string         // of the module itself
	isRequired bool           // by a main module
	isBuilt    bool
	mayBeBuilt bool // it is built, or nothing that was read rules that out
}

// deniedIn returns the denied modules of a list, which may be nil, by their paths.
// A module that is replaced by a fork is there under both paths.
func (s *subject) deniedIn(l *moddiff.BuildList) map[string]presence {
	denied := map[string]presence{}
	add := func(path string, p presence) {
		if _, ok := s.Config.denialOf(path); !ok || !s.keep(path) && !s.keep(p.required.Path) {
			return
		}
		other := denied[path]
		p.isRequired = p.isRequired || other.isRequired
		p.isBuilt = p.isBuilt || other.isBuilt
		p.mayBeBuilt = p.mayBeBuilt || other.mayBeBuilt
		denied[path] = p
	}
	all := presences(l)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		p := all[path]
		add(path, p)
		if fork := replacementOf(l, p.required); fork.Version != "" {
			p.version = fork.Version
			add(fork.Path, p)
		}
	}
	return denied
}

// presences returns each module that a list, which may be nil, knows of in any scope, by the path that is asked for.
func presences(l *moddiff.BuildList) map[string]presence {
	if l == nil {
		return nil
	}
	versions := map[string]string{}
	isRequired := map[string]bool{}
	if l.Usage != nil {
		for path := range l.Usage.Modules {
			versions[path] = ""
		}
	}
	for _, r := range l.Requires {
		versions[r.Path] = r.Version
		isRequired[r.Path] = true
	}
	for _, m := range l.Modules {
		versions[m.Path] = m.Version
	}
	all := map[string]presence{}
	for path, version := range versions {
		use := l.Usage.Of(path).Use
		isBuilt := use == moddiff.UseBuilt || isProgram(l)
		isKnown := l.Usage != nil && (use != "" || len(l.Usage.Missing)+len(l.Missing) == 0)
		all[path] = presence{
			required:   module.Version{Path: path, Version: version},
			version:    version,
			isRequired: isRequired[path],
			isBuilt:    isBuilt,
			mayBeBuilt: isBuilt || !isKnown,
		}
	}
	if len(l.Members) > 1 { // a workspace's members import each other without a requirement
		for _, path := range l.Members {
			all[path] = presence{required: module.Version{Path: path}, isRequired: true}
		}
	}
	return all
}

// isProgram reports whether a list, which may be nil, is that of a compiled program: all of it is built.
func isProgram(l *moddiff.BuildList) bool {
	return l != nil && l.Scope == moddiff.ScopeBuilt && l.Usage == nil
}

// replacementOf returns what takes the place of a module, also of one that the list's scope leaves out.
func replacementOf(l *moddiff.BuildList, m module.Version) module.Version {
	if listed, ok := l.Lookup(m.Path); ok {
		return listed.Replace
	}
	for _, old := range []module.Version{m, {Path: m.Path}} {
		if i := slices.IndexFunc(l.Replaces, func(r moddiff.Replacement) bool { return r.Old == old }); i >= 0 {
			return l.Replaces[i].New
		}
	}
	return module.Version{}
}

// judgeDenied returns the denied modules that arrive, and the paths of those that may be newly built.
func (s *subject) judgeDenied() (hits []hit, undecided []string) {
	if !s.Config.hasDenials() {
		return nil, nil
	}
	from, to := s.deniedIn(s.From), s.deniedIn(s.To)
	for _, path := range slices.Sorted(maps.Keys(to)) {
		was, is := from[path], to[path]
		switch {
		case is.isRequired && !was.isRequired && !isProgram(s.From):
			hits = append(hits, s.deniedHit(path, is, span.Words("required")))
		case is.isBuilt && !was.mayBeBuilt:
			hits = append(hits, s.deniedHit(path, is, span.Words("built")))
		case is.mayBeBuilt && !was.isBuilt && !s.providesNothing(is.required.Path):
			undecided = append(undecided, path)
		}
	}
	return hits, undecided
}

func (s *subject) deniedHit(path string, p presence, how span.Text) hit {
	d, _ := s.Config.denialOf(path)
	h := hit{module: path, version: p.version, required: p.required.Path}
	if path != h.required {
		how = span.Format("%s in place of %s", how, span.Path(h.required))
	}
	h.what = span.Format("%s is newly %s, and the config denies it%s", versioned(path, p.version), how, quoted(d.reason))
	h.advise(s.fixedBy(path).sentence(), span.Format("Do without it%s.", s.unlessAFixNeedsIt()))
	return h
}

func deniedModules(s *subject) []hit {
	hits, _ := s.judgeDenied()
	return hits
}

// deniedGaps says where a denied module may be newly built, although no go.mod newly requires it.
func (*checker) deniedGaps(subjects []*subject) (gaps []gap) {
	for _, s := range subjects {
		if s.To == nil || !s.Config.hasDenials() {
			continue
		}
		_, undecided := s.judgeDenied()
		hasImports := s.To.Usage != nil || isProgram(s.To)
		seesAllProviders := hasGraph(s.To) || goversion.PrunesGraph(s.To.Go)
		switch {
		case !hasImports && (len(undecided) > 0 || !seesAllProviders):
			gaps = append(gaps, needGap(report.NeedImports))
		case len(undecided) > 0:
			names := nameSome(undecided, span.Path)
			gaps = append(gaps, gap{reason: span.Format("code is unavailable, so %s may be newly built", names)})
		}
	}
	if missing := missingPaths(subjects); len(missing) > 0 {
		gaps = append(gaps, incompleteGap(missing...))
	}
	return gaps
}
