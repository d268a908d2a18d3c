package refs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/moddiff/moddiff/gitsrc/internal/gitdir"
	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/gitsrc/internal/process"
)

// Open returns the references of a repository.
func Open(l *gitdir.Layout, env process.Env) (Store, error) {
	switch {
	case !l.Reftable:
		return Files{l.GitDir, l.CommonDir}, nil
	case env.LookPath("git") == "":
		return nil, fmt.Errorf("%s: a reftable repository is unsupported without git on PATH", l.GitDir)
	}
	return Git{l.GitDir, env}, nil
}

// Git is a Store that asks the installed git, and lets it neither write nor fetch.
type Git struct {
	GitDir string
	Env    process.Env
}

func (g Git) run(ctx context.Context, args ...string) (string, error) {
	env := g.Env.With("GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "LC_ALL=C")
	cmd, err := env.Command(ctx, "git", append([]string{"--git-dir", g.GitDir}, args...)...)
	if err != nil {
		return "", err
	}
	cmd.Dir = g.GitDir
	out, err := process.Output(cmd)
	if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], errors.Join(ctx.Err(), err))
	}
	return out, nil
}

// Lookup implements Store.
func (g Git) Lookup(ctx context.Context, name string) (object.ID, error) {
	if !ValidName(name) {
		return "", nil
	}
	if !strings.HasPrefix(name, "refs/") {
		if !IsRootName(name) {
			return "", nil
		}
		return g.RevParse(ctx, name)
	}
	out, err := g.run(ctx, "for-each-ref", "--count=1", "--format=%(objectname) %(refname)", name)
	hash, found, _ := strings.Cut(strings.TrimSpace(out), " ")
	if found != name {
		return "", err
	}
	id, _ := object.ParseID(hash)
	return id, nil
}

// IsRootName reports whether name is written as HEAD and FETCH_HEAD are.
func IsRootName(name string) bool {
	return strings.HasSuffix(name, "HEAD") && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
}

// RevParse returns the object that git takes a revision for, or "" if there is none.
func (g Git) RevParse(ctx context.Context, revision string) (object.ID, error) {
	out, err := g.run(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", revision)
	if ctx.Err() == nil && isNo(err) {
		return "", nil
	}
	id, _ := object.ParseID(strings.TrimSpace(out))
	return id, err
}

// isNo reports whether rev-parse says "no": with status 1 or, for a reflog that is too short, by failing in silence.
func isNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && (exit.ExitCode() == 1 || len(bytes.TrimSpace(exit.Stderr)) == 0)
}
