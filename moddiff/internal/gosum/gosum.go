// Package gosum reads and computes the go.mod hashes of go.sum files.
package gosum

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/sumdb/dirhash"
)

// Hash returns the "h1:" hash of a go.mod file.
func Hash(data []byte) string {
	// Hash1 fails only on a file's name or on reading, and both are fixed here.
	sum, _ := dirhash.Hash1([]string{"go.mod"}, func(string) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(data)), nil
	})
	return sum
}

// A BadLine is a line of a go.sum that cannot be used.
type BadLine struct {
	Line    int
	Problem string
}

// Parse adds the "h1:" hashes of go.mod files in data to sums.
// It passes over hashes of whole modules and of other algorithms.
func Parse(data []byte, sums map[module.Version]string) *BadLine {
	n := 0
	for line := range strings.Lines(string(data)) {
		n++
		fields := strings.Fields(line)
		if len(fields) == 0 || strings.HasPrefix(fields[0], "//") {
			continue
		}
		if len(fields) < 3 || len(fields) > 3 && !strings.HasPrefix(fields[3], "//") {
			return &BadLine{n, "malformed line: want a module, a version and a hash"}
		}
		version, ok := strings.CutSuffix(fields[1], "/go.mod")
		if !ok || !strings.HasPrefix(fields[2], "h1:") {
			continue
		}
		m := module.Version{Path: strings.Trim(fields[0], `"`), Version: version}
		if old, ok := sums[m]; ok && old != fields[2] {
			return &BadLine{n, fmt.Sprintf("checksum mismatch: a second, different hash for the go.mod of %s %s", m.Path, m.Version)}
		}
		sums[m] = fields[2]
	}
	return nil
}
