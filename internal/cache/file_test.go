package cache

import (
	"bytes"
	"os"
	"strconv"
	"testing"
	"time"
)

func commit(t *testing.T, c *Cache, key string, data []byte) string {
	t.Helper()
	draft, err := c.NewDraft()
	must(t, err)
	_, err = draft.Write(data)
	must(t, err)
	name, err := draft.Commit("k", key)
	must(t, err)
	return name
}

func TestFile(t *testing.T) {
	c := Open(t.TempDir())
	name := commit(t, c, "a", []byte("content"))
	if got, ok := c.GetFile("k", "a"); !ok || got != name {
		t.Errorf("got %s, %v; want %s", got, ok, name)
	}
	if n, size, err := c.Size(); n != 2 || size != 7+64 || err != nil {
		t.Errorf("Size = %d, %d, %v", n, size, err)
	}
	must(t, os.WriteFile(name, []byte("CONTENT"), 0o600))
	if _, ok := c.GetFile("k", "a"); ok {
		t.Error("a damaged file was believed")
	}

	_, err := c.NewDraft() // as a killed run leaves it
	must(t, err)
	must(t, c.Clean())
	if left, _ := os.ReadDir(c.root); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestFilesHaveABoundOfTheirOwn(t *testing.T) {
	c := Open(t.TempDir())
	c.limit = 64 * 4096
	c.Put("k", "small", nil)
	old := time.Now().Add(-30 * day)
	must(t, os.Chtimes(c.file("small"), old, old))
	for i := range 10 {
		used := old.Add(time.Duration(i+1) * time.Hour)
		must(t, os.Chtimes(commit(t, c, strconv.Itoa(i), bytes.Repeat([]byte{byte(i)}, int(c.limit))), used, used))
	}
	c.Trim()
	for i := range 10 {
		if _, ok := c.GetFile("k", strconv.Itoa(i)); ok != (i >= 7) {
			t.Errorf("file %d is kept: %v", i, ok)
		}
	}
	if !c.has("small") {
		t.Error("the files pushed out an entry")
	}
}
