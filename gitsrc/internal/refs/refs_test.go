package refs

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

const (
	sortedHeader = "# pack-refs with: peeled fully-peeled sorted \n"
	someHash     = "0123456789abcdef0123456789abcdef01234567"
)

func scan(text, prefix string) (names []string, err error) {
	err = scanPacked(strings.NewReader(text), int64(len(text)), prefix, func(ref Ref) bool {
		names = append(names, ref.Name)
		return true
	})
	return names, err
}

func TestBisectionFindsEveryName(t *testing.T) {
	var names []string
	text := sortedHeader
	for i := range 2000 {
		names = append(names, fmt.Sprintf("refs/tags/%04d%s", i, strings.Repeat("x", i%90)))
		text += someHash + " " + names[i] + "\n" + strings.Repeat("^"+someHash+"\n", i%2)
	}
	for _, name := range names {
		if got, err := scan(text, name); err != nil || !slices.Equal(got, []string{name}) {
			t.Fatalf("%s: found %q, %v", name, got, err)
		}
	}
	for prefix, want := range map[string]int{"refs/heads/": 0, "refs/tags/": 2000, "refs/tags/19": 100, "refs/z": 0} {
		if got, err := scan(text, prefix); err != nil || len(got) != want {
			t.Errorf("%s: found %d, %v; want %d", prefix, len(got), err, want)
		}
	}
}

func TestDamagedReferences(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"empty":            {"refs/tags/a": ""},
		"garbage":          {"refs/tags/a": "not a hash\n"},
		"loop":             {"refs/tags/a": "ref: refs/tags/b\n", "refs/tags/b": "ref: refs/tags/a\n"},
		"packed cut short": {"packed-refs": someHash + " refs/tags/a"},
		"packed garbage":   {"packed-refs": "<<<<<<< ours\n"},
	} {
		dir := t.TempDir()
		gittest.WriteFiles(t, dir, files)
		if id, err := (Files{dir, dir}).Lookup(t.Context(), "refs/tags/a"); err == nil {
			t.Errorf("%s: got %q, want an error", name, id)
		}
	}
}

func TestValidNameAgreesWithGit(t *testing.T) {
	repo := gittest.Init(t)
	for _, name := range []string{"a", "a/b", "é@v2", "a..b", "../a", "/a", "a/", "a//b", ".a", "a/.b", "a.", "a./b", "a.lock",
		"a.lock/b", "@", "a@{", "a b", "a\tb", `a\b`, "a:b", "a*", "a[", "a]", "a\x7f"} {
		if want := repo.Command("check-ref-format", "--allow-onelevel", name).Run() == nil; ValidName(name) != want {
			t.Errorf("ValidName(%q) = %v", name, !want)
		}
	}
}

// FuzzReferences checks that bisection finds what a plain scan does, and that no name leaves the repository.
func FuzzReferences(f *testing.F) {
	f.Add(someHash+" refs/heads/a\n"+someHash+" refs/tags/b\n^"+someHash+"\n", "refs/tags/")
	f.Add("ref: refs/../../x\n", "refs/heads/a")
	f.Add(someHash+"\t\tbranch 'a' of b\n", "")
	f.Fuzz(func(t *testing.T, text, prefix string) {
		if _, target := parseLoose(text); ValidName(target) && !filepath.IsLocal("x/"+target) {
			t.Fatalf("%q leaves the repository", target)
		}
		var long strings.Builder
		for i := range 200 {
			fmt.Fprintf(&long, "%s refs/%03d\n", someHash, i)
		}
		text = long.String() + text + strings.ReplaceAll(long.String(), "refs/", "refs/z")
		got, gotErr := scan(sortedHeader+text, prefix)
		if all, err := scan(text, ""); err != nil || !slices.IsSorted(all) {
			return
		}
		if want, _ := scan(text, prefix); gotErr != nil || !slices.Equal(got, want) {
			t.Fatalf("bisection found %q, %v; want %q", got, gotErr, want)
		}
	})
}
