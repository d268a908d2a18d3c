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

// foldSizes are the bytes that one fold of notes, files or a diff may have: the first with which the comment fits.
var foldSizes = [...]int{52 << 10, 24 << 10, 12 << 10, 6000, 3000, 1000, 300, 0}

// Body returns the comment. If it would be over the limit, upstream notes and diffs get
// shorter, the folded rows lose their links, and then entries are left out, the folded ones first.
func Body(r *report.Report, opts Options) string {
	draft := func(choice review.Choice) *review.Draft { return report.Review(r, opts.Key, choice, opts.Links) }

	body := opts.render(draft(excerptsOf(foldSizes[0])).Whole())
	if len(body) <= opts.Limit {
		return body
	}
	if r.Inspected {
		for _, size := range foldSizes[1:] {
			body := opts.render(draft(excerptsOf(size)).Shortened())
			if len(body) <= opts.Limit {
				return body
			}
		}
	}
	return opts.cutToFit(draft(review.Choice{PlainFolds: true}))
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
