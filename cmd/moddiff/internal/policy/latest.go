package policy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
	"golang.org/x/sync/errgroup"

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

// A candidate is a module version to hold against its latest go.mod.
type candidate struct {
	module.Version
	row *moddiff.Row
}

// newlySelected returns what is newly built. Like the go command, it also takes
// the left side of a replacement of one version, but not of a whole path.
func newlySelected(s *subject) (all []candidate) {
	for _, row := range s.arrivals() {
		built, asked := module.Version{Path: row.Path, Version: row.To.Version}, row.To.Replaces
		all = append(all, candidate{built, row})
		if _, whole := s.replaces[module.Version{Path: asked.Path}]; asked.Path == "" || asked == built || whole {
			continue
		}
		if s.From != nil {
			if before, _ := s.From.Lookup(asked.Path); before.Version == asked.Version {
				continue
			}
		}
		all = append(all, candidate{asked, row})
	}
	return all
}

// newlyRequired returns those of newlySelected that go.mod lists, each path once.
func newlyRequired(s *subject) []candidate {
	listed := slices.DeleteFunc(newlySelected(s), func(c candidate) bool { return c.row.Relation == moddiff.Transitive })
	return slices.CompactFunc(listed, func(a, b candidate) bool { return a.Path == b.Path })
}

func (c candidate) hit(message string) hit {
	return hit{module: c.Path, version: c.Version.Version, required: c.row.Required(), message: message}
}

func retractions(s *subject) (hits []hit) {
	for _, c := range newlySelected(s) {
		v := c.Version.Version
		retracted, why := false, ""
		for _, r := range s.latest[c.Path].retract {
			if semver.Compare(r.Low, v) <= 0 && semver.Compare(v, r.High) <= 0 && why == "" {
				retracted, why = true, r.Rationale
			}
		}
		if retracted {
			hits = append(hits, c.hit(fmt.Sprintf("%s %s is retracted by its authors%s. Move to a version that is not.", c.Path, v, quoted(why))))
		}
	}
	return hits
}

func deprecations(s *subject) (hits []hit) {
	for _, c := range newlyRequired(s) {
		if why := s.latest[c.Path].deprecated; why != "" {
			hits = append(hits, c.hit(fmt.Sprintf("%s is deprecated by its authors%s. Plan a move away from it.", c.Path, quoted(why))))
		}
	}
	return hits
}

// quoted sets a stranger's words apart from ours, on one line of bounded length.
func quoted(words string) string {
	if words = brief(words); words == "" {
		return ""
	}
	return ` ("` + strings.TrimSuffix(words, ".") + `")`
}

func brief(s string) string {
	const most = 300
	runes := []rune(text.Line(strings.Join(strings.Fields(s), " ")))
	if len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return string(runes)
}

// lookUp reads the latest go.mod of every module that an active rule asks about, each once.
func lookUp(ctx context.Context, subjects []*subject, opts Options) (latestFiles, error) {
	const inFlight = 64 // bounds memory; the source has its own limit on requests
	files := latestFiles{}
	var group errgroup.Group
	group.SetLimit(inFlight)
	for _, r := range rules() {
		for _, s := range subjects {
			if r.asks == nil || opts.Latest == nil || s.Config.level(r, opts.Preset) == levelOff {
				continue
			}
			for _, c := range r.asks(s) {
				if files[c.Path] != nil || ctx.Err() != nil {
					continue
				}
				file := &latestFile{}
				files[c.Path] = file
				group.Go(func() error {
					file.err = file.read(ctx, c.Path, opts)
					return ctx.Err()
				})
			}
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return files, ctx.Err()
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

// failure says which of paths could not be looked up and why, or is "".
func (files latestFiles) failure(paths []string) string {
	failed := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(paths))), func(path string) bool { return files[path].err == nil })
	if len(failed) == 0 {
		return ""
	}
	why := brief(files[failed[0]].err.Error())
	if len(failed) > 1 {
		why = "the first: " + why
	}
	return fmt.Sprintf("cannot get the latest go.mod of %s (%s)", some(failed), why)
}
