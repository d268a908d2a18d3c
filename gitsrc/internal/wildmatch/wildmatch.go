// Package wildmatch matches paths against the patterns of git's settings.
package wildmatch

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Match is doublestar's match in git's dialect: braces are literal, a negated
// class matches no slash, and a final "/**" needs one more element.
func Match(pattern, name string) bool {
	pattern = strings.NewReplacer(
		`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, `\[`, `\[`, // what is escaped stays so
		"{", `\{`, "}", `\}`,
		"[!", "[!/-/", "[^", "[^/-/",
	).Replace(pattern)
	if strings.HasSuffix(pattern, "/**") {
		pattern += "/*"
	}
	return doublestar.MatchUnvalidated(pattern, name)
}
