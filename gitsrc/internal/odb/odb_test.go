package odb

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// packed returns a repository with chains of deltas, the IDs of its objects, and its pack's name without the extension.
func packed(tb testing.TB, commits int, settings ...string) (*gittest.Repo, []object.ID, string) {
	repo := gittest.Init(tb)
	var stream strings.Builder
	for i := range commits {
		content := strings.Repeat("a line that stays\n", 20) + fmt.Sprintln(i)
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter t <t@example.com> %d +0000\ndata 0\nM 644 inline d/f\ndata %d\n%s\n", i, len(content), content)
	}
	cmd := repo.Command("fast-import", "--quiet")
	cmd.Stdin = strings.NewReader(stream.String())
	if err := cmd.Run(); err != nil {
		tb.Fatal(err)
	}
	repo.Git("tag", "-a", "-m", "tag", "v1")
	repo.Git(append(settings, "repack", "-qadf")...)
	var ids []object.ID
	for hash := range strings.FieldsSeq(repo.Git("cat-file", "--batch-all-objects", "--batch-check=%(objectname)")) {
		id, _ := object.ParseID(hash)
		ids = append(ids, id)
	}
	names, _ := filepath.Glob(filepath.Join(repo.Dir, ".git", "objects", "pack", "*.pack"))
	return repo, ids, strings.TrimSuffix(names[0], ".pack")
}

func readFile(tb testing.TB, name string) []byte {
	data, err := os.ReadFile(name)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// checkAll relies on Read, which compares each object with its hash.
func checkAll(t *testing.T, s *Store, ids []object.ID) {
	t.Helper()
	defer s.Close()
	for i, id := range ids {
		o, err := s.Read(id)
		size, sizeErr := s.Size(id)
		if err != nil || sizeErr != nil || size != int64(len(o.Data)) {
			t.Fatalf("%s: %d bytes, %v; size %d, %v", id, len(o.Data), err, size, sizeErr)
		}
		if i%500 == 0 {
			digits := id.String()[:3]
			want := slices.DeleteFunc(slices.Clone(ids), func(id object.ID) bool { return !strings.HasPrefix(id.String(), digits) })
			if got, err := s.WithPrefix(digits); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%s: got %v, %v; want %v", digits, got, err, want)
			}
			if _, err := s.Read(id[:19] + object.ID([]byte{^id[19]})); !errors.As(err, new(MissingError)) {
				t.Fatalf("a neighbour of %s: %v", id, err)
			}
		}
	}
}

func TestEveryObjectOfAPack(t *testing.T) {
	for setting, commits := range map[string]int{"pack.indexVersion=2": 4500, "pack.indexVersion=1": 100, "repack.useDeltaBaseOffset=false": 100} {
		t.Run(setting, func(t *testing.T) {
			repo, ids, name := packed(t, commits, "-c", setting)
			s := New()
			s.AddDir(filepath.Join(repo.Dir, ".git", "objects"), object.SHA1)
			checkAll(t, s, ids)

			s = New()
			n, _, err := s.AddPack(t.Context(), bytes.NewReader(readFile(t, name+".pack")), object.SHA1, t.TempDir())
			if err != nil || n != len(ids) {
				t.Fatalf("AddPack: %d objects, %v; want %d", n, err, len(ids))
			}
			checkAll(t, s, ids)
		})
	}
}

func TestLargeOffsets(t *testing.T) {
	repo, ids, name := packed(t, 20)
	if err := os.Remove(name + ".idx"); err != nil {
		t.Fatal(err)
	}
	repo.Git("index-pack", "--index-version=2,100", name+".pack")
	s := New()
	s.AddDir(filepath.Join(repo.Dir, ".git", "objects"), object.SHA1)
	checkAll(t, s, ids)
}

func TestObjectsThatGCMovesMeanwhile(t *testing.T) {
	repo := gittest.Init(t)
	id, _ := object.ParseID(repo.Commit("one", nil))
	s := New()
	s.AddDir(filepath.Join(repo.Dir, ".git", "objects"), object.SHA1)
	repo.Git("gc", "-q")
	checkAll(t, s, []object.ID{id})
}

func TestAPackCutShortAddsNothing(t *testing.T) {
	_, ids, name := packed(t, 3)
	data := readFile(t, name+".pack")
	for n := range len(data) - int(object.SHA1) {
		s := New()
		if _, _, err := s.AddPack(t.Context(), bytes.NewReader(data[:n]), object.SHA1, ""); !errors.Is(err, ErrBadPack) || slices.ContainsFunc(ids, s.Has) {
			t.Fatalf("%d of %d bytes: %v", n, len(data), err)
		}
	}
}

func deflate(data []byte) []byte {
	var b bytes.Buffer
	w := zlib.NewWriter(&b)
	_, _ = w.Write(data)
	_ = w.Close()
	return b.Bytes()
}

func TestDeltasThatCannotBeApplied(t *testing.T) {
	self := object.ID(strings.Repeat("s", 20))
	base := append([]byte{3<<4 | 1}, deflate([]byte("x"))...)
	huge := binary.AppendUvarint([]byte{1}, MaxSize+1)
	for want, delta := range map[error][]byte{
		ErrTooLarge: slices.Concat([]byte{6<<4 | byte(len(huge)), byte(len(base))}, deflate(huge)),
		ErrBadPack:  slices.Concat([]byte{7<<4 | 2}, []byte(self), deflate([]byte{1, 0})), // its own base
	} {
		at := position{offset: int64(len(base))}
		at.pack = &pack{format: object.SHA1, data: bytes.NewReader(append(base, delta...)), index: memoryIndex{self: at.offset}, bases: New().bases}
		if _, err := at.read(); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

// FuzzPack reads any bytes as an index, as a pack that it indexes or that a server sent, and as an object.
func FuzzPack(f *testing.F) {
	for _, setting := range []string{"pack.indexVersion=1", "repack.useDeltaBaseOffset=false"} {
		repo, _, name := packed(f, 2, "-c", setting)
		f.Add(readFile(f, name+".idx"), readFile(f, name+".pack"))
		for _, args := range [][]string{{"commit", "main"}, {"tree", "main"}, {"tag", "v1"}} {
			f.Add([]byte{}, []byte(repo.Git("cat-file", args[0], args[1])))
		}
	}
	f.Fuzz(func(t *testing.T, idx, data []byte) {
		_, _, _ = object.ParseCommit(data)
		_, _ = object.ParseTag(data)
		tree, _ := object.ParseTree(data, object.SHA1)
		for _, e := range tree {
			if found, _ := tree.Find(e.Name); found != e {
				t.Fatalf("the tree has %v, but finds %v", e, found)
			}
		}

		s := New()
		defer s.Close()
		if _, _, err := s.AddPack(t.Context(), bytes.NewReader(data), object.SHA1, ""); err == nil {
			for id := range s.packs[0].index.(memoryIndex) {
				if _, err := s.Read(id); err != nil && !errors.Is(err, ErrTooLarge) {
					t.Fatalf("%s was indexed, but: %v", id, err)
				}
			}
		}

		x, err := openIndex(bytes.NewReader(idx), int64(len(idx)), object.SHA1)
		if err != nil {
			return
		}
		p := &pack{format: object.SHA1, data: bytes.NewReader(data), index: x, bases: s.bases}
		for i := range min(int64(x.fanout[256]), 16) {
			id, err := x.id(i)
			if err != nil {
				t.Fatalf("entry %d is outside the index: %v", i, err)
			}
			_, _ = x.withPrefix(id.String()[:3])
			if offset, ok, _ := x.find(id); ok {
				_, _ = position{p, offset}.size()
				_, _ = position{p, offset}.read()
			}
		}
	})
}
