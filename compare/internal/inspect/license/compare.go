package license

import (
	"path"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/sets"
)

// A Difference is how the terms of two versions differ.
type Difference struct {
	Changed     bool
	OnlyRemoved bool   // the change is that leftover text went away
	NewText     string // the start of the text that is new
}

// Changed reports whether the terms of two versions' files differ, or may. It is for a caller without a [Namer].
func Changed(from, to []File, packages []string) bool {
	if slices.Equal(from, to) {
		return false
	}
	var n Namer
	before, err := n.Terms(from)
	if err != nil {
		return true
	}
	after, err := n.Terms(to)
	return err != nil || Compare(before, after, packages).Changed
}

// Compare tells how terms differ. A file that is renamed, split or copied is no change.
// packages are the directories of those that both sides build.
func Compare(from, to Terms, packages []string) Difference {
	pairs := [][2]Terms{{from, to}}
	// Each directory is compared too, so that two licences that swap places are a change.
	// One that loses its files has those above it, except the root.
	for _, dir := range from.dirs() {
		if after := to.in(dir); len(after.files) > 0 || dir == "." {
			pairs = append(pairs, [2]Terms{from.in(dir), after})
		}
	}
	oneHasNoFile := (len(from.files) == 0) != (len(to.files) == 0)
	otherLicenses := oneHasNoFile || relicensesFile(from, to) || relicensesPackage(from, to, packages)
	var added, removed []sentence
	for _, pair := range pairs {
		before, after := pair[0], pair[1]
		otherLicenses = otherLicenses || !sameLicenses(before, after)
		if len(added) == 0 {
			added = after.sentencesNotIn(before)
		}
		removed = append(removed, before.sentencesNotIn(after)...)
	}
	hasOtherTerms := otherLicenses || len(added) > 0 || slices.ContainsFunc(removed, isParameter)
	return Difference{
		Changed:     hasOtherTerms || len(removed) > 0,
		OnlyRemoved: !hasOtherTerms && len(removed) > 0,
		NewText:     excerpt(added),
	}
}

// relicensesFile reports whether a file has one licence in place of another. That is
// a change even if the module had both, as it does if it keeps those of its dependencies.
func relicensesFile(from, to Terms) bool {
	before := map[string][]string{}
	for _, r := range from.files {
		before[r.file.Name] = bareSet(r.Names)
	}
	return slices.ContainsFunc(to.files, func(r reading) bool {
		was, is := before[r.file.Name], bareSet(r.Names)
		both := sets.Sorted(was, is)
		return len(both) > len(was) && len(both) > len(is)
	})
}

// relicensesPackage reports whether a package comes under a licence that it did not have, as when it loses its own file.
func relicensesPackage(from, to Terms, packages []string) bool {
	before, after := from.licensesByDir(), to.licensesByDir()
	return slices.ContainsFunc(packages, func(dir string) bool {
		was := nearest(before, dir)
		return slices.ContainsFunc(nearest(after, dir), func(name string) bool { return !slices.Contains(was, name) })
	})
}

func (t Terms) licensesByDir() map[string][]string {
	byDir := map[string][]string{}
	for _, r := range t.files {
		byDir[r.dir()] = append(byDir[r.dir()], bareSet(r.Names)...)
	}
	return byDir
}

// nearest returns the licences of a directory, or of the first above it that has any.
func nearest(byDir map[string][]string, dir string) []string {
	for len(byDir[dir]) == 0 && path.Dir(dir) != dir {
		dir = path.Dir(dir)
	}
	return byDir[dir]
}

func sameLicenses(a, b Terms) bool {
	// A GNU licence's text does not say whether later versions apply, so that counts only if both sides do.
	versionsA, versionsB := a.laterVersions(), b.laterVersions()
	if len(versionsA) > 0 && len(versionsB) > 0 && !slices.Equal(versionsA, versionsB) {
		return false
	}
	return slices.Equal(bareSet(a.recognised()), bareSet(b.recognised())) && slices.Equal(a.choices(), b.choices())
}

// laterVersions returns the names that say whether later versions apply.
func (t Terms) laterVersions() []string {
	isSilent := func(name string) bool { return !strings.Contains(name, only) && !strings.Contains(name, orLater) }
	return sets.Sorted(slices.DeleteFunc(append(t.recognised(), t.operands()...), isSilent))
}

// choices returns the SPDX expressions that say more than that all of their licences apply.
func (t Terms) choices() []string {
	isPlain := func(s string) bool { return !strings.Contains(s, " OR ") && !strings.Contains(s, " WITH ") }
	return slices.DeleteFunc(t.expressions(), isPlain)
}

// sentencesNotIn returns the sentences that other lacks, or has in another order.
func (t Terms) sentencesNotIn(other Terms) (missing []sentence) {
	places := map[string][]int{}
	for i, s := range other.sentences() {
		places[s.Words] = append(places[s.Words], i)
	}
	wholeFiles := other.collect(func(r reading) []string { return []string{r.words()} })
	for _, r := range t.files {
		if slices.Contains(wholeFiles, r.words()) { // whatever their punctuation makes of the sentences
			continue
		}
		next := 0
		for _, s := range r.Sentences {
			at := places[s.Words]
			i, _ := slices.BinarySearch(at, next)
			if i == len(at) {
				missing = append(missing, s)
				continue
			}
			next = at[i] + 1
		}
	}
	return missing
}

func (r reading) words() string {
	var b strings.Builder
	for _, s := range r.Sentences {
		b.WriteString(s.Words + " ")
	}
	return b.String()
}
