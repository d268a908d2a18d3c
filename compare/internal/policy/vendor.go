package policy

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"path"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/inspect/sums"
	"github.com/moddiff/moddiff/compare/internal/inspect/vendored"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
)

// loadVendor compares what the range did to each vendor directory with the modules' zips.
func (c *checker) loadVendor(ctx context.Context, subjects []*subject) error {
	for _, s := range subjects {
		if !s.hasFiles() || s.To == nil {
			continue
		}
		recorded, err := sums.Read(s.ToFS, s.To)
		if err != nil {
			return err
		}
		open := func(ctx context.Context, m module.Version) (fs.FS, io.Closer, error) {
			return c.opts.Zip(ctx, m, recorded.Zip(m))
		}
		from := vendored.Side{FS: s.FromFS, List: s.From}
		to := vendored.Side{FS: s.ToFS, List: s.To}
		result, err := vendored.Check(ctx, from, to, s.keep, open)
		if err != nil {
			return text.Errorf("cannot check the vendor directory: %w", err)
		}
		s.vendor = *result
	}
	return nil
}

func vendorProblems(s *subject) (hits []hit) {
	for _, p := range s.vendor.Problems {
		h := hit{module: p.Module.Path, version: p.Module.Version, pos: s.at(p.File, p.Line), what: p.What}
		h.advise(s.vendorAdvice(p))
		if m := s.selected(p.Module.Path); m.Replace.Version != "" {
			h.aliases = []string{m.Replace.Path}
		}
		hits = append(hits, h)
	}
	for _, u := range s.vendor.Unavailable {
		if !imports.IsBadCode(u.Err) {
			continue
		}
		h := hit{module: u.Module.Path, version: u.Module.Version, pos: s.position(u.Module.Path)}
		h.what = span.Format("%s is vendored, but its zip cannot be trusted: %s", span.Module(u.Module), brief(u.Err.Error()))
		h.advise(span.Words("Restore its line in go.sum, or ask who runs the proxy."))
		hits = append(hits, h)
	}
	return hits
}

func (s *subject) vendorAdvice(p vendored.Problem) span.Text {
	switch {
	case len(p.Ignored) > 0:
		paths := span.Join(" ", texts(p.Ignored, span.Path)...)
		return span.Format("Run git add -f %s beside %s.", paths, span.Name(path.Base(s.To.GoPos.File)))
	case isWorkspace(s.To):
		return span.Words("Run go work vendor, and keep a patch in a fork.")
	}
	return span.Words("Run go mod vendor, and keep a patch in a fork.")
}

func (c *checker) vendorGaps(subjects []*subject) (gaps []gap) {
	compared := map[string]bool{}
	for _, s := range subjects {
		compared[s.vendor.Compared] = true
	}
	var unavailable []string
	var firstErr error
	for _, s := range subjects {
		for _, u := range s.vendor.Unavailable {
			if !imports.IsBadCode(u.Err) {
				unavailable = append(unavailable, u.Module.Path)
				firstErr = cmp.Or(firstErr, u.Err)
			}
		}
		for _, skipped := range s.vendor.Skipped {
			if skipped.Foreign == "" || !compared[skipped.Foreign] {
				gaps = append(gaps, gap{reason: skipped.Reason, byChoice: skipped.Unused})
			}
		}
	}
	if firstErr != nil {
		what := span.Format("cannot get the zip of %s", nameSome(unavailable, span.Path))
		gaps = append(gaps, c.opts.lookupGap(what, firstErr))
	}
	return gaps
}
