package policy

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
	"golang.org/x/sync/errgroup"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// A latestFile is what the go.mod of a module's latest version says of the
// module, or why it could not be read.
type latestFile struct {
	retract    []*modfile.Retract
	deprecated string
	err        error
}

// latestFiles has an entry for the path of every candidate of an active rule.
type latestFiles map[string]*latestFile

// A candidate is a module version to check against its latest go.mod.
type candidate struct {
	module.Version
	required string // the path that go.mod has for it
}

// candidates returns what is built for a module. Like the go command, it also takes
// the left side of a replacement of one version, but not of a whole path.
func (s *subject) candidates(m moddiff.Module) (all []candidate) {
	if m.Replace.Version != "" {
		all = append(all, candidate{m.Replace, m.Path})
	}
	asked := module.Version{Path: m.Path, Version: m.Version}
	if _, whole := s.replaces[module.Version{Path: m.Path}]; !whole && asked != m.Replace {
		all = append(all, candidate{asked, m.Path})
	}
	return all
}

// newlySelected returns the versions that are new at TO.
func newlySelected(s *subject) (all []candidate) {
	for _, row := range s.arrivals() {
		var before moddiff.Module
		if s.From != nil {
			before, _ = s.From.Lookup(row.Required())
		}
		now := s.selected(row.Required())
		found := s.candidates(now)
		if now.Version == before.Version {
			found = found[:1] // only a replacement moved
		}
		all = append(all, found...)
	}
	return all
}

// newlyRequired returns the requirements whose line is new or whose version
// moved, each path once. A new line has no row if the graph had that version.
func newlyRequired(s *subject) (all []candidate) {
	if s.To == nil {
		return nil
	}
	listed := map[module.Version]bool{}
	moved := map[string]bool{}
	if s.From != nil {
		for _, r := range s.From.Requires {
			listed[module.Version{Path: r.Path, Version: r.Version}] = true
		}
	}
	for _, row := range s.arrivals() {
		moved[row.Required()] = true
	}
	for _, r := range s.To.Requires {
		if !listed[module.Version{Path: r.Path, Version: r.Version}] && s.keep(r.Path) {
			moved[r.Path] = true
		}
	}
	for _, m := range s.To.Modules {
		if moved[m.Path] && m.Relation != moddiff.Transitive {
			all = append(all, s.candidates(m)...)
		}
	}
	return slices.CompactFunc(all, func(a, b candidate) bool { return a.Path == b.Path })
}

func (c candidate) hit() hit {
	return hit{module: c.Path, version: c.Version.Version, required: c.required}
}

func retractions(s *subject) (hits []hit) {
	for _, c := range newlySelected(s) {
		why, retracted := s.latest[c.Path].retraction(c.Version.Version)
		if !retracted {
			continue
		}
		h := c.hit()
		h.what = span.Format("%s is retracted by its authors%s", span.Module(c.Version), quoted(why))
		h.advise(span.Words("Move to a version that is not."))
		hits = append(hits, h)
	}
	return hits
}

// retraction reports whether a version is retracted, with the first rationale that is given.
func (f *latestFile) retraction(version string) (why string, retracted bool) {
	for _, r := range f.retract {
		if semver.Compare(r.Low, version) <= 0 && semver.Compare(version, r.High) <= 0 {
			retracted = true
			why = cmp.Or(why, r.Rationale)
		}
	}
	return why, retracted
}

func deprecations(s *subject) (hits []hit) {
	for _, c := range newlyRequired(s) {
		why := s.latest[c.Path].deprecated
		if why == "" {
			continue
		}
		h := c.hit()
		h.what = span.Format("%s is deprecated by its authors%s", span.Path(c.Path), quoted(why))
		h.advise(span.Words("Plan a move away from it."))
		hits = append(hits, h)
	}
	return hits
}

// maxLookups bounds the memory of lookups in flight. The source has its own limit on requests.
const maxLookups = 64

// loadLatest reads the latest go.mod of every module that a rule asks about, each once and all at the same time.
func (c *checker) loadLatest(ctx context.Context) error {
	if c.opts.isOffline() {
		return nil
	}
	var group errgroup.Group
	group.SetLimit(maxLookups)
	for _, r := range rules() {
		for _, path := range askedPaths(r, c.subjectsOf(r)) {
			if c.latest[path] != nil || ctx.Err() != nil {
				continue
			}
			file := &latestFile{}
			c.latest[path] = file
			group.Go(func() error {
				file.err = file.read(ctx, path, c.opts)
				if moddiff.IsChecksumError(file.err) {
					return text.Errorf("cannot use the latest go.mod of %s: %w", path, file.err)
				}
				return ctx.Err()
			})
		}
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// askedPaths returns the modules whose latest go.mod a rule needs, sorted.
func askedPaths(r rule, subjects []*subject) (paths []string) {
	if r.asks == nil {
		return nil
	}
	for _, s := range subjects {
		for _, c := range r.asks(s) {
			paths = append(paths, c.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (f *latestFile) read(ctx context.Context, path string, opts Options) error {
	version, data, err := opts.Latest(ctx, path)
	if err != nil {
		return err
	}
	parsed, err := modfile.ParseLax(path+"@"+version+"/go.mod", data, nil)
	if err != nil {
		return err
	}
	// A lax parser takes almost any text, such as a proxy's error page.
	if parsed.Module == nil {
		return fmt.Errorf("the go.mod of %s has no module line", version)
	}
	f.retract, f.deprecated = parsed.Retract, parsed.Module.Deprecated
	return nil
}

// latestGaps says which of the modules that a rule asks about could not be looked up, and why.
func (c *checker) latestGaps(r rule, subjects []*subject) []gap {
	failed := slices.DeleteFunc(askedPaths(r, subjects), func(path string) bool { return c.latest[path].err == nil })
	if len(failed) == 0 {
		return nil
	}
	why := brief(c.latest[failed[0]].err.Error())
	if len(failed) > 1 {
		why = span.Format("the first: %s", why)
	}
	return []gap{{reason: span.Format("cannot get the latest go.mod of %s (%s)", nameSome(failed, span.Path), why)}}
}
