package imports

import (
	"strings"

	"golang.org/x/mod/module"
)

// ParseZipSums adds the "h1:" hashes of zips in a go.sum to sums.
// A version with two gets both as one, which no zip matches.
func ParseZipSums(data []byte, sums map[module.Version]string) {
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		f := strings.Fields(line)
		if len(f) < 3 || strings.HasSuffix(f[1], "/go.mod") || !strings.HasPrefix(f[2], "h1:") {
			continue
		}
		m := module.Version{Path: strings.Trim(f[0], `"`), Version: f[1]}
		if old := sums[m]; old == "" {
			sums[m] = f[2]
		} else if old != f[2] && !strings.Contains(old, " ") {
			sums[m] = old + " and " + f[2]
		}
	}
}
