// Package audit checks each section of a changelog against its release,
// and finds the range or scope that a wrong one matches.
package audit

import (
	"sync"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/changelog"
	"github.com/moddiff/moddiff/compare"
)

// An Auditor checks sections in one repository.
type Auditor struct {
	engine *compare.Engine
	repo   *compare.Repository
	opts   compare.Options
	withGo bool // a section must tell the move of Go

	mu      sync.Mutex
	sources map[string]*compare.Source // by name, so that the sections on both sides of a release share its build lists
}

// New returns an auditor that compares under opts.
func New(engine *compare.Engine, repo *compare.Repository, opts compare.Options, withGo bool) *Auditor {
	return &Auditor{engine: engine, repo: repo, opts: opts, withGo: withGo, sources: map[string]*compare.Source{}}
}

// RowsOnly returns opts without the extras. A check needs only those that the notes have: see [Auditor.WithExtras].
func RowsOnly(opts compare.Options) compare.Options {
	opts.Commits = false
	opts.Vulns = false
	opts.Imports = false
	opts.Inspect = false
	return opts
}

// Evidence returns what a comparison tells about a changelog.
func Evidence(c *compare.Result) changelog.Evidence {
	e := changelog.Evidence{Report: c.Report}
	for from, to := range c.Lists() {
		e.Lists = append(e.Lists, changelog.Lists{From: from, To: to})
	}
	return e
}

// Check holds the notes against a comparison.
func (a *Auditor) Check(notes *changelog.Notes, c *compare.Result) ([]changelog.Verdict, error) {
	return notes.Check(Evidence(c), c.Filter(), a.withGo)
}
