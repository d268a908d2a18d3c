package license

import (
	"encoding/hex"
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

// Names returns the sorted SPDX names of the licences, with [moddiff.UnknownLicense] if text is left over.
func (t Terms) Names() []string {
	all := t.recognised()
	isSaidBetter := func(name string) bool { return slices.Contains(all, name+only) || slices.Contains(all, name+orLater) }
	names := slices.DeleteFunc(slices.Clone(all), isSaidBetter)
	if t.Leftover() != "" || len(names) == 0 && len(t.files) > 0 {
		names = append(names, moddiff.UnknownLicense)
	}
	return sets.Sorted(names)
}

// Leftover returns the start of the text that no licence accounts for.
func (t Terms) Leftover() string { return excerpt(slices.DeleteFunc(t.sentences(), isParameter)) }

// Conditions returns SPDX expressions and [Terms.Names], each of which a user must accept.
// An expression stands for the texts of its licences in its own directory only.
func (t Terms) Conditions() (all []string) {
	names := t.Names()
	for _, dir := range t.dirs() {
		here := t.in(dir)
		covered := bareSet(here.operands())
		isCovered := func(name string) bool { return slices.Contains(covered, bare(name)) }
		all = slices.Concat(all, here.expressions(), slices.DeleteFunc(here.Names(), isCovered))
	}
	// A directory whose files have only copyright notices adds no terms.
	if !slices.Contains(names, moddiff.UnknownLicense) {
		all = slices.DeleteFunc(all, func(name string) bool { return name == moddiff.UnknownLicense })
	}
	return sets.Sorted(all)
}

// Hashes returns those of the files' texts, sorted. They do not depend on how the texts are read.
func (t Terms) Hashes() []string {
	return t.collect(func(r reading) []string { return []string{hex.EncodeToString(r.file.hash[:])} })
}

// collect returns what the files have of something, sorted and each once.
func (t Terms) collect(of func(reading) []string) (all []string) {
	for _, r := range t.files {
		all = append(all, of(r)...)
	}
	return sets.Sorted(all)
}

func (t Terms) recognised() []string { return t.collect(func(r reading) []string { return r.Names }) }

func (t Terms) expressions() []string {
	return t.collect(func(r reading) []string { return r.Expressions })
}

func (t Terms) operands() (all []string) {
	for _, expression := range t.expressions() {
		all = append(all, operands(expression)...)
	}
	return all
}

func (t Terms) dirs() []string {
	return t.collect(func(r reading) []string { return []string{r.dir()} })
}

func (t Terms) sentences() (all []sentence) {
	for _, r := range t.files {
		all = append(all, r.Sentences...)
	}
	return all
}

// in returns the terms of one directory.
func (t Terms) in(dir string) Terms {
	return Terms{slices.DeleteFunc(slices.Clone(t.files), func(r reading) bool { return r.dir() != dir })}
}

// dir returns the directory that a licence file is about. Those in LICENSES are about the root.
func (r reading) dir() string {
	if dir := path.Dir(r.file.Name); !stems.has(strings.ToLower(dir)) {
		return dir
	}
	return "."
}

func isParameter(s sentence) bool { return s.IsParameter }

func bareSet(names []string) (all []string) {
	for _, name := range names {
		all = append(all, bare(name))
	}
	return sets.Sorted(all)
}

// excerpt returns the start of some sentences. It ends with "…" if there is more.
func excerpt(sentences []sentence) string {
	const maxExcerpt = 600 // characters
	var text []rune
	for _, s := range sentences {
		text = append(text, []rune(" "+s.Text)...)
		if len(text) > maxExcerpt {
			return strings.TrimSpace(string(text[:maxExcerpt])) + "…"
		}
	}
	return strings.TrimSpace(string(text))
}
