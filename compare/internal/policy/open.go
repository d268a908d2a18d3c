package policy

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// OpenVulns are the vulnerabilities that one end of a range has.
type OpenVulns struct {
	Vulns    []moddiff.Vuln
	Unjudged []moddiff.Warning // about the modules that may have more

	// MayBeImportedBefore is false for one of the Vulns if the other end is known to import none of its packages.
	MayBeImportedBefore func(moddiff.Vuln) bool

	// Closing returns the lowest usable version of a module that has none of the given
	// entries, which are some of its Vulns and have a fix. It is "" if there is none.
	Closing func(ctx context.Context, vulns []moddiff.Vuln) (string, error)
}

// closingsAtOnce bounds the modules whose versions are listed at once.
const closingsAtOnce = 8

// openResult is what the rule "open" found in one subject.
type openResult struct {
	hits []hit
	gaps []gap
}

func openVulnerabilities(s *subject) []hit { return s.open.hits }

func (*checker) openGaps(subjects []*subject) (gaps []gap) {
	for _, s := range subjects {
		gaps = append(gaps, s.open.gaps...)
	}
	return gaps
}

func (c *checker) loadOpen(ctx context.Context, subjects []*subject) error {
	for _, s := range subjects {
		if s.To == nil || s.Open == nil {
			continue
		}
		if err := c.findOpen(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) findOpen(ctx context.Context, s *subject) error {
	modules := c.answersFor(s)
	open, err := s.Open(ctx, func(paths ...string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return modules[path].Path != "" })
	})
	if err != nil {
		return err
	}
	for _, w := range open.Unjudged {
		s.open.gaps = append(s.open.gaps, gap{reason: w.What, byChoice: true})
	}
	isIndirect := func(r moddiff.Requirement) bool { return r.Indirect }
	if s.To.Scope == moddiff.ScopeDirect && slices.ContainsFunc(s.To.Requires, isIndirect) {
		reason := span.Words("the scope leaves out the indirect requirements")
		s.open.gaps = append(s.open.gaps, gap{reason: reason, byChoice: true})
	}
	s.open.hits = c.groupOpen(s, open.Vulns, modules)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(closingsAtOnce)
	isNew := func(v moddiff.Vuln) bool { return s.introduces(v) || !open.MayBeImportedBefore(v) }
	for i, h := range s.open.hits {
		h.openBefore = !slices.ContainsFunc(h.vulns, isNew)
		group.Go(func() error {
			version, err := open.Closing(ctx, h.vulns)
			s.open.hits[i] = s.describeOpen(h, version)
			return err
		})
	}
	return group.Wait()
}

// answersFor returns the modules whose open entries count, by their paths and those of their replacements.
// A go.mod from before go 1.17 does not list all that is built, which only the imports can tell.
func (c *checker) answersFor(s *subject) map[string]moddiff.Module {
	isMoved := map[string]bool{}
	for _, row := range s.arrivals() {
		isMoved[row.Required()] = true
	}
	modules := map[string]moddiff.Module{}
	for _, m := range s.To.Modules {
		_, isListed := s.requires[m.Path]
		use := s.To.Usage.Of(m.Path).Use
		isBuilt := use == moddiff.UseBuilt || s.To.Scope == moddiff.ScopeBuilt
		counts := isListed && use != moddiff.UseUnused || isBuilt
		if !counts || c.opts.PullRequest && !isMoved[m.Path] {
			continue
		}
		if _, isReplacement := modules[m.Path]; !isReplacement {
			modules[m.Path] = m
		}
		if m.Replace.Version != "" {
			modules[m.Replace.Path] = m
		}
	}
	return modules
}

// groupOpen returns a hit, without words, for each module's entries. Those that one allowance lets pass have their own.
func (c *checker) groupOpen(s *subject, vulns []moddiff.Vuln, modules map[string]moddiff.Module) (hits []hit) {
	type key struct {
		module    string
		allowedBy allowance
	}
	indexOf := map[key]int{}
	for _, v := range vulns {
		m, counts := modules[v.Module]
		mayBeImported := v.Imported == nil || *v.Imported
		if !counts || v.Own || v.FixedIn == "" || !mayBeImported || c.reportsAsIntroduced(s, v) {
			continue
		}
		h := hit{module: v.Module, version: m.Version, required: m.Path, vulns: []moddiff.Vuln{v}}
		if m.Replace.Version != "" {
			h.version = m.Replace.Version
		}
		allowedBy, _ := s.Config.allowanceFor(ruleOpen, h, c.opts.Today)
		k := key{v.Module, allowedBy}
		if i, ok := indexOf[k]; ok {
			hits[i].vulns = append(hits[i].vulns, v)
			continue
		}
		indexOf[k] = len(hits)
		hits = append(hits, h)
	}
	slices.SortStableFunc(hits, byModule)
	return hits
}

func (s *subject) introduces(v moddiff.Vuln) bool {
	return slices.ContainsFunc(s.Drift.Vulns, func(other moddiff.Vuln) bool {
		return !other.Fixed && other.ID == v.ID && other.Module == v.Module
	})
}

// reportsAsIntroduced reports whether the rule "vulnerability" has an entry, at no lower level than "open" would.
func (c *checker) reportsAsIntroduced(s *subject, v moddiff.Vuln) bool {
	if !s.introduces(v) {
		return false
	}
	open := s.Config.level(ruleNamed(ruleOpen), c.opts)
	return !open.outranks(s.Config.level(ruleNamed(ruleVulnerability), c.opts))
}

// describeOpen words a hit. closing is the version that has none of its entries, or "".
func (s *subject) describeOpen(h hit, closing string) hit {
	var ids []span.Text
	for _, v := range h.vulns {
		ids = append(ids, span.Name(v.ID))
	}
	name := versioned(h.module, h.version)
	h.what = span.Format("%s has %s open vulnerabilities: %s", name, span.Int(len(ids)), span.Join(", ", ids...))
	them := span.Words("them all")
	if len(h.vulns) == 1 {
		h.id = h.vulns[0].ID
		h.what = span.Format("%s has %s%s", name, ids[0], quoted(h.vulns[0].Summary))
		them = span.Words("it")
	}
	if closing == "" {
		h.advise(span.Format("No version that is neither retracted nor excluded fixes %s.", them))
		return h
	}
	h.advise(
		span.Format("%s fixes %s: %s.", span.Version(closing), them, s.adviseVersion(h.required, closing)),
		span.Words("To see what else would move, run moddiff plan."),
	)
	return h
}
