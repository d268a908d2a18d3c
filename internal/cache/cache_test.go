package cache

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (c *Cache) file(key string) string { return filepath.Join(c.dir, entryName("k", key)) }

func (c *Cache) has(key string) bool {
	_, err := os.Stat(c.file(key))
	return err == nil
}

func age(t *testing.T, name string, d time.Duration) {
	t.Helper()
	must(t, os.Chtimes(name, time.Now().Add(-d), time.Now().Add(-d)))
}

func TestDamageIsAMiss(t *testing.T) {
	c := Open(filepath.Join(t.TempDir(), "new"))
	c.Put("k", "a", []byte("content"))
	c.Put("k", "b", []byte("content"))
	whole, err := os.ReadFile(c.file("a"))
	must(t, err)
	other, err := os.ReadFile(c.file("b"))
	must(t, err)
	damaged := [][]byte{other, append(slices.Clone(whole), 0)}
	for i := range whole {
		flipped := slices.Clone(whole)
		flipped[i] ^= 1
		damaged = append(damaged, whole[:i], flipped)
	}
	for _, entry := range damaged {
		must(t, os.WriteFile(c.file("a"), entry, 0o600))
		if data, ok := c.Get("k", "a"); ok {
			t.Fatalf("the entry %q gave %q", entry, data)
		}
	}
	c.Put("k", "a", []byte("again"))
	if data, _ := c.Get("k", "a"); string(data) != "again" {
		t.Errorf("after a new Put: %q", data)
	}
	if _, ok := c.Get("other", "a"); ok {
		t.Error("kinds share entries")
	}
}

func TestUnusablePlaces(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	must(t, os.WriteFile("file", nil, 0o600))
	for _, place := range []string{"", filepath.Join(dir, "file", "below")} {
		c := Open(place)
		c.Put("k", "a", []byte("x"))
		c.Trim()
		if _, ok := c.Get("k", "a"); ok {
			t.Errorf("%q holds an entry", place)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("written: %v", entries)
	}
}

func TestReadersSeeWholeEntries(t *testing.T) {
	dir := t.TempDir()
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			c := Open(dir)
			for range 30 {
				c.Put("k", "shared", bytes.Repeat([]byte{byte(i)}, 50000))
				if data, ok := c.Get("k", "shared"); ok && bytes.Count(data, data[:1]) != 50000 {
					t.Error("read a mixed entry")
				}
				c.Trim()
			}
		})
	}
	wg.Wait()
	if n, _, err := Open(dir).Size(); n != 1 || err != nil {
		t.Errorf("%d entries, %v", n, err)
	}
}

func TestTrimDropsTheLeastRecentlyUsed(t *testing.T) {
	dir := t.TempDir()
	for i := range 200 {
		c := Open(dir)
		c.limit = 64 * 4096
		key := strconv.Itoa(i)
		c.Put("k", key, []byte("x"))
		age(t, c.file(key), 30*day-time.Duration(i)*time.Hour)
		if _, ok := c.Get("k", "0"); !ok {
			t.Fatalf("run %d lost the entry that every run uses", i)
		}
		c.Trim()
		if n, _, _ := c.Size(); n > 64 {
			t.Fatalf("%d entries after run %d", n, i)
		}
	}
	if c := Open(dir); c.has("1") || !c.has("160") || !c.has("199") {
		t.Error("the wrong entries were dropped")
	}
}

func TestTrimRunsOnlyWhenDue(t *testing.T) {
	c := Open(t.TempDir())
	c.Put("k", "old", nil)
	c.Trim()
	dead, live := c.file("x")+tempMark+"1", c.file("x")+tempMark+"2"
	must(t, os.WriteFile(dead, nil, 0o600))
	must(t, os.WriteFile(live, nil, 0o600))
	age(t, dead, 2*maxTempAge)
	age(t, c.file("old"), MaxAge+day)

	c.Put("k", "new", nil)
	c.Trim()
	age(t, filepath.Join(c.dir, ledgerName), 2*day)
	c.Trim()
	if !c.has("old") {
		t.Fatal("trimmed twice in a day, or without a write")
	}
	c.Put("k", "new", nil)
	c.Trim()
	_, deadErr := os.Stat(dead)
	_, liveErr := os.Stat(live)
	if c.has("old") || !c.has("new") || deadErr == nil || liveErr != nil {
		t.Errorf("old entry: %v, new entry: %v, dead writer: %v, live writer: %v", c.has("old"), c.has("new"), deadErr, liveErr)
	}
}

func TestCleanSparesForeignFiles(t *testing.T) {
	dir := t.TempDir()
	c := Open(dir)
	c.Put("k", "a", []byte("abc"))
	c.Trim()
	name := entryName("k", "b")
	foreign := []string{name, "moddiff-v1/" + name + ".bak", "moddiff-v1/notes-1", "moddiff-v1/sub/" + name, "moddiff-vault/" + name}
	files := map[string]string{"moddiff-v0/" + name: "an older format", "moddiff-v1/" + name + tempMark + "42": "half"}
	for _, name := range foreign {
		files[name] = "mine"
	}
	gittest.WriteFiles(t, dir, files)
	if n, size, err := c.Size(); n != 3 || size != 32+3+15+4 || err != nil {
		t.Errorf("Size = %d, %d, %v", n, size, err)
	}
	must(t, c.Clean())
	var left []string
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if !d.IsDir() || name == "moddiff-v0" {
			left = append(left, name)
		}
		return err
	}))
	if !slices.Equal(left, foreign) {
		t.Errorf("left %q\nwant %q", left, foreign)
	}
	must(t, Open(filepath.Join(dir, "absent")).Clean())
}
