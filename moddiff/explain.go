package moddiff

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// The chains of a deep graph are quadratic in size. If those of a drift have over
// maxLinks links together, the ones that are longer than shortChain are left out.
const (
	maxLinks   = 500_000
	shortChain = 100
)

// Explain sets d.Causes, so that every row has exactly one cause, and
// the Chain of every row. The lists are those that [Compare] made d from; under
// [ScopeBuilt], the whole ones that those were cut from. It fails only if one
// of them was resolved with a [Store].
//
// If the chains have over 500,000 links together, a row whose chain has over 100
// gets none. [BuildList.Chain] has no such limit.
func Explain(d *Drift, from, to *BuildList) error {
	e := &explainer{rows: map[string][]*Row{}, causes: map[*Row]edit{}}
	for _, l := range []*BuildList{from, to} {
		if l != nil && l.graph == nil {
			return errors.New("cannot explain a build list that was not resolved with its graph")
		}
	}
	e.from.BuildList, e.to.BuildList = cmp.Or(from, noModule()), cmp.Or(to, noModule())
	e.from.chains, e.to.chains = newChains(e.from.BuildList, e.moved), newChains(e.to.BuildList, e.moved)
	e.pruning = pruningEdit(e.from.BuildList, e.to.BuildList)

	rows := d.Rows()
	links := 0
	for _, row := range rows {
		here, _, target := e.sides(row)
		links += here.chains[target].length
		e.rows[target.Path] = append(e.rows[target.Path], row)
	}
	byEdit := map[edit]*Cause{}
	d.Causes = nil
	for _, row := range rows {
		if here, _, target := e.sides(row); links <= maxLinks || here.chains[target].length <= shortChain {
			row.Chain = here.chains.to(target)
		}
		key := e.cause(row)
		if byEdit[key] == nil {
			byEdit[key] = &Cause{Kind: key.kind, Module: key.module, Change: key.Change}
			d.Causes = append(d.Causes, byEdit[key])
		}
		byEdit[key].Rows = append(byEdit[key].Rows, row)
	}
	sortCauses(d.Causes)
	e.setForcedBy(d.Causes)
	return nil
}

func sortCauses(causes []*Cause) {
	slices.SortStableFunc(causes, func(a, b *Cause) int {
		return cmp.Or(len(b.Rows)-len(a.Rows), cmp.Compare(a.Module, b.Module))
	})
}

// noModule stands for the side on which a module does not exist.
func noModule() *BuildList {
	mm := newMainModules("")
	mm.list.main, mm.workspace = mm, true
	_, _ = mm.selectWith(listedOnly{}) // an empty workspace has nothing to fail on
	return mm.list
}

// An edit is the identity of a Cause.
type edit struct {
	kind   CauseKind
	module string
	Change
}

type explainer struct {
	from, to side
	pruning  edit              // zero unless a go line turned pruning on or off
	rows     map[string][]*Row // by the path that is required
	causes   map[*Row]edit     // zero while it is being computed
}

type side struct {
	*BuildList
	chains chains
}

// line returns a path's require line, if the scope includes it.
func (s side) line(path string) Requirement {
	if r := s.main.required[path]; !r.Indirect || s.Scope != ScopeDirect {
		return r
	}
	return Requirement{}
}

func (s side) has(path string) bool {
	_, ok := s.Lookup(path)
	return ok || slices.Contains(s.Members, path)
}

// sides returns the side with the version that the other lacks, the other, and that version.
func (e *explainer) sides(row *Row) (here, there side, target module.Version) {
	if row.To.Version == "" || row.Downgrade {
		return e.from, e.to, row.From.selected(row.Path)
	}
	return e.to, e.from, row.To.selected(row.Path)
}

func (e *explainer) moved(path string) bool { return e.requirement(path).Changed() }

// requirement returns the edit of a path's require line.
func (e *explainer) requirement(path string) edit {
	before, after := e.from.line(path), e.to.line(path)
	kind := CauseDirect
	if cmp.Or(after, before).Indirect {
		kind = CauseIndirect
	}
	return edit{kind, path, Change{before.Version, after.Version}}
}

func pruningEdit(from, to *BuildList) edit {
	for _, path := range to.Members {
		old := path
		if len(from.Members) == 1 && len(to.Members) == 1 {
			old = from.Members[0] // a lone module may have changed its path
		}
		if s, ok := from.main.members[old]; ok && s.Pruned != to.main.members[path].Pruned {
			return edit{kind: CauseGo, Change: Change{from.main.goLines[old], to.main.goLines[path]}}
		}
	}
	return edit{}
}

func (e *explainer) cause(row *Row) edit {
	if c, ok := e.causes[row]; ok {
		return c
	}
	e.causes[row] = edit{}
	here, there, target := e.sides(row)
	if winner, ok := there.Lookup(target.Path); ok && semver.Compare(winner.Version, target.Version) > 0 {
		// This is an upgrade, which a replacement of one version turned into a removal or a downgrade.
		here, there = there, here
		target.Version = winner.Version
	}
	end := here.chains[target]
	c, ok := e.replaced(target.Path)
	if !ok && e.unmoved(target.Path) {
		c = edit{kind: CauseImports}
		ok = true
	}
	if !ok {
		c, ok = e.firstBreak(cmp.Or(end.head, target.Path), here.chains.backward(target), here, there)
	}
	if !ok && end.length > 1 {
		// Nothing on the chain was edited, so the other side only lists the
		// second last link. Whatever made this side load it is the cause.
		if route := here.graph.LoadedBy(end.parent); len(route) > 0 {
			route = append(route[1:], end.parent, target)
			head := route[0].Path
			slices.Reverse(route)
			c, ok = e.firstBreak(head, slices.Values(route), here, there)
		}
	}
	switch {
	case ok:
	case e.pruning.kind != "":
		c = e.pruning
	case e.from.main.workspace || e.to.main.workspace:
		c = edit{kind: CauseWorkspace}
	default: // raising an untidy module's requirements can drop the module that raised them from the graph
		c = edit{kind: CauseUntidy}
	}
	e.causes[row] = c
	return c
}

// unmoved reports whether both lists have the same entry for a path. Only [ScopeBuilt] gives that a row.
func (e *explainer) unmoved(path string) bool {
	before, inFrom := e.from.Lookup(path)
	after, inTo := e.to.Lookup(path)
	return inFrom && inTo && before.Version == after.Version && sameTarget(before.Replace, after.Replace)
}

// firstBreak finds why a chain of one side does not hold on the other. It goes
// from the end: the nearest break explains most.
func (e *explainer) firstBreak(headPath string, backward iter.Seq[module.Version], here, there side) (edit, bool) {
	head := e.requirement(headPath)
	atEnd := true
	for m := range backward {
		if !atEnd {
			if c, ok := e.goModEdit(m); ok {
				return c, true
			}
			if c, ok := e.rowCause(m, here); ok {
				return c, true
			}
			if there.graph.Listed(m) && !there.graph.Loaded(m) {
				if e.pruning.kind != "" {
					return e.pruning, true
				}
				if !head.Changed() && e.moved(m.Path) {
					return e.requirement(m.Path), true
				}
			}
		}
		atEnd = false
		if there.main.excluded[m] {
			if there.BuildList == e.to.BuildList {
				return edit{CauseExclude, m.Path, Change{To: m.Version}}, true
			}
			return edit{CauseExclude, m.Path, Change{From: m.Version}}, true
		}
	}
	return head, head.Changed()
}

// rowCause returns the cause of m's own row, if m is selected here and has one.
func (e *explainer) rowCause(m module.Version, here side) (edit, bool) {
	if selected, _ := here.Lookup(m.Path); selected.Version == m.Version {
		for _, row := range e.rows[m.Path] {
			if c := e.cause(row); c.kind != "" {
				return c, true
			}
		}
	}
	return edit{}, false
}

// replaced returns the edit of a replacement that changes what is built for a
// path which both sides have.
func (e *explainer) replaced(path string) (edit, bool) {
	before, inFrom := e.from.Lookup(path)
	after, inTo := e.to.Lookup(path)
	if !inFrom || !inTo || sameTarget(before.Replace, after.Replace) {
		return edit{}, false
	}
	for _, v := range []string{before.Version, after.Version} {
		m := module.Version{Path: path, Version: v}
		if !sameTarget(e.from.main.replacement(m).New, e.to.main.replacement(m).New) {
			return replaceEdit(path, before.Replace, after.Replace), true
		}
	}
	return edit{}, false
}

// goModEdit returns the edit that gives m another go.mod on each side.
func (e *explainer) goModEdit(m module.Version) (edit, bool) {
	before, after := e.from.main.replacement(m), e.to.main.replacement(m)
	oldHash, loadedBefore := e.from.main.directories[before.dir]
	newHash, loadedAfter := e.to.main.directories[after.dir]
	switch {
	case !e.from.has(m.Path) || !e.to.has(m.Path): // it was added or removed with whatever requires it
	case !sameTarget(before.New, after.New):
		if c, ok := e.replaced(m.Path); ok {
			return c, true
		}
		return replaceEdit(m.Path, before.New, after.New), true
	case loadedBefore && loadedAfter && oldHash != newHash:
		return edit{CauseDirectory, m.Path, Change{after.New.Path, after.New.Path}}, true
	}
	return edit{}, false
}

func replaceEdit(path string, before, after module.Version) edit {
	format := func(m module.Version) string {
		if m.Path == path {
			return m.Version
		}
		return strings.TrimSuffix(m.Path+" "+m.Version, " ")
	}
	return edit{CauseReplace, path, Change{format(before), format(after)}}
}
