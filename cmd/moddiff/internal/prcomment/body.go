// Package prcomment chooses what the comment on a pull request shows of a report, so that it fits
// the limit of a forge. The wording is that of [report.Review].
package prcomment

import (
	"slices"
	"sort"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/review"
	"github.com/moddiff/moddiff/report"
)

// Options say how to render a comment.
type Options struct {
	Marker string // the first line
	Key    string // which of several comments this is; "" for the only one
	Limit  int    // in bytes; at least 4096
	Links  report.Options
}

// noteSizes are the bytes that one fold of notes or names may have: the first that leaves room for the hunks.
var noteSizes = [...]int{6000, 3000, 1000, 300}

// mostHunkBytes is the room for hunks where a forge allows more than anyone reads.
const mostHunkBytes = 64 << 10

// Body returns the comment. The hunks get the room that the rest leaves. If that is over the limit, upstream
// notes get shorter, the folded rows lose their links, and then entries are left out, the folded ones first.
func Body(r *report.Report, opts Options) string {
	if r.Inspected {
		if body, fits := opts.withExcerpts(r); fits {
			return body
		}
	}
	draft := opts.draft(r, review.Choice{})
	blocks := draft.Whole()
	if r.Inspected {
		blocks = draft.WithoutExcerpts()
	}
	if body := opts.render(blocks); len(body) <= opts.Limit {
		return body
	}
	return opts.cutToFit(opts.draft(r, review.Choice{PlainFolds: true}))
}

func (opts Options) draft(r *report.Report, choice review.Choice) *review.Draft {
	return report.Review(r, opts.Key, choice, opts.Links)
}

// withExcerpts returns the comment with notes, and with as many hunks as there is room for.
func (opts Options) withExcerpts(r *report.Report) (body string, fits bool) {
	hunks := newSelection(slices.Concat(r.Shown(), r.Workspaces))
	render := func(noteSize int) string {
		draft := opts.draft(r, hunks.choice(noteSize))
		if noteSize < noteSizes[0] {
			return opts.render(draft.Shortened())
		}
		return opts.render(draft.Whole())
	}

	// The notes give way until the hunks have all that they need, or half of the comment.
	var noteSize int
	for _, noteSize = range noteSizes {
		hunks.fill(0)
		body = render(noteSize)
		needed := hunks.fill(min(opts.Limit/2, mostHunkBytes))
		if len(body)+needed <= opts.Limit {
			break
		}
	}
	if len(body) > opts.Limit {
		return "", false
	}

	// The sizes of hunks are estimates, and what is shown need not be named as left out. So ask for too much, and give back.
	for room := min(opts.Limit, mostHunkBytes); room > 0; {
		used := hunks.fill(room)
		filled := render(noteSize)
		if len(filled) <= opts.Limit {
			return filled, true
		}
		const leastStep = 200
		room = used - max(len(filled)-opts.Limit, leastStep)
	}
	return body, true
}

func (opts Options) render(blocks []doc.Block) string {
	return opts.Marker + "\n" + doc.Markdown{Strict: true}.Render(blocks...)
}

// cutToFit returns the comment with as many entries as the limit has room for.
func (opts Options) cutToFit(draft *review.Draft) string {
	ranks, entries := rankEntries(draft.Lists)
	withFirst := func(n int) string {
		return opts.render(draft.Cut(func(l *review.List) int { return sort.SearchInts(ranks[l], n) }))
	}
	tooLong := func(n int) bool { return len(withFirst(n)) > opts.Limit }

	// Of thousands of entries few can fit, so the search begins with short comments.
	most := 1
	for most < entries && !tooLong(most) {
		most *= 2
	}
	most = min(most, entries)
	if !tooLong(most) {
		return withFirst(most)
	}
	return withFirst(sort.Search(most, func(n int) bool { return tooLong(n + 1) }))
}

// rankEntries returns, for each entry of each list, how many entries matter more. Those in folds come last.
// The lists take turns, so that a long one does not crowd out the others.
func rankEntries(lists []*review.List) (ranks map[*review.List][]int, entries int) {
	ranks = map[*review.List][]int{}
	isRanked := func(l *review.List) bool { return len(ranks[l]) == l.Len() }
	for _, folded := range []bool{false, true} {
		waiting := slices.DeleteFunc(slices.Clone(lists), func(l *review.List) bool { return l.Folded() != folded })
		for len(waiting) > 0 {
			waiting = slices.DeleteFunc(waiting, isRanked)
			for _, l := range waiting {
				ranks[l] = append(ranks[l], entries)
				entries++
			}
		}
	}
	return ranks, entries
}
