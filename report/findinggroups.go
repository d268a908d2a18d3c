package report

import (
	"encoding/binary"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// Modules of one family often move together. For people, what is said alike of several of them is said once.

// leastGroup is the size of the smallest group. Two lines read as well as a line about two.
const leastGroup = 3

// A findingRun is the findings of one rule at one level, as people read them.
type findingRun struct {
	rule, level string
	entries     []findingEntry
	shared      span.Text // the advice for all of the entries, which then lack it
}

// A findingEntry is a finding, or several that are alike.
type findingEntry struct {
	pos     moddiff.Position // of the first
	what    span.Text
	remarks []span.Text
}

func (e findingEntry) text() span.Text { return asProse(sentences(e.what, e.remarks)) }

// asProse returns t for running text. In markdown a file is then code only if a forge could act on its name.
// Code of several words stays code, since it is there to be copied.
func asProse(t span.Text) span.Text {
	var parts []span.Text
	for s := range t.Spans() {
		if s.Kind == span.KindCode && strings.Contains(s.Value, " ") {
			parts = append(parts, span.Code(s.Value))
		} else {
			parts = append(parts, span.Foreign(s.String()))
		}
	}
	return span.Concat(parts...)
}

// findingRuns groups findings that are sorted by level and rule.
func findingRuns(findings []Finding) (runs []findingRun) {
	for len(findings) > 0 {
		first := findings[0]
		n := slices.IndexFunc(findings, func(f Finding) bool { return f.Rule != first.Rule || f.Level != first.Level })
		if n < 0 {
			n = len(findings)
		}
		runs = append(runs, newFindingRun(findings[:n]))
		findings = findings[n:]
	}
	return runs
}

func newFindingRun(findings []Finding) findingRun {
	run := findingRun{rule: findings[0].Rule, level: findings[0].Level}
	likenessOf := func(f Finding) likeness { return newLikeness(f.Pos.File, f.Module, f.Text()) }
	for _, alike := range groupBy(findings, likenessOf) {
		first := alike[0]
		modules := each(alike, func(f Finding) string { return f.Module })
		namesAll := run.level == LevelError // each of them holds the release back
		what := withRemarks(first.What, alikeText(modules, namesAll))
		run.entries = append(run.entries, findingEntry{pos: first.Pos, what: what, remarks: first.remarks()})
	}
	if len(findings) >= leastGroup && len(run.entries) > 1 {
		run.shareAdvice()
	}
	return run
}

// shareAdvice moves the sentences with which all entries end to run.shared.
func (run *findingRun) shareAdvice() {
	shared := run.entries[0].remarks
	for _, e := range run.entries {
		for len(shared) > len(e.remarks) || !slices.Equal(shared, e.remarks[len(e.remarks)-len(shared):]) {
			shared = shared[1:]
		}
	}
	if len(shared) == 0 {
		return
	}
	for i, e := range run.entries {
		run.entries[i].remarks = e.remarks[:len(e.remarks)-len(shared)]
	}
	run.shared = span.Format("For each of these: %s", asProse(span.Join(" ", shared...)))
}

// GroupWarnings returns warnings as people read them: each once, and one for modules of a family that have the same.
func GroupWarnings(warnings []moddiff.Warning) (grouped []moddiff.Warning) {
	var distinct []moddiff.Warning
	seen := map[moddiff.Warning]bool{}
	for _, w := range warnings {
		if !seen[w] {
			seen[w] = true
			distinct = append(distinct, w)
		}
	}
	likenessOf := func(w moddiff.Warning) likeness {
		return newLikeness(fmt.Sprint(w.Code, " ", w.Pos.Revision, " ", w.Pos.File), w.Module, w.Text())
	}
	for _, alike := range groupBy(distinct, likenessOf) {
		modules := each(alike, func(w moddiff.Warning) string { return w.Module })
		grouped = append(grouped, withOthers(alike[0], alikeText(modules, false)))
	}
	return grouped
}

// withOthers returns a warning that ends by naming the other modules that it stands for, if there are any.
func withOthers(w moddiff.Warning, others span.Text) moddiff.Warning {
	switch {
	case others.IsZero():
	case w.Failure != "":
		w.Failure += " (" + others.String() + ")"
	case !w.Advice.IsZero():
		w.Advice = withRemarks(w.Advice, others)
	default:
		w.What = withRemarks(w.What, others)
	}
	return w
}

// alikeText names the modules after the first: "3 modules alike: also b, c". It is empty if there are none.
func alikeText(modules []string, namesAll bool) span.Text {
	const most = 3
	var others []span.Text
	named := map[string]bool{modules[0]: true}
	for _, path := range modules {
		if !named[path] {
			named[path] = true
			others = append(others, span.Path(path))
		}
	}
	if len(others) == 0 {
		return span.Text{}
	}
	list := span.Join(", ", others...)
	if !namesAll && len(others) > most+1 { // "and 1 more" would save nothing
		list = span.Some(most, others...)
	}
	return span.Format("%s modules alike: also %s", span.Int(len(others)+1), list)
}

// A likeness is equal for texts that say the same, in one place, of modules of one family.
type likeness struct {
	place, family string
	shape         string // the text's spans, less what is particular to its module
}

// newLikeness returns the zero likeness for a text that does not name its module.
func newLikeness(place, module string, t span.Text) likeness {
	if module == "" {
		return likeness{}
	}
	shape := make([]byte, 0, 256)
	namesModule := false
	for s := range t.Spans() {
		value := s.Value
		switch {
		case s.Kind == span.KindWords:
		case s.Kind == span.KindFile && modfile.IsDirectoryPath(value) && path.Base(value) == path.Base(module):
			value = "" // a directory that is named after the module
		case strings.Contains(value, module): // its path, or a package, a file or an error that has it
			namesModule = true
			value = strings.ReplaceAll(value, module, "\x00")
		}
		shape = append(shape, byte(s.Kind))
		shape = binary.AppendUvarint(shape, uint64(len(value)))
		shape = append(shape, value...)
	}
	if !namesModule {
		return likeness{}
	}
	return likeness{place, familyOf(module), string(shape)}
}

// familyOf returns who publishes a module: its host or, on a forge, its owner.
func familyOf(path string) string {
	host, rest, _ := strings.Cut(path, "/")
	if slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org", "codeberg.org"}, host) {
		owner, _, _ := strings.Cut(rest, "/")
		return host + "/" + owner
	}
	return host
}

// groupBy joins the items that have the same key, if there are enough of them, at the
// place of the first. Every other item is a group of its own, as is one with the zero key.
func groupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	keys := each(items, key)
	members := make(map[K][]int, len(keys))
	for i, k := range keys {
		members[k] = append(members[k], i)
	}
	var zero K
	for i, k := range keys {
		switch all := members[k]; {
		case k == zero || len(all) < leastGroup:
			groups = append(groups, items[i:i+1:i+1])
		case i == all[0]:
			groups = append(groups, each(all, func(i int) T { return items[i] }))
		}
	}
	return groups
}
