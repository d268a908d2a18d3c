package wildmatch

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// git matches a condition on remote URLs with the same function as any other pattern, and takes any text for a URL.
func TestMatchAgreesWithGit(t *testing.T) {
	patterns := strings.Fields(`a a/b a/* a/** ** **/b **/a/b **/a/** a/**/b a/**/a/b /** /a/** a/**/** a**b a/b** * */* ? a/[a-c] a/[!b] a/[^b]
		a?b a[!x]b a[!-y]b {a,b} \{a,b} \* [ a/[ https://host/** https://*/a`)
	config, files := "", map[string]string{}
	for i, pattern := range patterns {
		config += fmt.Sprintf("[includeIf %q]\npath = if%d\n", "hasconfig:remote.*.url:"+pattern, i)
		files[fmt.Sprint("if", i)] = fmt.Sprintf("[matched]\np%d = yes\n", i)
	}
	files["config"] = config
	dir := t.TempDir()
	gittest.WriteFiles(t, dir, files)
	repo := gittest.Init(t)
	repo.Git("config", "include.path", filepath.Join(dir, "config"))
	for _, name := range strings.Fields("a b axb a/b a/c a/b/c a/a/b a/a/a/b x/a/b /a /a/b {a,b} * [ a/[ https://host/a https://host/a/b") {
		repo.Git("config", "remote.origin.url", name)
		matched := repo.Git("config", "--list")
		for i, pattern := range patterns {
			if want := strings.Contains(matched, fmt.Sprintf("matched.p%d=", i)); Match(pattern, name) != want {
				t.Errorf("Match(%q, %q) = %t, unlike git", pattern, name, !want)
			}
		}
	}
}
