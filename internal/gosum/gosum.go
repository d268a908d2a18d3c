// Package gosum reads go.sum files, and computes the hash of a go.mod.
package gosum

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/textfile"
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

// A Line is one "h1:" hash of a go.sum.
type Line struct {
	Module module.Version
	GoMod  bool // the hash is of its go.mod, not of its zip
	Hash   string
	Number int
}

// Scan calls found for each line of data, but not for hashes of other
// algorithms. It returns the number of the first malformed line, or 0.
func Scan(data []byte, found func(Line)) (badLine int) {
	n := 0
	for line := range strings.Lines(string(textfile.Decode(data))) {
		n++
		switch fields := strings.Fields(line); {
		case len(fields) == 0 || strings.HasPrefix(fields[0], "//"):
		case len(fields) < 3 || len(fields) > 3 && !strings.HasPrefix(fields[3], "//"):
			badLine = cmp.Or(badLine, n)
		case strings.HasPrefix(fields[2], "h1:") && fields[2] != emptyFile:
			version, goMod := strings.CutSuffix(fields[1], "/go.mod")
			found(Line{module.Version{Path: strings.Trim(fields[0], `"`), Version: version}, goMod, fields[2], n})
		}
	}
	return badLine
}

// Parse adds the hashes of go.mod files in data to sums, and returns what [Scan] does.
//
// A file with two different hashes gets both as one, which nothing matches: as
// for the go command, that is an error only if the file is needed.
func Parse(data []byte, sums map[module.Version]string) (badLine int) { return add(data, true, sums) }

// ParseZips is [Parse] for the hashes of zips.
func ParseZips(data []byte, sums map[module.Version]string) (badLine int) {
	return add(data, false, sums)
}

func add(data []byte, goMod bool, sums map[module.Version]string) (badLine int) {
	return Scan(data, func(l Line) {
		if l.GoMod != goMod {
			return
		}
		if old, ok := sums[l.Module]; !ok {
			sums[l.Module] = l.Hash
		} else if old != l.Hash && !strings.Contains(old, " ") {
			sums[l.Module] = old + " and " + l.Hash
		}
	})
}
