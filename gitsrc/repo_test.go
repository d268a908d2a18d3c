package gitsrc_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

func TestStorage(t *testing.T) {
	t.Parallel()
	origin := project(t)
	for name, commands := range map[string]string{
		"packed":            "gc -q",
		"maintenance":       "commit -q --allow-empty -m loose; maintenance run --quiet --task=loose-objects; prune-packed",
		"multi-pack index":  "commit -q --allow-empty -m loose; repack -qd; multi-pack-index write",
		"loose over packed": "pack-refs --all; tag -f v1.0.0 v1.2.0",
		"replaced blob":     "replace v1.0.0:go.mod v1.2.0:go.mod",
		"replaced twice":    "replace v1.0.0:go.mod v1.1.0:go.mod; replace v1.1.0:go.mod v1.2.0:go.mod; pack-refs --all",
		"replaced commit":   "replace --graft HEAD v1.1.0",
		"replacing is off":  "replace v1.0.0:go.mod v1.2.0:go.mod; config core.useReplaceRefs false",
		"extensions":        "config core.repositoryFormatVersion 1; config extensions.worktreeConfig true; config extensions.preciousObjects true",
		"odd settings":      "config branch.main.merge refs/pull/1/head; config --add remote.origin.fetch refs/heads/topic",
	} {
		t.Run(name, func(t *testing.T) {
			r := clone(t, fileURL(origin.Dir))
			for command := range strings.SplitSeq(commands, ";") {
				r.Git(strings.Fields(command)...)
			}
			defer unchanged(t, r.Dir)()
			repo := open(t, r.Dir, offline())
			agree(t, repo, r, "v1.0.0", "go.mod", "tools/gen/go.mod")
			agree(t, repo, r, "HEAD~2", "go.mod")
		})
	}
	t.Run("chained and relative alternates", func(t *testing.T) {
		middle := clone(t, origin.Dir, "--shared")
		r := clone(t, middle.Dir, "--shared")
		way, err := filepath.Rel(r.Dir, middle.Dir)
		check(t, err)
		r.Write(map[string]string{".git/objects/info/alternates": "# note\n../../" + way + "/.git/objects\n"})
		agree(t, open(t, r.Dir, offline()), r, "v1.0.0", "go.mod")
	})
	t.Run("grafts", func(t *testing.T) {
		r := clone(t, origin.Dir)
		r.Write(map[string]string{".git/info/grafts": r.Git("rev-parse", "HEAD") + " " + r.Git("rev-parse", "v1.1.0") + "\n"})
		agree(t, open(t, r.Dir, offline()), r, "HEAD^", "go.mod")
	})
	t.Run("SHA-256", func(t *testing.T) {
		r := project(t, "--object-format=sha256")
		agree(t, open(t, r.Dir, offline()), r, "v1.0.0", "go.mod")
		r.Git("-c", "repack.useDeltaBaseOffset=false", "gc", "-q", "--aggressive")
		agree(t, open(t, r.Dir, offline()), r, r.Git("rev-parse", "--short", "v1.1.0"), "go.mod")
	})
}

func TestReftable(t *testing.T) {
	t.Parallel()
	r := gittest.Init(t)
	r.Write(map[string]string{".git/config": "[core]\nrepositoryFormatVersion = 1\n[extensions]\nrefStorage = reftable\n"})
	_, err := gitsrc.Open(t.Context(), r.Dir, isolated())
	wantError(t, err, "reftable", "unsupported without git")

	if r.Command("init", "--ref-format=reftable", t.TempDir()).Run() != nil {
		t.Skip("the rest needs git 2.45 or newer")
	}
	r = project(t, "--ref-format=reftable")
	defer unchanged(t, r.Dir)()
	repo := open(t, r.Dir, withGit())
	for _, rev := range []string{"HEAD~1", "v1.0.0", "topic", "pull/7/merge^2"} {
		agree(t, repo, r, rev, "go.mod")
	}
	if got := previous(t, repo, ".", "HEAD"); got != "v1.2.0" {
		t.Errorf("the previous release is %s", got)
	}
}

func TestLayouts(t *testing.T) {
	t.Parallel()
	origin := project(t)
	bare := clone(t, origin.Dir, "--bare")
	separate := clone(t, origin.Dir, "--separate-git-dir", filepath.Join(t.TempDir(), "é git"))
	linked, ofBare, elsewhere := t.TempDir(), t.TempDir(), t.TempDir()
	origin.Git("worktree", "add", "-q", "--detach", linked, "v1.1.0")
	bare.Git("worktree", "add", "-q", "--detach", ofBare, "v1.0.0")
	symlink(t, origin.Dir, elsewhere, "link")
	super := gittest.Init(t)
	super.Git("-c", "protocol.file.allow=always", "submodule", "-q", "add", origin.Dir, "inner")
	for name, c := range map[string]struct {
		dir string
		env []string
	}{
		"subdirectory":       {dir: filepath.Join(origin.Dir, "tools", "gen")},
		"inside .git":        {dir: filepath.Join(origin.Dir, ".git", "refs")},
		"bare":               {dir: bare.Dir},
		"separate git dir":   {dir: separate.Dir},
		"linked":             {dir: linked},
		"linked to bare":     {dir: ofBare},
		"through a link":     {dir: filepath.Join(elsewhere, "link", "docs")},
		"submodule":          {dir: filepath.Join(super.Dir, "inner")},
		"GIT_DIR of bare":    {elsewhere, []string{"GIT_DIR=" + bare.Dir}},
		"GIT_DIR as in hook": {linked, []string{"GIT_DIR=.git"}},
		"GIT_WORK_TREE":      {elsewhere, []string{"GIT_DIR=" + bare.Dir, "GIT_WORK_TREE=link"}},
	} {
		git := func(args ...string) string {
			cmd := (&gittest.Repo{Dir: c.dir}).Command(args...)
			cmd.Env = append(cmd.Env, c.env...)
			out, _ := cmd.Output()
			return filepath.FromSlash(strings.TrimSpace(string(out)))
		}
		repo := open(t, c.dir, isolated(c.env...))
		if got, want := repo.WorkTree(), git("rev-parse", "--show-toplevel"); got != want {
			t.Errorf("%s: the working tree is %q, want %q", name, got, want)
		}
		if got, want := resolve(t, repo, "HEAD"), git("rev-parse", "HEAD"); got != want {
			t.Errorf("%s: HEAD is %s, want %s", name, got, want)
		}
	}
}

func TestOpenRefuses(t *testing.T) {
	t.Parallel()
	r := gittest.Init(t)
	r.Write(map[string]string{"below/file": "", "moved/.git": "gitdir: ../gone\n"})
	for dir, env := range map[string]string{"below": "GIT_CEILING_DIRECTORIES=" + r.Dir, "moved": "", "absent": "", ".": "GIT_DIR=below"} {
		if _, err := gitsrc.Open(t.Context(), filepath.Join(r.Dir, dir), isolated(env)); !errors.Is(err, gitsrc.ErrNotRepository) {
			t.Errorf("%s: %v", dir, err)
		}
	}
	for settings, want := range map[string]string{
		"[core]\nrepositoryFormatVersion = 2\n":                           "version 2 is not supported",
		"[core]\nrepositoryFormatVersion = 1\n[extensions]\nfuture = 1\n": `extension "future" is not supported`,
		"[core]\n\n<<<<<<< ours\n":                                        "config:3: bad line",
	} {
		check(t, os.WriteFile(filepath.Join(r.Dir, ".git", "config"), []byte(settings), 0o666))
		_, err := gitsrc.Open(t.Context(), r.Dir, isolated())
		wantError(t, err, want)
	}
}

func TestRemoteURL(t *testing.T) {
	t.Parallel()
	r := gittest.Init(t)
	r.Git("config", "url.https://example.com/.insteadOf", "ex:")
	r.Git("config", "url.https://mirror.example/.insteadOf", "https://example.com/")
	for _, step := range [][3]string{
		{"unrelated.key", "value", ""},
		{"remote.fork.url", "ex:me/app", "https://example.com/me/app"},
		{"remote.team.url", "git@example.com:team/app.git", "https://example.com/me/app"},
		{"branch.main.remote", "team", "git@example.com:team/app.git"},
		{"remote.origin.url", "https://ci:secret@example.com/app", "https://example.com/app"},
	} {
		r.Git("config", step[0], step[1])
		if got := open(t, r.Dir, isolated()).RemoteURL(); got != step[2] {
			t.Errorf("after %s: got %q, want %q", step[0], got, step[2])
		}
	}
}
