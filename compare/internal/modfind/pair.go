package modfind

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/moddiff/moddiff/internal/text"
)

// An End is the files at one end of a range. The zero End has none.
type End struct {
	Name string
	FS   fs.FS
}

// A Pattern is a directory from the root, alone or with all below it.
type Pattern struct {
	Dir   string
	Below bool
}

// A Place is where a build list is resolved. Its Dir is "" if there is none.
type Place struct {
	Dir       string
	Workspace bool
}

// A Pair is one module or workspace at both ends of a range.
type Pair struct{ From, To Place }

// A NoMatchError reports a pattern that finds nothing at either end.
type NoMatchError struct{ Pattern Pattern }

func (e *NoMatchError) Error() string { return "nothing matches " + e.Pattern.Dir }

// Modules returns the modules that the patterns find at either end, in the
// order of their directories. One that moved is followed by its path.
func Modules(from, to End, patterns []Pattern) ([]Pair, error) {
	if len(patterns) == 1 && !patterns[0].Below { // the usual case needs no module's path
		switch place := (Place{Dir: patterns[0].Dir}); {
		case !has(to.FS, place.Dir, "go.mod"):
		case from.FS == nil:
			return []Pair{{To: place}}, nil
		case has(from.FS, place.Dir, "go.mod"):
			return []Pair{{place, place}}, nil
		}
	}
	var before, after []Module
	for _, p := range patterns {
		b, err := from.find(p)
		if err != nil {
			return nil, err
		}
		a, err := to.find(p)
		if err != nil {
			return nil, err
		}
		if len(b)+len(a) == 0 {
			return nil, &NoMatchError{p}
		}
		before = append(before, b...)
		after = append(after, a...)
	}
	before, after = distinct(before), distinct(after)

	var pairs []Pair
	for _, same := range []func(b, a Module) bool{
		func(b, a Module) bool { return b == a },
		func(b, a Module) bool { return b.Path == a.Path && b.Path != "" },
		func(b, a Module) bool { return b.Dir == a.Dir },
	} {
		before = slices.DeleteFunc(before, func(b Module) bool {
			i := slices.IndexFunc(after, func(a Module) bool { return same(b, a) })
			if i >= 0 {
				pairs = append(pairs, Pair{Place{Dir: b.Dir}, Place{Dir: after[i].Dir}})
				after = slices.Delete(after, i, i+1)
			}
			return i >= 0
		})
	}

	// What is left came or went, unless it crossed the border of the patterns.
	wentTo, cameFrom := to.follower(from), from.follower(to)
	for _, b := range before {
		dir, err := wentTo(b)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, Pair{Place{Dir: b.Dir}, Place{Dir: dir}})
	}
	for _, a := range after {
		dir, err := cameFrom(a)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, Pair{Place{Dir: dir}, Place{Dir: a.Dir}})
	}
	slices.SortFunc(pairs, func(a, b Pair) int {
		return compareDirs(cmp.Or(a.To.Dir, a.From.Dir), cmp.Or(b.To.Dir, b.From.Dir))
	})
	return pairs, nil
}

func (e End) find(p Pattern) ([]Module, error) {
	if p.Below {
		found, err := Below(e.FS, p.Dir)
		if err != nil {
			return nil, text.Errorf("%s: cannot look for modules: %w", e.Name, err)
		}
		return found, nil
	}
	if !has(e.FS, p.Dir, "go.mod") {
		return nil, nil
	}
	modulePath, _ := PathOf(e.FS, p.Dir) // resolving it reports the error
	return []Module{{p.Dir, modulePath}}, nil
}

// follower returns a function that finds, at e, a module of the other end: the
// only one with its path, unless the other end has that one too. It gives "" for none.
func (e End) follower(other End) func(Module) (string, error) {
	all := sync.OnceValues(func() ([]Module, error) { return e.find(Pattern{".", true}) })
	return func(m Module) (string, error) {
		candidates, err := all()
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(c Module) bool {
			if c.Path != m.Path || c.Path == "" {
				return true
			}
			stayed, _ := PathOf(other.FS, c.Dir)
			return stayed == c.Path
		})
		if len(candidates) != 1 {
			return "", err
		}
		return candidates[0].Dir, err
	}
}

func distinct(modules []Module) []Module {
	slices.SortFunc(modules, func(a, b Module) int { return compareDirs(a.Dir, b.Dir) })
	return slices.Compact(modules)
}

// compareDirs puts the root first.
func compareDirs(a, b string) int {
	return strings.Compare(strings.TrimPrefix(a+"/", "./"), strings.TrimPrefix(b+"/", "./"))
}

// Workspaces returns the workspace that each pattern's directory is in. An end
// that has no go.work gets what the go command would use there: the nearest module.
func Workspaces(from, to End, patterns []Pattern) ([]Pair, error) {
	var pairs []Pair
	for _, p := range patterns {
		place := func(e End) Place {
			if dir := Nearest(p.Dir, "go.work", e.FS); dir != "" {
				return Place{Dir: dir, Workspace: true}
			}
			return Place{Dir: Nearest(p.Dir, "go.mod", e.FS)}
		}
		pair := Pair{place(from), place(to)}
		if !pair.From.Workspace && !pair.To.Workspace {
			return nil, &NoMatchError{p}
		}
		if !slices.Contains(pairs, pair) {
			pairs = append(pairs, pair)
		}
	}
	return pairs, nil
}
