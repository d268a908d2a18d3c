package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/compare/internal/inspect/sums"
	"github.com/moddiff/moddiff/compare/internal/inspect/vendored"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/moddiff/modsource"
	"github.com/moddiff/moddiff/report"
)

// The rules that read files beside go.mod.
const (
	ruleChecksum = "checksum"
	ruleVendor   = "vendor"
)

// fileChanges is what the range did to a subject's go.sum and vendor directory, and to its go.mod as outsiders get it.
type fileChanges struct {
	sums      []sums.Change
	vendor    vendored.Result
	consumers consumerFaults
}

// readFiles fills in s.files, as far as the rules are on.
func (s *subject) readFiles(ctx context.Context, opts Options) error {
	on := func(name string) bool { return s.Config == nil || s.Config.levels[name] != levelOff }
	if on(ruleConsumers) && !s.Governs {
		s.files.consumers = s.checkConsumers(ctx, opts)
	}
	if s.FromFS == nil || s.ToFS == nil || s.To == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	after, err := sums.Read(s.ToFS, s.To)
	if err != nil {
		return err
	}
	if on(ruleChecksum) && s.From != nil {
		before, err := sums.Read(s.FromFS, s.From)
		if err != nil {
			return err
		}
		s.files.sums = sums.Changes(before, after)
	}
	if on(ruleVendor) {
		open := func(ctx context.Context, m module.Version) (fs.FS, io.Closer, error) {
			return opts.Zip(ctx, m, after.Zip(m))
		}
		result, err := vendored.Check(ctx, vendored.Side{FS: s.FromFS, List: s.From}, vendored.Side{FS: s.ToFS, List: s.To}, s.keep, open)
		if err != nil {
			return fmt.Errorf("cannot check the vendor directory: %w", err)
		}
		s.files.vendor = *result
	}
	return nil
}

// at returns a place in one of TO's files.
func (s *subject) at(file string, line int) moddiff.Position {
	return moddiff.Position{Revision: s.To.GoPos.Revision, File: file, Line: line}
}

func changedSums(s *subject) (hits []hit) {
	for _, c := range s.files.sums {
		what := c.Module.Path + " " + c.Module.Version
		if c.GoMod {
			what = "the go.mod of " + what
		}
		if s.keep(c.Module.Path) {
			hits = append(hits, hit{
				module: c.Module.Path, version: c.Module.Version, pos: s.at(c.File, c.Number),
				message: fmt.Sprintf("The hash of %s was %s and is now %s. A published version never changes: "+
					"restore the line, and find out where the other code came from.", what, c.Was, c.Hash),
			})
		}
	}
	return hits
}

func vendorProblems(s *subject) (hits []hit) {
	command := "go mod vendor"
	if s.To != nil && isWorkspace(s.To) {
		command = "go work vendor"
	}
	for _, p := range s.files.vendor.Problems {
		advice := ". Run " + command + ", and keep a patch in a fork."
		if len(p.Ignored) > 0 {
			advice = ". Run git add -f " + strings.Join(p.Ignored, " ") + " beside " + path.Base(s.To.GoPos.File) + "."
		}
		h := hit{module: p.Module.Path, version: p.Module.Version, pos: s.at(p.File, p.Line), message: p.Message + advice}
		if m := s.selected(p.Module.Path); m.Replace.Version != "" {
			h.aliases = []string{m.Replace.Path}
		}
		hits = append(hits, h)
	}
	for _, u := range s.files.vendor.Unavailable {
		if isBadZip(u.Err) {
			hits = append(hits, hit{
				module: u.Module.Path, version: u.Module.Version, pos: s.position(u.Module.Path),
				message: fmt.Sprintf("%s %s is vendored, but its zip cannot be trusted: %s. Restore its line in go.sum, or ask who runs the proxy.",
					u.Module.Path, u.Module.Version, brief(u.Err.Error())),
			})
		}
	}
	return hits
}

func isBadZip(err error) bool {
	_, bad := errors.AsType[*modsource.BadZipError](err)
	return bad
}

// skipFileGaps lists a rule that reads files of its own as not checked, if it could not judge them all.
func (r *Result) skipFileGaps(rule rule, subjects []*subject, offline bool) {
	var gaps []gap
	switch rule.name {
	case ruleVendor:
		gaps = vendorGaps(subjects, offline)
	case ruleConsumers:
		for _, s := range subjects {
			gaps = append(gaps, s.files.consumers.gaps...)
		}
	}
	var reasons []string
	seen := map[string]bool{}
	for _, g := range gaps {
		r.LookupFailed = r.LookupFailed || !g.byChoice
		if !seen[g.reason] {
			seen[g.reason] = true
			reasons = append(reasons, g.reason)
		}
	}
	const shown = 3
	if len(reasons) > shown {
		reasons = append(reasons[:shown], fmt.Sprintf("and %d more", len(reasons)-shown))
	}
	if len(reasons) > 0 {
		r.skip(rule, strings.Join(reasons, "; "))
	}
}

// A gap is why a rule could not judge something that it is about.
type gap struct {
	reason   string
	byChoice bool // it follows from what the user asked for, and so passes a strict check
}

// lookupGap returns the gap that a failed download leaves.
func lookupGap(offline bool, what string, err error) gap {
	if offline {
		return gap{reason: report.NeedsNetwork, byChoice: true}
	}
	return gap{reason: what + ": " + brief(err.Error())}
}

func vendorGaps(subjects []*subject, offline bool) (gaps []gap) {
	var paths []string
	var first error
	compared := map[string]bool{}
	for _, s := range subjects {
		compared[s.files.vendor.Compared] = true
	}
	for _, s := range subjects {
		for _, u := range s.files.vendor.Unavailable {
			if !isBadZip(u.Err) {
				paths = append(paths, u.Module.Path)
				first = cmp.Or(first, u.Err)
			}
		}
		for _, skipped := range s.files.vendor.Skipped {
			if skipped.Foreign == "" || !compared[skipped.Foreign] {
				gaps = append(gaps, gap{reason: brief(skipped.Reason), byChoice: skipped.Unused})
			}
		}
	}
	if first != nil {
		gaps = append(gaps, lookupGap(offline, "cannot get the zip of "+nameSome(paths), first))
	}
	return gaps
}
