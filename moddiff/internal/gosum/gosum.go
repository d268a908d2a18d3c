// Package gosum reads and computes the go.mod hashes of go.sum files.
package gosum

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"strings"

	"golang.org/x/mod/module"
)

// emptyFile is the hash that early go commands wrote by mistake, and later ones ignore.
const emptyFile = "h1:G7mAYYxgmS0lVkHyy2hEOLQCFB0DlQFTMLWggykrydY="

// Hash returns the "h1:" hash of a go.mod file. It is dirhash.Hash1 of that one
// file, whose general form took a twentieth of a run from Go's cache.
func Hash(data []byte) string {
	file := sha256.Sum256(data)
	listing := sha256.Sum256([]byte(hex.EncodeToString(file[:]) + "  go.mod\n"))
	return "h1:" + base64.StdEncoding.EncodeToString(listing[:])
}

// Parse adds the "h1:" hashes of go.mod files in data to sums. It returns the
// number of the first malformed line, or 0.
//
// It skips hashes of whole modules and of other algorithms. A file with
// two different hashes gets both as one, which nothing matches: as for the go
// command, that is an error only if the file is needed.
func Parse(data []byte, sums map[module.Version]string) (badLine int) {
	n := 0
	for line := range strings.Lines(string(data)) {
		n++
		fields := strings.Fields(line)
		if len(fields) == 0 || strings.HasPrefix(fields[0], "//") {
			continue
		}
		if len(fields) < 3 || len(fields) > 3 && !strings.HasPrefix(fields[3], "//") {
			return n
		}
		version, ok := strings.CutSuffix(fields[1], "/go.mod")
		if !ok || !strings.HasPrefix(fields[2], "h1:") || fields[2] == emptyFile {
			continue
		}
		m := module.Version{Path: strings.Trim(fields[0], `"`), Version: version}
		if old, ok := sums[m]; !ok {
			sums[m] = fields[2]
		} else if old != fields[2] && !strings.Contains(old, " ") {
			sums[m] = old + " and " + fields[2]
		}
	}
	return 0
}
