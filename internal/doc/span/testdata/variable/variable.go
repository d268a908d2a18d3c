// Package variable must not compile: each call takes a variable for our own words.
package variable

import "github.com/moddiff/moddiff/internal/doc/span"

func _(foreign string) {
	span.Words(foreign)
	span.Format(foreign)
	span.Join(foreign)
	span.Count(1, foreign)
	span.Repeat(foreign, 1)
}
