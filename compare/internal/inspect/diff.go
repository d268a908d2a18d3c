package inspect

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/inspect/gotokens"
	"github.com/moddiff/moddiff/compare/internal/inspect/linediff"
	"github.com/moddiff/moddiff/internal/revfs"
	"github.com/moddiff/moddiff/moddiff"
)

// What is over one of these is counted and named, but not shown. Package report names the sizes.
const (
	maxFile  = 16 << 20 // of a file that is compared line by line
	maxLines = 500_000  // likewise
	maxHunks = 512 << 10
	maxLine  = 4096
	maxPatch = 32 << 20 // of all hunks together
)

// diffFiles compares two sets of files. One that is in a single set is new, or deleted.
// Once the hunks have filled so many bytes of room, the files that follow have none.
func diffFiles(ctx context.Context, before, after fileSet, room int) (diffs []moddiff.FileDiff, err error) {
	var a, b content
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	for _, name := range sorted(names) {
		old, now := before[name], after[name]
		d := moddiff.FileDiff{Name: name, New: old.fsys == nil, Deleted: now.fsys == nil}
		if !d.New && !d.Deleted && knownSame(old, now) {
			continue
		}
		if err := errors.Join(ctx.Err(), a.load(old), b.load(now)); err != nil {
			return nil, err
		}
		if (old.checkout || now.checkout) && imports.IsSource(name) && !a.binary() && !b.binary() {
			a.dropCarriageReturns()
			b.dropCarriageReturns()
		}
		differs := true
		switch {
		case a.huge() || b.huge():
			if differs, err = countHuge(&d, &a, &b); err != nil {
				return nil, err
			}
			markGenerated(&d, &a, &b)
		case bytes.Equal(a.head.Bytes(), b.head.Bytes()):
			differs = false
		case a.binary() || b.binary():
			d.Omitted = moddiff.OmittedBinary
		default:
			markGenerated(&d, &a, &b)
			compareLines(&d, &a, &b, room > 0)
			room -= len(d.Hunks)
		}
		if differs || d.New || d.Deleted {
			diffs = append(diffs, d)
		}
	}
	return diffs, nil
}

// compareLines fills in the diff of a text file.
func compareLines(d *moddiff.FileDiff, before, after *content, withHunks bool) {
	lines := linediff.Compare(before.head.Bytes(), after.head.Bytes())
	d.Added, d.Removed = lines.Added, lines.Removed
	if isOnlyCompiled(before, after) {
		compareTokens(d, lines, before.head.Bytes(), after.head.Bytes())
	}
	if withHunks {
		d.Hunks, d.Omitted = readable(lines.Unified())
	} else {
		d.Omitted = moddiff.OmittedNoRoom
	}
}

// isOnlyCompiled reports whether each side that has a file reads it as Go, and in no other way.
func isOnlyCompiled(before, after *content) bool {
	return (before.fsys == nil || before.isGo) && (after.fsys == nil || after.isGo)
}

func markGenerated(d *moddiff.FileDiff, before, after *content) {
	if !isOnlyCompiled(before, after) {
		return
	}
	was, is := gotokens.IsGenerated(before.head.Bytes()), gotokens.IsGenerated(after.head.Bytes())
	d.Generated = is || d.Deleted && was
	d.NewlyMarked = is && !was && !d.New
}

// knownSame reports whether two files are known to be the same without reading them.
func knownSame(a, b file) bool {
	same, _ := revfs.SameFile(a.fsys, a.name, b.fsys, b.name)
	return same || samePacked(a, b)
}

func readable(hunks string) (shown string, omitted moddiff.Omission) {
	for line := range strings.Lines(hunks) {
		if len(line) > maxLine {
			return "", moddiff.OmittedLongLine
		}
	}
	if len(hunks) > maxHunks {
		return "", moddiff.OmittedLongDiff
	}
	return hunks, 0
}

// A content is one side of a file. Its buffer serves one file after another.
type content struct {
	file
	head bytes.Buffer // all of it, unless it is huge
}

func (c *content) load(f file) error {
	c.file = f
	c.head.Reset()
	return c.read(func(r io.Reader) error {
		_, err := c.head.ReadFrom(io.LimitReader(r, maxFile+1))
		return err
	})
}

func (c *content) read(use func(io.Reader) error) error {
	if c.fsys == nil {
		return nil
	}
	f, err := c.fsys.Open(c.name)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := use(f); err != nil {
		return &fs.PathError{Op: "read", Path: c.name, Err: err}
	}
	return nil
}

// dropCarriageReturns undoes what git may do to source code in a checkout. No compiler sees a difference.
func (c *content) dropCarriageReturns() {
	if !c.huge() {
		c.head = *bytes.NewBuffer(bytes.ReplaceAll(c.head.Bytes(), []byte("\r\n"), []byte("\n")))
	}
}

func (c *content) huge() bool {
	return c.head.Len() > maxFile || bytes.Count(c.head.Bytes(), []byte("\n")) > maxLines
}

// binary is git's test.
func (c *content) binary() bool {
	return bytes.IndexByte(c.head.Bytes()[:min(c.head.Len(), 8000)], 0) >= 0
}

// countHuge fills in d in fixed memory, and reports whether the sides differ. It tallies lines
// by their hashes, so it misses those that only moved: the counts are a lower bound.
func countHuge(d *moddiff.FileDiff, before, after *content) (differs bool, err error) {
	tally := make([]int32, 1<<22)
	var sums [2][sha256.Size]byte
	for i, c := range []*content{before, after} {
		err := c.read(func(r io.Reader) error {
			h := sha256.New()
			err := hashLines(io.TeeReader(r, h), func(hash uint32) { tally[hash%uint32(len(tally))] += int32(2*i - 1) })
			sums[i] = [sha256.Size]byte(h.Sum(nil))
			return err
		})
		if err != nil {
			return false, err
		}
	}
	d.Omitted = moddiff.OmittedBinary
	if !before.binary() && !after.binary() {
		d.Omitted = moddiff.OmittedHugeFile
		for _, n := range tally {
			d.Added, d.Removed = d.Added+int(max(n, 0)), d.Removed+int(max(-n, 0))
		}
	}
	return sums[0] != sums[1], nil
}

func hashLines(r io.Reader, use func(hash uint32)) error {
	lines := bufio.NewReader(r)
	var hash uint32
	length := 0
	for {
		part, err := lines.ReadSlice('\n')
		hash = crc32.Update(hash, crc32.IEEETable, part)
		length += len(part)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if length > 0 {
			use(hash)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		hash, length = 0, 0
	}
}
