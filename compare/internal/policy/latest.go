package policy

import (
	"context"
	"errors"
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
	listed, moved := map[module.Version]bool{}, map[string]bool{}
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

func (c candidate) hit(message string) hit {
	return hit{module: c.Path, version: c.Version.Version, required: c.required, message: message}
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

// quoted quotes untrusted text, on one line of bounded length.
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
			if r.asks == nil || opts.Latest == nil || s.Config.level(r, opts) == levelOff {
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
					if _, forged := errors.AsType[*moddiff.ChecksumError](file.err); forged {
						return fmt.Errorf("cannot use the latest go.mod of %s: %w", c.Path, file.err)
					}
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
	return fmt.Sprintf("cannot get the latest go.mod of %s (%s)", nameSome(failed), why)
}
