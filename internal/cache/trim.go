package cache

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// The bounds that [Cache.Trim] enforces.
const (
	MaxSize = 256 << 20 // of all entries together
	MaxAge  = 90 * day  // since an entry's last use
)

// Large files together may take fileShare times [MaxSize]. They have a bound of
// their own, so that one of them cannot push out thousands of entries.
const fileShare = 4

const (
	// The ledger tells with one stat whether a trim is due. Its time is that of
	// the last trim, and it has a byte for each 1/ledgerUnits of the limit written since.
	ledgerName  = "last-trim.ledger"
	ledgerUnits = 4096

	maxTempAge = time.Hour // by then the writer of a temporary file is dead
)

// space returns what a file of that size takes on a usual disk.
func space(size int64) int64 {
	const block = 4096
	return (size + block - 1) / block * block
}

// Trim keeps the cache within its bounds, dropping the entries that were used
// longest ago. It does nothing unless c was written to, and then lists the
// entries only once a day, or when they have grown by an eighth of [MaxSize].
func (c *Cache) Trim() {
	written := c.written.Swap(0)
	if written == 0 {
		return
	}
	ledger := filepath.Join(c.dir, ledgerName)
	units := written*ledgerUnits/c.limit + 1
	var last time.Time
	if info, err := os.Stat(ledger); err == nil {
		units += info.Size()
		last = info.ModTime()
	} else if c.created.Load() && len(c.formats()) == 1 {
		last = time.Now()
	}
	if units >= ledgerUnits/8 || time.Since(last).Abs() > day {
		c.evict()
		units = 0
		last = time.Now()
	}
	if os.WriteFile(ledger, make([]byte, units), 0o600) == nil {
		_ = os.Chtimes(ledger, last, last)
	}
}

// evict leaves room for what may be written before the next trim is due.
func (c *Cache) evict() {
	files, _ := c.files()
	slices.SortFunc(files, func(a, b file) int { return b.used.Compare(a.used) })
	room := map[role]int64{roleEntry: c.limit / 8 * 7, roleFile: fileShare * c.limit / 8 * 7}
	for _, f := range files {
		age := time.Since(f.used)
		if f.role.holdsData() {
			room[f.role] -= space(f.size)
		}
		if age > MaxAge || f.role == roleTemp && age > maxTempAge || room[f.role] < 0 {
			os.Remove(f.name)
		}
	}
}

// Size returns the number of entries and large files, of any format, and the
// bytes in them. That includes the unfinished ones, which a killed run leaves.
func (c *Cache) Size() (entries int, bytes int64, err error) {
	files, err := c.files()
	for _, f := range files {
		if f.role != roleLedger {
			entries++
			bytes += f.size
		}
	}
	return entries, bytes, err
}

// Clean removes every file that moddiff wrote, in any format, and those of its
// directories that are then empty. Anything else stays, as does the directory
// that was given to [Open]. A [Draft] goes too, so its writer must be able to start again.
func (c *Cache) Clean() error {
	files, err := c.files()
	for _, f := range files {
		failure := os.Remove(f.name)
		inUse := f.role == roleTemp && runtime.GOOS == "windows" // which does not remove an open file
		if !inUse && !errors.Is(failure, fs.ErrNotExist) {
			err = cmp.Or(err, failure)
		}
	}
	for _, dir := range c.formats() {
		if info, e := os.Lstat(dir); e == nil && info.IsDir() {
			os.Remove(dir)
		}
	}
	return err
}

// formats returns the directories of this format and of any other.
func (c *Cache) formats() []string {
	if c.root == "" {
		return nil
	}
	dirs := []string{c.dir}
	entries, _ := os.ReadDir(c.root) // files reports the failure, through c.dir
	for _, e := range entries {
		number, ok := strings.CutPrefix(e.Name(), formatPrefix)
		isFormat := ok && e.IsDir() && madeOf(number, digits)
		if isFormat && e.Name() != format {
			dirs = append(dirs, filepath.Join(c.root, e.Name()))
		}
	}
	return dirs
}

type file struct {
	name string
	role role
	size int64
	used time.Time
}

// files lists what moddiff wrote, and returns the first error that it met.
func (c *Cache) files() (files []file, err error) {
	for _, dir := range c.formats() {
		entries, failure := os.ReadDir(dir)
		if !errors.Is(failure, fs.ErrNotExist) {
			err = cmp.Or(err, failure)
		}
		for _, entry := range entries {
			role := roleOf(entry.Name())
			if role == roleForeign || !entry.Type().IsRegular() {
				continue
			}
			if info, e := entry.Info(); e == nil {
				files = append(files, file{filepath.Join(dir, entry.Name()), role, info.Size(), info.ModTime()})
			}
		}
	}
	return files, err
}

type role int

const (
	roleForeign role = iota
	roleEntry
	roleFile
	roleTemp
	roleLedger
)

func (r role) holdsData() bool { return r == roleEntry || r == roleFile }

func roleOf(name string) role {
	if name == ledgerName {
		return roleLedger
	}
	name, random, temp := strings.Cut(name, tempMark)
	dash := strings.LastIndexByte(name, '-')
	switch hash := name[dash+1:]; {
	case dash < 1 || len(hash) != 2*nameHashLen || !madeOf(hash, digits+"abcdef"):
		return roleForeign
	case !temp && name[:dash] == fileKind:
		return roleFile
	case !temp:
		return roleEntry
	case madeOf(random, digits):
		return roleTemp
	}
	return roleForeign
}

const digits = "0123456789"

func madeOf(s, set string) bool { return s != "" && strings.Trim(s, set) == "" }
