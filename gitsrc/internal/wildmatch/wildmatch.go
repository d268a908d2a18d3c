// Package wildmatch matches paths against the patterns of git's settings.
// go-git's matcher links its config parser, which adds 0.2 ms to the start of every run.
package wildmatch

import (
	"path"
	"strings"
)

// Match is path.Match in which the element "**" stands for any number of elements,
// at the end of a pattern for at least one, and "[!" negates a class.
func Match(pattern, name string) bool {
	patterns, names := strings.Split(strings.ReplaceAll(pattern, "[!", "[^"), "/"), strings.Split(name, "/")
	if last := len(patterns) - 1; patterns[last] == "**" {
		patterns = append(patterns[:last], "*", "**")
	}
	p, n, star, resume := 0, 0, -1, 0
	for n < len(names) {
		switch {
		case p < len(patterns) && patterns[p] == "**":
			star, resume = p, n
			p++
		case p < len(patterns) && matchElement(patterns[p], names[n]):
			p, n = p+1, n+1
		case star >= 0:
			resume++
			p, n = star+1, resume
		default:
			return false
		}
	}
	for p < len(patterns) && patterns[p] == "**" {
		p++
	}
	return p == len(patterns)
}

func matchElement(pattern, name string) bool {
	ok, err := path.Match(pattern, name)
	return ok && err == nil
}
