//go:build unix

package credential

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/gitsrc/internal/config"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// newSource returns a source for a user whose home has the files, under settings of the form "key=value".
func newSource(t *testing.T, address string, files map[string]string, settings ...string) *Source {
	t.Helper()
	home := t.TempDir()
	gittest.WriteFiles(t, home, files)
	env := append(gittest.Env(), "HOME="+home, "PATH="+os.Getenv("PATH"), fmt.Sprint("GIT_CONFIG_COUNT=", len(settings)))
	for i, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, value))
	}
	c, err := config.Load(env, config.Repository{})
	if err != nil {
		t.Fatal(err)
	}
	u, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return &Source{URL: u, Config: c, Env: env}
}

func helper(script string) string { return "credential.helper=!f() { " + script + "; }; f" }

func all(t *testing.T, s *Source) (logins []Login, last error) {
	for {
		login, err := s.Next(t.Context())
		if err != nil {
			return logins, err
		}
		logins = append(logins, login)
	}
}

func TestHelpersAnswerAsForGit(t *testing.T) {
	const address = "https://git.example:8443/team/app.git"
	echo := helper(`query=$(grep . | tr '\n' ,); echo username=u; echo "password=$query"`)
	whole := helper("echo username=ann; echo password=one")
	for name, settings := range map[string][]string{
		"the first whole answer": {whole, helper("echo username=bob; echo password=two")},
		"an answer in two parts": {helper("echo username=bob"), helper("echo password=two")},
		"a helper that fails":    {helper("exit 1"), whole},
		"a list that is cleared": {helper("echo username=bob; echo password=two"), "credential.helper=", whole},
		"quit":                   {helper("echo quit=1"), whole},
		"another host's helper":  {strings.Replace(whole, ".helper", ".https://other.example.helper", 1)},
		"the query":              {echo},
		"the query with a path":  {echo, "credential.useHttpPath=true", "credential.username=carl"},
		"git's own store":        {"credential.helper=store"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSource(t, address, map[string]string{".git-credentials": "https://dora:three@git.example:8443\n"}, settings...)
			cmd := exec.Command("git", "credential", "fill")
			cmd.Dir, cmd.Env, cmd.Stdin = t.TempDir(), s.Env, strings.NewReader("url="+address+"\n")
			out, gitErr := cmd.Output()
			var want Login
			// Newer versions of git also announce their capabilities to a helper.
			want.read(strings.NewReplacer("capability[]=authtype,", "", "capability[]=state,", "").Replace(string(out)))
			if got, err := s.Next(t.Context()); got != want || (err == nil) != (gitErr == nil) {
				t.Errorf("got %v, %v; git has %v, %v", got, err, want, gitErr)
			}
		})
	}
}

func TestOrderOfPlaces(t *testing.T) {
	askPass := filepath.Join(t.TempDir(), "ask")
	if err := os.WriteFile(askPass, []byte("#!/bin/sh\necho typed\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	s := newSource(t, "https://ann:in-url@git.example/app", map[string]string{".netrc": "machine git.example login ann password in-netrc\n"},
		helper("echo password=from-helper"), "core.askPass="+askPass)
	got, err := all(t, s)
	want := []Login{{"ann", "in-url"}, {"ann", "in-netrc"}, {"ann", "from-helper"}, {"ann", "typed"}}
	if !slices.Equal(got, want) || err.Error() != "the credentials were refused" {
		t.Errorf("got %v and %q, want %v", got, err, want)
	}
}

func TestErrorHoldsNoSecret(t *testing.T) {
	got, err := all(t, newSource(t, "https://git.example/app", nil, helper("echo hunter2 >&2; exit 3")))
	if len(got) > 0 || !strings.Contains(err.Error(), "a credential helper failed: exit status 3") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v and %q", got, err)
	}
}

func TestURLCannotAddALineToTheQuery(t *testing.T) {
	s := newSource(t, "https://git.example/a%0Ahost=other.example", nil, "credential.useHttpPath=true")
	if got, want := s.query("ann\rhost=other.example"), "protocol=https\nhost=git.example\n\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
