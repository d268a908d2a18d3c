// Package gittest makes real git repositories for tests, with the installed git.
package gittest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Env keeps git from reading the settings of the machine and its user. It also
// turns off the checksum database, which is not on loopback and knows no test's modules.
func Env() []string {
	return []string{
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0", "GOSUMDB=off",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

// A Repo is a directory in which git runs. Each commit is a day after the last.
type Repo struct {
	TB      testing.TB
	Dir     string
	commits int
}

// Init makes an empty repository on the branch main.
func Init(tb testing.TB, flags ...string) *Repo {
	tb.Helper()
	r := &Repo{TB: tb, Dir: tb.TempDir()}
	r.Git(append([]string{"init", "-q", "-b", "main"}, flags...)...)
	return r
}

// Command returns a git command that runs in the repository.
func (r *Repo) Command(args ...string) *exec.Cmd {
	date := fmt.Sprintf("%d +0000", 1704067200+r.commits*86400)
	cmd := exec.Command("git", args...)
	cmd.Dir = r.Dir
	cmd.Env = append(append(Env(), "PATH="+os.Getenv("PATH")), "GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date)
	return cmd
}

// Git runs git, and returns its output without surrounding space.
func (r *Repo) Git(args ...string) string {
	r.TB.Helper()
	var stderr bytes.Buffer
	cmd := r.Command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		r.TB.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// Write puts files, named with slashes, into the working tree.
func (r *Repo) Write(files map[string]string) {
	r.TB.Helper()
	WriteFiles(r.TB, r.Dir, files)
}

// Commit writes files, commits the whole working tree, tags the commit, and returns its hash.
func (r *Repo) Commit(message string, files map[string]string, tags ...string) string {
	r.TB.Helper()
	r.Write(files)
	r.commits++
	r.Git("add", "-A")
	r.Git("commit", "-q", "--allow-empty", "-m", message)
	for _, tag := range tags {
		r.Git("tag", tag)
	}
	return r.Git("rev-parse", "HEAD")
}

// WriteFiles puts files, named with slashes, below dir.
func WriteFiles(tb testing.TB, dir string, files map[string]string) {
	tb.Helper()
	for name, content := range files {
		name = filepath.Join(dir, filepath.FromSlash(name))
		Check(tb, os.MkdirAll(filepath.Dir(name), 0o777))
		Check(tb, os.WriteFile(name, []byte(content), 0o666))
	}
}

// Check ends the test if a step of its setup failed.
func Check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Corpus returns the folder of real releases that MODDIFF_CORPUS names,
// and skips the test if there is none.
func Corpus(tb testing.TB) string {
	tb.Helper()
	dir := os.Getenv("MODDIFF_CORPUS")
	if dir == "" {
		tb.Skip("MODDIFF_CORPUS is not set")
	}
	return dir
}
