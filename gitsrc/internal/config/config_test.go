package config

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

var samples = []string{
	"[core]\n\tbare = false\n[Remote \"Or.igin\"]\n\tURL = a\n\turl=b\n",
	"\uFEFF[a]b=c\r\nd\r\n[A.Sub] e = f ; comment\n# more",
	"[a \"q\\\"\\\\\\x\"]\nk = \" s # \"t\\n\\t\\\"  u  \nlong = one \\\n  two\nempty =\n",
	"[a \"\"]\nk-2 = \"\"\nlast = no newline",
	"[a\nk=v", "[a]\nk = \"open\n", "[a]\nk = \\q\n", "[a]\n2k = v\n", "[a]\nk v\n", "[]\n", "[a \"b\" ]\n",
}

// listed returns the entries as "git config -z --list" prints them.
func listed(out string) (entries []entry) {
	for item := range strings.SplitSeq(strings.TrimSuffix(out, "\x00"), "\x00") {
		key, value, ok := strings.Cut(item, "\n")
		if !ok {
			value = "true"
		}
		entries = append(entries, entry{key: key, value: value})
	}
	return entries
}

var sameEntry = cmp.Comparer(func(a, b entry) bool { return a.key == b.key && a.value == b.value })

func TestParseAgreesWithGit(t *testing.T) {
	repo := gittest.Init(t)
	for _, text := range samples {
		repo.Write(map[string]string{"sample": text})
		out, gitErr := repo.Command("config", "-z", "--list", "-f", "sample").Output()
		got, err := parse(text)
		if (err != nil) != (gitErr != nil) {
			t.Errorf("%q: got %v, but git %v", text, err, gitErr)
		} else if diff := cmp.Diff(listed(string(out)), got, sameEntry); err == nil && diff != "" {
			t.Errorf("%q (-git +ours):\n%s", text, diff)
		}
	}
}

func TestLoadAgreesWithGit(t *testing.T) {
	repo := gittest.Init(t)
	home := t.TempDir()
	gitDir := repo.Git("rev-parse", "--absolute-git-dir")
	repo.Git("remote", "add", "origin", "https://example.com/team/app")
	global := "[include]\npath = ~/first\npath = missing\n"
	files := map[string]string{"first": "[x]\nk = first\n", ".config/git/config": "[x]\nk = xdg\n", "system": "[x]\nk = system\n"}
	for i, condition := range []string{
		"gitdir:" + gitDir, "gitdir:" + filepath.ToSlash(filepath.Dir(repo.Dir)) + "/", "gitdir:/nowhere/", "gitdir:.git", "gitdir:.GIT", "gitdir/i:.GIT",
		"gitdir:" + gitDir + "/", "onbranch:ma*", "onbranch:other", "hasconfig:remote.*.url:https://example.com/**", "hasconfig:remote.*.url:https://example.com/*",
	} {
		global += fmt.Sprintf("[includeIf %q]\npath = if%d\n", condition, i)
		files[fmt.Sprint("if", i)] = fmt.Sprintf("[x]\nk = %d\n", i)
	}
	files[".gitconfig"] = global
	gittest.WriteFiles(t, home, files)
	env := []string{
		"HOME=" + home, "GIT_CONFIG_SYSTEM=" + filepath.Join(home, "system"),
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=X.Sub.K", "GIT_CONFIG_VALUE_0=counted",
		`GIT_CONFIG_PARAMETERS='x.K'='it'\''s' 'x.old=style' 'x.flag'`,
	}
	cmd := repo.Command("config", "-z", "--list")
	cmd.Env = env
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	c, err := Load(env, Repository{Files: []string{filepath.Join(gitDir, "config")}, GitDirs: []string{gitDir}, Branch: "main"})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(listed(string(out)), c.entries, sameEntry); diff != "" {
		t.Errorf("(-git +ours):\n%s", diff)
	}
}

func TestIncludeLoop(t *testing.T) {
	home := t.TempDir()
	gittest.WriteFiles(t, home, map[string]string{".gitconfig": "[include]\npath = .gitconfig\n"})
	if _, err := Load([]string{"HOME=" + home}, Repository{}); err == nil || !strings.Contains(err.Error(), "10 deep") {
		t.Errorf("got %v", err)
	}
}

func TestHTTPAgreesWithGit(t *testing.T) {
	repo := gittest.Init(t)
	for _, scope := range []string{"https://a.example/team", "https://a.example/", "https://*.example", "https://u@a.example", "http://a.example:81", "https://b.example:443/x/"} {
		repo.Git("config", "http."+scope+".proxy", scope)
	}
	repo.Git("config", "http.proxy", "any")
	c, err := ReadFiles(filepath.Join(repo.Dir, ".git", "config"))
	if err != nil {
		t.Fatal(err)
	}
	for _, address := range []string{"https://a.example/team/app", "https://A.example/teams", "https://u@a.example/x", "http://a.example/team",
		"http://a.example:81/", "https://b.example/x", "https://c.example", "https://d.c.example", "https://a.example.org/"} {
		u, _ := url.Parse(address)
		if got, want := Last(c.HTTP("proxy", u)), repo.Git("config", "--get-urlmatch", "http.proxy", address); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}

func TestARepositoryCannotVouchForItself(t *testing.T) {
	c := &Config{[]entry{
		{"safe.directory", "/trusted/*", false}, {"safe.directory", "*", true},
		{"credential.helper", "users", false}, {"credential.helper", "own", true}, {"core.sshcommand", "own", true},
	}}
	if !c.Trusts("/trusted/app") || c.Trusts("/other") {
		t.Error("safe.directory counts only in the user's settings")
	}
	if c = c.WithoutLocalCommands(); c.Get("credential.helper") != "users" || c.Get("core.sshcommand") != "" {
		t.Errorf("commands are left: %v", c.entries)
	}
}

// FuzzParse checks that values survive being written out and read again.
func FuzzParse(f *testing.F) {
	for _, text := range samples {
		f.Add(text)
	}
	f.Add(`'a.b'='c'\''d' 'e.f=g'`)
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	f.Fuzz(func(t *testing.T, text string) {
		entries, _ := parse(text)
		for _, e := range append(entries, parseParameters(text)...) {
			again, err := parse(`[a]k="` + quote.Replace(e.value) + `"`)
			if err != nil || len(again) != 1 || again[0].value != e.value {
				t.Fatalf("%q came back as %v, %v", e.value, again, err)
			}
		}
	})
}
