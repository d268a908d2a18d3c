package compare

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/compare/internal/builds"
	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/inspect"
	"github.com/moddiff/moddiff/moddiff"
)

// Show returns how the built files and the licences of one dependency differ in a range, in the order of
// [moddiff.InReadingOrder], or with all, how every file does. The notes say what was compared, a line each.
// Of the options, only those count that choose the main modules and what is built, and Vulns, for the order.
func (e *Engine) Show(ctx context.Context, rng Range, opts Options, path string, all bool) ([]moddiff.FileDiff, []string, error) {
	if err := pairingOf(rng).checkHasFiles(); err != nil {
		return nil, nil, err
	}
	withVulns := opts.Vulns
	opts = Options{Modules: opts.Modules, Workspace: opts.Workspace, AllowIncomplete: opts.AllowIncomplete, Build: opts.Build}
	if !all {
		opts.Vulns = withVulns
		opts.Scope = moddiff.ScopeBuilt
		opts.Inspect = true
	}
	r, err := e.drifts(ctx, rng, opts)
	if err != nil {
		return nil, nil, err
	}
	var known, notes []string
	var shown [][]moddiff.FileDiff
	for _, m := range r.modules {
		pairs, err := e.pairsToShow(ctx, m, opts)
		if err != nil {
			return nil, nil, err
		}
		pair := findPair(pairs, path)
		if pair == nil {
			known = slices.AppendSeq(known, maps.Keys(pairs))
			continue
		}
		patch, note, err := e.showPair(ctx, pair, all)
		if err != nil {
			return nil, nil, err
		}
		if !all {
			if err := e.narrow(ctx, m, opts); err != nil {
				return nil, nil, err
			}
			patch = moddiff.InReadingOrder(patch, m.drift.Vulns)
		}
		if !m.drift.Complete() {
			note += "; files may be missing, as code is unavailable"
		}
		for _, reason := range m.to.buildGaps() {
			note += "; go build may compile other code, as " + reason
		}
		if !slices.ContainsFunc(shown, func(other []moddiff.FileDiff) bool { return samePatch(patch, other) }) {
			shown = append(shown, patch)
			notes = append(notes, note)
		}
	}
	if len(shown) == 0 {
		return nil, nil, newNotDependencyError(path, rng, known)
	}
	return slices.Concat(shown...), notes, nil
}

// samePatch reports whether two patches say the same, in whatever order.
func samePatch(a, b []moddiff.FileDiff) bool {
	byName := func(x, y moddiff.FileDiff) int { return strings.Compare(x.Name, y.Name) }
	same := func(x, y moddiff.FileDiff) bool {
		x.Priority = y.Priority
		return reflect.DeepEqual(x, y)
	}
	return slices.EqualFunc(slices.SortedFunc(slices.Values(a), byName), slices.SortedFunc(slices.Values(b), byName), same)
}

// pairsToShow pairs a module's dependencies, with their built packages if the options read imports.
func (e *Engine) pairsToShow(ctx context.Context, m comparedModule, opts Options) (map[string]*builds.Pair, error) {
	var both [2]builds.Build
	for i, s := range []side{m.from, m.to} {
		s, err := e.built(ctx, s, opts)
		if err != nil {
			return nil, err
		}
		both[i], err = e.locate(s)
		if err != nil {
			return nil, err
		}
	}
	pairs, err := pairBuilds(both[0], both[1])
	maps.DeleteFunc(pairs, func(_ string, p *builds.Pair) bool { return !p.IsRequired() })
	return pairs, err
}

// findPair returns the pair that is about a path, be that a fork's or another major version's, or nil.
func findPair(pairs map[string]*builds.Pair, path string) *builds.Pair {
	pair := cmp.Or(pairs[path], pairOfFork(pairs, path))
	if pair != nil && pair.Successor != nil {
		return pair.Successor
	}
	return pair
}

// pairOfFork returns the first pair of which a side builds the module with this path, or nil.
func pairOfFork(pairs map[string]*builds.Pair, path string) *builds.Pair {
	for _, required := range slices.Sorted(maps.Keys(pairs)) {
		p := pairs[required]
		if p.From.Origin().Path == path || p.To.Origin().Path == path {
			return p
		}
	}
	return nil
}

func (e *Engine) showPair(ctx context.Context, pair *builds.Pair, all bool) (patch []moddiff.FileDiff, note string, err error) {
	code, err := e.openPair(ctx, pair)
	if err != nil {
		return nil, "", err
	}
	defer code.close()
	note = "comparing " + pair.From.Origin().String() + " with " + pair.To.Origin().String()
	if all {
		from, to := code.code[pair.From], code.code[pair.To]
		if pair.Moves() && !code.lacksZip { // vendor/ has only a part
			from, to = from.AsPublished(), to.AsPublished()
			note = "comparing " + pair.From.Origin().Published().String() + " with " + pair.To.Origin().Published().String()
		}
		patch, err = inspect.PatchAll(ctx, from, to)
	} else {
		patch, note, err = showBuilt(ctx, code, note)
	}
	if err != nil {
		return nil, "", code.explain(ctx, err)
	}
	return patch, note, nil
}

// showBuilt returns the patch of what is built, and adds to the note what that does not show.
func showBuilt(ctx context.Context, code *openPair, note string) ([]moddiff.FileDiff, string, error) {
	from, to, err := code.sides((*imports.Graph).Packages)
	if err != nil {
		return nil, "", err
	}
	patch, language, err := inspect.Patch(ctx, from, to)
	if err != nil {
		return nil, "", err
	}
	removed, err := inspect.RemovedNames(ctx, from, to, patch)
	if err != nil {
		return nil, "", err
	}
	if !code.From.IsBuilt() && !code.To.IsBuilt() {
		note += "; none of its packages is built"
	}
	if tags := code.OtherTags(); len(tags) > 0 {
		note += "; more of it is built depending on the tags " + strings.Join(tags, ", ")
	}
	if language.Changed() {
		note += fmt.Sprintf("; it is compiled as Go %s, and was as Go %s", language.To, language.From)
	}
	if slices.ContainsFunc(patch, func(f moddiff.FileDiff) bool { return f.MayBeBuilt }) {
		note += "; an include cannot be followed, so its other changed files may be built, and are shown"
	}
	for _, r := range removed {
		note += "; " + r.Package + " no longer exports " + strings.Join(r.Names, ", ")
	}
	return patch, note, nil
}
