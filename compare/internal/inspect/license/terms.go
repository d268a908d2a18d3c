package license

import (
	"path"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/sets"
	"github.com/moddiff/moddiff/moddiff"
)

// Terms are what a module's licence files say.
type Terms struct {
	files []reading
}

// A reading is the terms of one file. It is stored as JSON.
type reading struct {
	Names       []string   `json:",omitempty"` // of the licences that are recognised
	Expressions []string   `json:",omitempty"` // of its SPDX lines, where they say more than Names
	Sentences   []sentence `json:",omitempty"`

	dir string
}

// A sentence is part of the text that no pattern accounts for.
type sentence struct {
	Words string // what is compared
	Text  string `json:",omitempty"` // as written; "" if it is part of a licence, and yet is compared
}

// Names returns the sorted SPDX names of the licences, with [moddiff.UnknownLicense] if text is left over.
func (t Terms) Names() []string {
	var names []string
	for _, f := range t.files {
		names = append(names, f.Names...)
	}
	if t.Leftover() != "" || len(names) == 0 && len(t.files) > 0 {
		names = append(names, moddiff.UnknownLicense)
	}
	return sets.Sorted(names)
}

// Leftover returns the start of the text that no licence accounts for.
func (t Terms) Leftover() string { return excerpt(t.sentences()) }

// Choice returns an SPDX expression for all of [Terms.Names], or "" if no file offers a choice.
// A choice covers the texts in its own directory only.
func (t Terms) Choice() string {
	var parts []string
	hasChoice := false
	for _, dir := range t.dirs() {
		here := t.in(dir)
		names := here.Names()
		for _, expression := range here.expressions() {
			hasChoice = hasChoice || strings.Contains(expression, " OR ")
			parts = append(parts, "("+expression+")")
			names = slices.DeleteFunc(names, func(name string) bool { return mentions(expression, name) })
		}
		parts = append(parts, names...)
	}
	if !hasChoice {
		return ""
	}
	return strings.Join(sets.Sorted(parts), " AND ")
}

// A Difference is how the terms of two versions differ.
type Difference struct {
	Changed     bool
	OnlyRemoved bool   // the change is that leftover text went away
	NewText     string // the start of the leftover text that is new
}

// Compare tells how terms differ. The names of files do not count, and neither does a second copy.
func Compare(from, to Terms) Difference {
	pairs := [][2]Terms{{from, to}}
	// Each directory is compared too, so that two licences that swap places are a change.
	for _, dir := range from.dirs() {
		if after := to.in(dir); len(after.files) > 0 {
			pairs = append(pairs, [2]Terms{from.in(dir), after})
		}
	}
	otherLicenses := (len(from.files) == 0) != (len(to.files) == 0)
	var added, removed []sentence
	for _, pair := range pairs {
		before, after := pair[0], pair[1]
		otherLicenses = otherLicenses || !sameLicenses(before, after)
		if len(added) == 0 {
			added = after.sentencesNotIn(before)
		}
		if len(removed) == 0 {
			removed = before.sentencesNotIn(after)
		}
	}
	isNew := otherLicenses || len(added) > 0
	isLeftover := func(s sentence) bool { return s.Text != "" }
	onlyLeftover := !slices.ContainsFunc(removed, func(s sentence) bool { return !isLeftover(s) })
	return Difference{
		Changed:     isNew || len(removed) > 0,
		OnlyRemoved: !isNew && len(removed) > 0 && onlyLeftover,
		NewText:     excerpt(added),
	}
}

func sameLicenses(a, b Terms) bool {
	bareA, qualifiedA := a.recognised()
	bareB, qualifiedB := b.recognised()
	// A GNU licence's text does not say whether later versions apply, so that counts only if both sides do.
	bothQualify := len(qualifiedA) > 0 && len(qualifiedB) > 0
	if bothQualify && !slices.Equal(qualifiedA, qualifiedB) {
		return false
	}
	return slices.Equal(bareA, bareB) && slices.Equal(a.expressions(), b.expressions())
}

// recognised returns all names without "-only" and "-or-later", and those that have one.
func (t Terms) recognised() (bareNames, qualified []string) {
	for _, f := range t.files {
		for _, name := range f.Names {
			bareNames = append(bareNames, bare(name))
			if bare(name) != strings.ToLower(name) {
				qualified = append(qualified, name)
			}
		}
	}
	return sets.Sorted(bareNames), sets.Sorted(qualified)
}

// sentencesNotIn returns the sentences that other lacks, or has in another order.
func (t Terms) sentencesNotIn(other Terms) (missing []sentence) {
	places := map[string][]int{}
	for i, s := range other.sentences() {
		places[s.Words] = append(places[s.Words], i)
	}
	wholeFiles := map[string]bool{}
	for _, f := range other.files {
		wholeFiles[f.words()] = true
	}
	for _, f := range t.files {
		if wholeFiles[f.words()] { // whatever their punctuation makes of the sentences
			continue
		}
		next := 0
		for _, s := range f.Sentences {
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

func (t Terms) sentences() (all []sentence) {
	for _, f := range t.files {
		all = append(all, f.Sentences...)
	}
	return all
}

func (t Terms) expressions() (all []string) {
	for _, f := range t.files {
		all = append(all, f.Expressions...)
	}
	return sets.Sorted(all)
}

func (t Terms) dirs() (all []string) {
	for _, f := range t.files {
		all = append(all, f.dir)
	}
	return sets.Sorted(all)
}

// in returns the terms of the files in one directory.
func (t Terms) in(dir string) (here Terms) {
	for _, f := range t.files {
		if f.dir == dir {
			here.files = append(here.files, f)
		}
	}
	return here
}

// dirOf returns the directory that a licence file is about.
func dirOf(name string) string {
	if dir := path.Dir(name); dir != "LICENSES" {
		return dir
	}
	return "."
}

// excerpt returns the start of the leftover text among sentences. It ends with "…" if there is more.
func excerpt(sentences []sentence) string {
	const maxExcerpt = 600 // characters
	var text []rune
	for _, s := range sentences {
		if s.Text == "" {
			continue
		}
		text = append(text, []rune(" "+s.Text)...)
		if len(text) > maxExcerpt {
			return strings.TrimSpace(string(text[:maxExcerpt])) + "…"
		}
	}
	return strings.TrimSpace(string(text))
}
