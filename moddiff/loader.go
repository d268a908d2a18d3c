package moddiff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/moddiff/internal/mvs"
)

var errGraphSize = fmt.Errorf("%w of %d GiB of go.mod files", mvs.ErrTooLarge, maxTotalSize>>30)

// A loader is the [mvs.Loader] of [ScopeAll]. It applies the main modules'
// replace and exclude lines, and gives each failure its chain of requirements.
type loader struct {
	ctx             context.Context
	fetcher         *fetcher
	tree            *Tree
	main            *mainModules
	sums            map[module.Version]string
	missingSums     map[module.Version]bool // the published versions that were loaded, and that sums lacks
	prefetch        func(path string)       // is told each path that the source is asked about
	allowIncomplete bool
	missing         map[module.Version]bool
	bytesRead       int64
	goLines         map[module.Version]string // of every version that was loaded
}

func (l *loader) Expect(m module.Version) {
	r := l.main.replacement(m)
	if r.dir != "" {
		return
	}
	m = cmp.Or(r.New, m)
	l.fetcher.start(l.ctx, l.fetcher.firstKey(m, l.sums[m]), l.sums[m])
	l.prefetch(m.Path)
}

func (l *loader) Load(g *mvs.Graph, m module.Version) (mvs.Summary, error) {
	r := l.main.replacement(m)
	if r.conflict != nil {
		return mvs.Summary{}, r.conflict
	}
	failure := func(err error) MissingError {
		e := MissingError{Revision: l.tree.Name, Module: m, Replace: r.New, Chain: g.LoadedBy(m), Outside: r.Outside, Err: err}
		if n := len(e.Chain); n > shortChain {
			e.Chain = slices.Concat(e.Chain[:shortChain/2], e.Chain[n-shortChain/2:])
			e.omitted = n - shortChain
		}
		return e
	}
	if r.dir != "" {
		name := path.Join(r.dir, "go.mod")
		f := l.tree.modFile(name)
		if _, malformed := errors.AsType[*FileError](f.err); malformed {
			return mvs.Summary{}, f.err
		} else if f.err != nil {
			return l.skip(failure(f.err))
		}
		l.main.directories[r.dir] = f.hash
		s, err := l.tree.summary(name)
		if err != nil {
			return mvs.Summary{}, err
		}
		l.goLines[m] = s.goLine
		return l.main.withoutExcluded(s.Summary), nil
	}

	published := cmp.Or(r.New, m)
	if l.sums[published] == "" {
		l.missingSums[published] = true
	}
	f, err := l.fetcher.get(l.ctx, published, l.sums[published])
	if err != nil {
		return mvs.Summary{}, err
	}
	l.bytesRead += f.size
	if l.bytesRead > maxTotalSize {
		return mvs.Summary{}, errGraphSize
	}
	const requireAnother = "Require another version, or replace it."
	mismatch, _ := errors.AsType[*ChecksumError](f.err)
	switch {
	case mismatch != nil && mismatch.BadProof != nil:
		return mvs.Summary{}, &InvalidError{failure(f.err), "Check the key in GOSUMDB. If it is right, do not trust that server."}
	case mismatch != nil:
		return mvs.Summary{}, &InvalidError{failure(f.err), "One of the two was altered. Find out which before you trust either."}
	case f.invalid:
		return mvs.Summary{}, &InvalidError{failure(classError{f.err, ErrBadGraph}), requireAnother}
	case f.err != nil:
		return l.skip(failure(f.err))
	case f.summary.path == "":
		return mvs.Summary{}, &InvalidError{failure(classError{errors.New("it has no module line"), ErrBadGraph}), requireAnother}
	case f.summary.path != m.Path && f.summary.path != published.Path:
		err := fmt.Errorf("it declares its path as %q, but was required as %q", f.summary.path, m.Path)
		return mvs.Summary{}, &InvalidError{failure(err), "Require it by the path that it declares, or replace it."}
	}
	l.goLines[m] = f.summary.goLine
	return l.main.withoutExcluded(f.summary.Summary), nil
}

// skip records an unavailable go.mod, or fails unless an incomplete list is allowed.
func (l *loader) skip(missing MissingError) (mvs.Summary, error) {
	if err := l.ctx.Err(); err != nil {
		return mvs.Summary{}, err
	}
	if !l.allowIncomplete {
		return mvs.Summary{}, &missing
	}
	if !l.missing[missing.Module] { // an untidy module's graph is walked more than once
		l.missing[missing.Module] = true
		l.main.list.Missing = append(l.main.list.Missing, &missing)
	}
	return mvs.Summary{}, nil
}
