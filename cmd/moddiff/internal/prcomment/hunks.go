package prcomment

import (
	"strings"

	"github.com/moddiff/moddiff/internal/review"
	"github.com/moddiff/moddiff/moddiff"
)

// A queue has the hunks of one module, in the order in which they are to be read.
type queue struct {
	inspection *moddiff.Inspection
	files      []*file

	waiting []*piece // those that have not asked for room yet
	used    int      // bytes
}

// A file is one that differs, with its hunks of code.
type file struct {
	moddiff.FileDiff
	isLicense bool
	pieces    []*piece // none if the inspection did not keep its hunks
	begun     bool     // a piece is shown, and so the lines that name the file are
}

// A piece is what is shown whole or not at all: a hunk, or the header of a file that cannot have any.
type piece struct {
	file  *file
	hunk  string
	lines int // the changed ones, less those of comments and layout
	size  int // in the comment, where each line is indented
	shown bool
}

// newQueue takes no built files of a module that only one side builds: they are all of it.
func newQueue(in *moddiff.Inspection, vulns []moddiff.Vuln) *queue {
	q := &queue{inspection: in}
	files := in.TestFiles
	if in.Packages > 0 {
		for _, f := range in.LicenseFiles {
			f.Priority = moddiff.PriorityFlagged
			q.add(f).isLicense = true
		}
	}
	if in.Packages > 0 && in.BuiltBefore {
		files = in.Files
	}
	for _, f := range moddiff.InReadingOrder(files, vulns) {
		q.add(f)
	}
	return q
}

func (q *queue) add(diff moddiff.FileDiff) *file {
	f := &file{FileDiff: diff}
	hunks, _ := diff.SplitHunks()
	hasOnlyHeader := diff.Hunks == "" && (diff.Omitted != 0 || diff.Added+diff.Removed == 0)
	if hasOnlyHeader && !diff.CommentsOnly {
		hunks = []string{""}
	}
	for i, hunk := range hunks {
		p := &piece{file: f, hunk: hunk, lines: changedLines(hunk), size: len(hunk) + 2*strings.Count(hunk, "\n")}
		if hunk != "" && diff.CommentLinesByHunk != nil {
			p.lines -= diff.CommentLinesByHunk[i]
		}
		f.pieces = append(f.pieces, p)
	}
	q.files = append(q.files, f)
	return f
}

func changedLines(hunk string) int { return strings.Count(hunk, "\n+") + strings.Count(hunk, "\n-") }

// cost returns about how many bytes showing the piece adds.
func (p *piece) cost() int {
	if p.file.begun {
		return p.size
	}
	const headerBytes = 40 // beside the name, which is there four times
	return p.size + headerBytes + 4*len(p.file.Name) + omissionBytes(p.file.Omitted)
}

// restart takes back all room.
func (q *queue) restart() {
	q.waiting = nil
	q.used = 0
	for _, f := range q.files {
		f.begun = false
		for _, p := range f.pieces {
			p.shown = false
			q.waiting = append(q.waiting, p)
		}
	}
}

// isBefore reports whether the next piece of q gets room before that of other. At
// the same priority, the module goes first that has the smaller share afterwards.
func (q *queue) isBefore(other *queue) bool {
	a, b := q.waiting[0], other.waiting[0]
	if a.file.Priority != b.file.Priority {
		return a.file.Priority < b.file.Priority
	}
	return q.used+a.cost() < other.used+b.cost()
}

// A selection shares the room of a comment among the hunks of its modules.
type selection struct {
	vulns   []moddiff.Vuln
	queues  []*queue // in the order in which a draft asked for them
	queueOf map[*moddiff.Inspection]*queue
}

func newSelection(drifts []*moddiff.Drift) *selection {
	s := &selection{queueOf: map[*moddiff.Inspection]*queue{}}
	for _, d := range drifts {
		s.vulns = append(s.vulns, d.Vulns...)
	}
	return s
}

// choice shows the hunks that got room, and notes and names of size bytes.
// A module takes part in the sharing once a draft has asked for its excerpt.
func (s *selection) choice(size int) review.Choice {
	return review.Choice{Excerpt: func(in *moddiff.Inspection) review.Excerpt {
		if s.queueOf[in] == nil {
			s.queueOf[in] = newQueue(in, s.vulns)
			s.queues = append(s.queues, s.queueOf[in])
		}
		return s.queueOf[in].excerpt(size)
	}}
}

// fill gives out about so many bytes. A hunk that does not fit is skipped, and
// those after it may. It returns the bytes given out.
func (s *selection) fill(room int) (used int) {
	for _, q := range s.queues {
		q.restart()
	}
	for q := s.next(); q != nil; q = s.next() {
		p := q.waiting[0]
		q.waiting = q.waiting[1:]
		cost := p.cost()
		if used+cost > room {
			continue
		}
		p.shown = true
		p.file.begun = true
		q.used += cost
		used += cost
	}
	return used
}

// next returns the queue whose turn it is, or nil.
func (s *selection) next() (first *queue) {
	for _, q := range s.queues {
		if len(q.waiting) > 0 && (first == nil || q.isBefore(first)) {
			first = q
		}
	}
	return first
}

// omissionBytes is room enough to say why a file is not shown.
func omissionBytes(why moddiff.Omission) int {
	if why == 0 {
		return 0
	}
	return 70
}
