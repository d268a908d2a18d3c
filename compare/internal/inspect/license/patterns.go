package license

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/google/licensecheck"
)

const businessSource = "BUSL-1.1"

// The licences that licensecheck lacks, in the syntax of its patterns.
var (
	//go:embed patterns/BUSL-1.1.lre
	businessSourceTerms string
	//go:embed patterns/Elastic-2.0.lre
	elastic string
	//go:embed patterns/FSL-1.1.lre
	functionalSource string // FUTURE stands for the name of the licence that it turns into, which follows it
)

// patterns returns the licences that have an SPDX name. Others, such as the Commons Clause, are leftover text.
var patterns = sync.OnceValue(func() (all []licensecheck.License) {
	mend := strings.NewReplacer(
		// A copy that withholds a right is another licence.
		"((free of charge))??", "free of charge",
		"((without restriction))??", "without restriction",
		"((sublicense))??", "sublicense",
		"((sell))??", "sell",
		"with or\n\t((without))??", "with or without",
		"not to s ue", "not to sue", // a slip in the AGPL's pattern
		// Most copies of the GPL have another directory in their last link.
		"licenses/why-not-lgpl", "\n((licenses || philosophy))\nwhy-not-lgpl",
	)
	byID := map[string]string{}
	for _, l := range licensecheck.BuiltinLicenses() {
		if l.LRE != "" && spdxName(l.ID) != "" {
			byID[l.ID] = mend.Replace(l.LRE)
			all = append(all, licensecheck.License{ID: l.ID, LRE: byID[l.ID]})
		}
	}
	turningInto := func(name, id string) string { return strings.ReplaceAll(functionalSource, "FUTURE", name) + byID[id] }
	return append(all,
		licensecheck.License{ID: businessSource, LRE: businessSourceTerms},
		licensecheck.License{ID: "Elastic-2.0", LRE: elastic},
		licensecheck.License{ID: "FSL-1.1-MIT", LRE: turningInto("MIT || MIT license", "MIT")},
		licensecheck.License{
			ID:  "FSL-1.1-ALv2",
			LRE: turningInto("ALv2 || Apache 2.0 || Apache License, Version 2.0", "Apache-2.0"),
		},
	)
})

func patternsOf(ids ...string) []licensecheck.License {
	isOther := func(l licensecheck.License) bool { return !slices.Contains(ids, l.ID) }
	return slices.DeleteFunc(slices.Clone(patterns()), isOther)
}

const common vocabulary = " Apache-2.0 BSD-2-Clause BSD-3-Clause ISC MIT MPL-2.0 "

func commonPatterns() []licensecheck.License { return patternsOf(strings.Fields(string(common))...) }

// rarePatterns returns the other patterns that could match a text. To load them all takes seconds.
func rarePatterns(text string) (rare []licensecheck.License) {
	has := map[string]bool{}
	for _, word := range words(text) {
		has[word] = true
	}
	for i, required := range requiredByPattern() {
		lacking := 0
		for _, word := range required {
			if !has[word] {
				lacking++
			}
		}
		l := patterns()[i]
		if lacking*10 <= len(required) && !common.has(l.ID) { // licensecheck forgives misspellings
			rare = append(rare, l)
		}
	}
	return rare
}

var requiredByPattern = sync.OnceValue(func() (all [][]string) {
	for _, l := range patterns() {
		all = append(all, requiredWords(l.LRE))
	}
	return all
})

// requiredWords returns the words of a pattern outside its comments and groups.
// A pattern that is all alternatives requires those of its name.
func requiredWords(pattern string) (required []string) {
	depth := 0
	for line := range strings.Lines(pattern) {
		opens := strings.Count(line, "((") + strings.Count(line, "//**")
		if depth == 0 && opens == 0 {
			required = append(required, words(line)...)
		}
		depth = max(0, depth+opens-strings.Count(line, "))")-strings.Count(line, "**//"))
	}
	if len(required) == 0 {
		return words(fullName(pattern))
	}
	return required
}

// fullName returns the name of a licence in words, with which the first comment of its pattern starts.
func fullName(pattern string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(pattern, "/* \n"), "\n")
	return name
}

// legalWords returns the words that licences have in lower case.
var legalWords = sync.OnceValue(func() map[string]bool {
	legal := map[string]bool{}
	for _, l := range patterns() {
		for word := range strings.FieldsSeq(l.LRE) {
			legal[strings.TrimRight(word, ".,;:")] = true
		}
	}
	return legal
})
