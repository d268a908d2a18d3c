// Package process starts programs in an environment that was passed in.
package process

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/moddiff/moddiff/internal/environ"
	"github.com/moddiff/moddiff/internal/text"
)

// An Env is a list of "NAME=value". Of two entries for one name the last counts.
type Env []string

// Lookup returns a variable, and whether it is set.
func (e Env) Lookup(name string) (string, bool) { return environ.Lookup(e, name) }

// Get returns a variable, or "".
func (e Env) Get(name string) string { return environ.Get(e, name) }

// With returns a copy of e with more entries.
func (e Env) With(entries ...string) Env { return slices.Concat(e, entries) }

// Home returns the user's home directory, or "". git prefers HOME on every system.
func (e Env) Home() string { return cmp.Or(e.Get("HOME"), environ.Home(e)) }

// ExpandHome replaces a leading "~/" in a path.
func (e Env) ExpandHome(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok && e.Home() != "" {
		return filepath.ToSlash(filepath.Clean(e.Home())) + "/" + rest
	}
	return name
}

// LookPath returns the path of a program on e's PATH, or "".
func (e Env) LookPath(program string) string {
	if filepath.IsAbs(program) {
		return program
	}
	found, _ := environ.LookPath(e, program)
	return found
}

// GitRoot returns the directory in which the git on e's PATH is installed, or "".
func (e Env) GitRoot() string {
	git := e.LookPath("git")
	if git == "" {
		return ""
	}
	root := filepath.Dir(filepath.Dir(git))
	if filepath.Base(root) == "libexec" { // as on the PATH of a hook
		root = filepath.Dir(root)
	}
	// Git for Windows has a launcher in cmd, but Git Bash runs the program itself.
	if slices.Contains([]string{"mingw64", "mingw32", "ucrt64", "clangarm64"}, strings.ToLower(filepath.Base(root))) {
		return filepath.Dir(root)
	}
	return root
}

// Command prepares a program from e's PATH to run with e as its whole environment.
func (e Env) Command(ctx context.Context, program string, args ...string) (*exec.Cmd, error) {
	found := e.LookPath(program)
	if found == "" {
		return nil, fmt.Errorf("%s is not on PATH", program)
	}
	cmd := exec.CommandContext(ctx, found, args...)
	cmd.Env = append([]string{}, e...)
	cmd.WaitDelay = time.Second
	return cmd, nil
}

// Shell prepares a command line from git's settings, followed by args, as git runs it.
func (e Env) Shell(ctx context.Context, line string, args ...string) (*exec.Cmd, error) {
	shell := "/bin/sh"
	if runtime.GOOS == "windows" {
		shell = "sh"
		if root := e.GitRoot(); root != "" && e.LookPath(shell) == "" {
			shell = filepath.Join(root, "bin", "sh.exe") // Git for Windows
		}
	}
	return e.Command(ctx, shell, append([]string{"-c", line + ` "$@"`, "sh"}, args...)...)
}

// Output runs cmd. Its error tells the program's stderr, and wraps an [exec.ExitError] that has it too.
func Output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		exit.Stderr = stderr.Bytes()
	}
	if message := strings.TrimSpace(stderr.String()); err != nil && message != "" {
		err = fmt.Errorf("%s (%w)", text.Line(message), err)
	}
	return string(out), err
}
