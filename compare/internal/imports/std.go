package imports

import (
	_ "embed" // for std.txt
	"fmt"
	"strings"
	"sync"
)

// stdFile has a line for each package of the standard library: its path, and
// its imports. One that is not built everywhere ends in @ and its mask.
//
//go:embed std.txt
var stdFile string

// stdImports maps each package of the standard library to the rest of its line.
var stdImports = sync.OnceValue(func() map[string]string {
	table := map[string]string{}
	for line := range strings.Lines(stdFile) {
		path, imports, _ := strings.Cut(strings.TrimSpace(line), " ")
		table[path] = imports
	}
	return table
})

// maskFormat is how std.txt writes a mask.
const maskFormat = "%x,%x"

// looksStandard reports whether an import path has the form of the standard library's.
func looksStandard(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	return first != "" && !strings.Contains(first, ".")
}

// stdClosure returns the given packages of the standard library, and all that they import.
func stdClosure(direct map[string]mask) map[string]mask {
	reached := map[string]mask{}
	var visit func(path string, on mask)
	visit = func(path string, on mask) {
		on = on.andNot(reached[path])
		if on.empty() {
			return
		}
		reached[path] = reached[path].or(on)
		for field := range strings.FieldsSeq(stdImports()[path]) {
			imported, limit, limited := strings.Cut(field, "@")
			where := on
			if limited {
				_, _ = fmt.Sscanf(limit, maskFormat, &where[0], &where[1])
			}
			visit(imported, on.and(where))
		}
	}
	for path, on := range direct {
		visit(path, on)
	}
	return reached
}
