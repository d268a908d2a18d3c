package changelog

import (
	"fmt"
	"regexp"
	"strconv"
	"sync"
)

// Earlier releases of moddiff worded an inspection differently. What they wrote is still true.

// The patterns are compiled on first use, so that starting costs nothing.
var (
	// The opening counts modules and names programs, which the items above it do too.
	openingPattern   = lazyPattern(`^(One|\d+)( of \d+)? modules? [^:;]*`)
	toReadPattern    = lazyPattern(` lines(, only in comments and layout| \(\d+ to read[^)]*\))`)
	generatedPattern = lazyPattern(` (Marked as generated|Not marked as generated before): .*?\.( |$)`)
	leftPattern      = lazyPattern(`(\d+) packages? changed (\(\d+ built\)) and (\d+) no longer built`)
)

func lazyPattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// inTodaysWords returns the due statement that a written one says in earlier words, or else the written one.
func inTodaysWords(written string, due []Statement) string {
	for _, s := range due {
		if saidEarlier(written, s.Text) {
			return s.Text
		}
	}
	return written
}

func saidEarlier(written, due string) bool {
	opening := openingPattern()
	return opening.MatchString(written) &&
		opening.ReplaceAllString(written, "$1") == opening.ReplaceAllString(withoutLaterWords(due), "$1")
}

// withoutLaterWords takes out of a statement what earlier releases did not tell.
func withoutLaterWords(s string) string {
	s = toReadPattern().ReplaceAllString(s, " lines")
	for generatedPattern().MatchString(s) {
		s = generatedPattern().ReplaceAllString(s, "$2")
	}
	return leftPattern().ReplaceAllStringFunc(s, func(counts string) string {
		match := leftPattern().FindStringSubmatch(counts)
		changed, _ := strconv.Atoi(match[1]) // both are digits
		gone, _ := strconv.Atoi(match[3])
		if changed+gone == 1 {
			return "1 package changed " + match[2]
		}
		return fmt.Sprintf("%d packages changed %s", changed+gone, match[2])
	})
}
