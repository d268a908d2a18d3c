package linediff

import (
	"math"
	"math/bits"
)

// The numbers that decide where git stops looking for the shortest diff.
const (
	maxCommon   = 1024 // a line that the other side has so often is always common
	window      = 100  // how far around a common line new ones are counted
	cheapSearch = 256  // up to so many edits, a search is exact
	longMatch   = 20   // equal lines in a row that a dearer search may settle for
)

// maxSteps bounds the work on one pair of texts, at about a second. Beyond it, all lines
// not yet matched count as changed: the diff is then longer than git's, but still right.
const maxSteps = 200_000_000

// roughRoot is a power of two near the square root of n.
func roughRoot(n int) int { return 1 << ((bits.Len(uint(n)) + 1) / 2) }

// markChanges sets the changed flags of both texts, whose ids are below distinct.
func markChanges(a, b *text, distinct int) {
	head, tail := 0, 0
	shorter := min(len(a.ids), len(b.ids))
	for head < shorter && a.ids[head] == b.ids[head] {
		head++
	}
	for tail < shorter-head && a.ids[len(a.ids)-1-tail] == b.ids[len(b.ids)-1-tail] {
		tail++
	}
	var s search
	var aLines, bLines []int
	s.a, aLines = a.candidates(head, tail, b.frequencies(distinct))
	s.b, bLines = b.candidates(head, tail, a.frequencies(distinct))
	diagonals := len(s.a) + len(s.b) + 3
	s.forward = make([]int, diagonals)
	s.backward = make([]int, diagonals)
	s.zero = len(s.b) + 1
	s.maxEdits = max(roughRoot(diagonals), cheapSearch)

	for todo := []box{{x1: len(s.a), y1: len(s.b)}}; len(todo) > 0; {
		r := s.shrink(todo[len(todo)-1])
		todo = todo[:len(todo)-1]
		if r.x0 < r.x1 && r.y0 < r.y1 && s.steps < maxSteps {
			first, second := s.divide(r)
			todo = append(todo, second, first)
			continue
		}
		for _, line := range aLines[r.x0:r.x1] {
			a.changed[line] = true
		}
		for _, line := range bLines[r.y0:r.y1] {
			b.changed[line] = true
		}
	}
}

func (t *text) frequencies(distinct int) []int32 {
	counts := make([]int32, distinct)
	for _, id := range t.ids {
		counts[id]++
	}
	return counts
}

// candidates returns the ids and places of the lines between head and tail that are worth
// matching, and marks the rest as changed: those that the other side lacks, and common
// ones, such as a blank line, that stand among these.
func (t *text) candidates(head, tail int, inOther []int32) (ids []int32, places []int) {
	middle := t.ids[head : len(t.ids)-tail]
	often := int32(min(roughRoot(len(t.ids)), maxCommon))
	neighbours := func(i, step int) (lacking, common int) {
		for j := i + step; 0 <= j && j < len(middle) && lacking+common < window; j += step {
			switch n := inOther[middle[j]]; {
			case n == 0:
				lacking++
			case n >= often:
				common++
			default:
				return lacking, common
			}
		}
		return lacking, common
	}
	amongNew := func(i int) bool {
		above, commonAbove := neighbours(i, -1)
		if above == 0 {
			return false
		}
		below, commonBelow := neighbours(i, +1)
		return below > 0 && above+below > 3*(commonAbove+commonBelow+2)
	}
	for i, id := range middle {
		if n := inOther[id]; n == 0 || n >= often && amongNew(i) {
			t.changed[head+i] = true
		} else {
			ids = append(ids, id)
			places = append(places, head+i)
		}
	}
	return ids, places
}

// A search is Myers's O(ND) algorithm in linear space. The point (x, y) stands after x
// lines of a and y of b, on the diagonal x-y.
type search struct {
	a, b              []int32
	forward, backward []int // by diagonal, the furthest x reached from each corner
	zero              int   // the index of diagonal 0
	maxEdits, steps   int
}

// A box is a[x0:x1] against b[y0:y1].
type box struct {
	x0, x1, y0, y1 int
	exact          bool // it is known to need few edits, so no shortcut applies
}

func (r box) cut(x, y int, firstExact, secondExact bool) (first, second box) {
	return box{r.x0, x, r.y0, y, firstExact}, box{x, r.x1, y, r.y1, secondExact}
}

// shrink leaves out the equal lines at both ends.
func (s *search) shrink(r box) box {
	for r.x0 < r.x1 && r.y0 < r.y1 && s.a[r.x0] == s.b[r.y0] {
		r.x0, r.y0 = r.x0+1, r.y0+1
	}
	for r.x0 < r.x1 && r.y0 < r.y1 && s.a[r.x1-1] == s.b[r.y1-1] {
		r.x1, r.y1 = r.x1-1, r.y1-1
	}
	return r
}

// A front is every second diagonal from lo to hi, as indexes: those that a search has reached.
type front struct{ lo, hi int }

func (f front) has(k int) bool { return f.lo <= k && k <= f.hi }

// widen takes the front one edit further within limits, and fences it in with never.
func (f front) widen(limits front, reach []int, never int) front {
	f.lo--
	if f.lo < limits.lo {
		f.lo += 2
	} else {
		reach[f.lo-1] = never
	}
	f.hi++
	if f.hi > limits.hi {
		f.hi -= 2
	} else {
		reach[f.hi+1] = never
	}
	return f
}

// divide cuts a box in two where the searches from its corners meet, or, if that is too
// far, at the best point that either has reached.
func (s *search) divide(r box) (first, second box) {
	limits := front{s.zero + r.x0 - r.y1, s.zero + r.x1 - r.y0}
	start, end := s.zero+r.x0-r.y0, s.zero+r.x1-r.y1
	down, up := front{start, start}, front{end, end}
	odd := (start-end)%2 != 0
	s.forward[start], s.backward[end] = r.x0, r.x1
	for edits := 1; ; edits++ {
		sawLong := false
		down = down.widen(limits, s.forward, -1)
		for k := down.hi; k >= down.lo; k -= 2 {
			from := max(s.forward[k-1]+1, s.forward[k+1])
			x := from
			y := from - k + s.zero
			for x < r.x1 && y < r.y1 && s.a[x] == s.b[y] {
				x, y = x+1, y+1
			}
			s.forward[k] = x
			s.steps += 1 + x - from
			sawLong = sawLong || x-from > longMatch
			if odd && up.has(k) && s.backward[k] <= x {
				return r.cut(x, y, true, true)
			}
		}
		up = up.widen(limits, s.backward, math.MaxInt)
		for k := up.hi; k >= up.lo; k -= 2 {
			from := min(s.backward[k-1], s.backward[k+1]-1)
			x := from
			y := from - k + s.zero
			for x > r.x0 && y > r.y0 && s.a[x-1] == s.b[y-1] {
				x, y = x-1, y-1
			}
			s.backward[k] = x
			s.steps += 1 + from - x
			sawLong = sawLong || from-x > longMatch
			if !odd && down.has(k) && x <= s.forward[k] {
				return r.cut(x, y, true, true)
			}
		}
		if r.exact {
			continue
		}
		if sawLong && edits > cheapSearch {
			if x, y, ok := s.atLongMatch(r, down, start, edits, true); ok {
				return r.cut(x, y, true, false)
			}
			if x, y, ok := s.atLongMatch(r, up, end, edits, false); ok {
				return r.cut(x, y, false, true)
			}
		}
		if edits >= s.maxEdits {
			return s.cutFurthest(r, down, up)
		}
	}
}

// atLongMatch finds the point of a front that has come furthest from its corner, on the
// diagonal home, if that is far for so many edits and it has just passed a long match.
func (s *search) atLongMatch(r box, f front, home, edits int, forward bool) (bestX, bestY int, ok bool) {
	best := 4 * edits
	for k := f.hi; k >= f.lo; k -= 2 {
		x := s.backward[k]
		if forward {
			x = s.forward[k]
		}
		y := x - k + s.zero
		progress := r.x1 - x + r.y1 - y
		inside := x > r.x0 && y > r.y0
		mx, my := x, y // where the match starts
		if forward {
			progress = x - r.x0 + y - r.y0
			inside = x < r.x1 && y < r.y1
			mx, my = x-longMatch, y-longMatch
		}
		progress -= max(k-home, home-k)
		inside = inside && mx >= r.x0 && my >= r.y0 && mx+longMatch <= r.x1 && my+longMatch <= r.y1
		if progress > best && inside && [longMatch]int32(s.a[mx:]) == [longMatch]int32(s.b[my:]) {
			best = progress
			bestX, bestY = x, y
			ok = true
		}
	}
	return bestX, bestY, ok
}

// cutFurthest cuts at the point of either front that is furthest from its corner.
func (s *search) cutFurthest(r box, down, up front) (first, second box) {
	fx, fy := -1, 0 // the best of the forward search
	bx := r.x1 + 1  // and of the backward one
	by := r.y1
	for k := down.hi; k >= down.lo; k -= 2 {
		diagonal := k - s.zero
		if x := min(s.forward[k], r.x1, r.y1+diagonal); 2*x-diagonal > fx+fy {
			fx = x
			fy = x - diagonal
		}
	}
	for k := up.hi; k >= up.lo; k -= 2 {
		diagonal := k - s.zero
		if x := max(s.backward[k], r.x0, r.y0+diagonal); 2*x-diagonal < bx+by {
			bx = x
			by = x - diagonal
		}
	}
	if fx+fy-r.x0-r.y0 > r.x1+r.y1-bx-by {
		return r.cut(fx, fy, true, false)
	}
	return r.cut(bx, by, false, true)
}
