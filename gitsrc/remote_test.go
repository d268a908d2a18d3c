package gitsrc_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/gitsrc/internal/gitserver"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// exercise asks of a project all that may need a fetch.
func exercise(t *testing.T, repo *gitsrc.Repo, origin *gittest.Repo) {
	t.Helper()
	for _, rev := range []string{"refs/pull/7/merge^1", "v1.0.0", "v1.2.0~2", "topic", origin.Git("rev-parse", "main")} {
		agree(t, repo, origin, rev, "go.mod", "tools/gen/go.mod")
	}
	main := resolve(t, repo, "origin/main")
	if got, want := walk(t, repo.FS(t.Context(), main)), origin.Git("ls-files"); strings.Join(got, "\n") != want {
		t.Errorf("the walk found %q, want %q", got, want)
	}
	if got, err := repo.MergeBase(t.Context(), main, resolve(t, repo, "topic")); got != origin.Git("merge-base", "main", "topic") {
		t.Errorf("the merge base is %s, %v", got, err)
	}
	if got := previous(t, repo, ".", "pull/7/merge"); got != "v1.1.0" {
		t.Errorf("the previous release is %s", got)
	}
	for _, rev := range []string{"v9.9.9", strings.Repeat("1", len(main))} {
		_, err := repo.Resolve(t.Context(), rev)
		if _, ok := errors.AsType[*gitsrc.UnknownRevisionError](err); !ok {
			t.Errorf("%s: %v", rev, err)
		}
	}
}

func TestKindsOfServer(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		version0 bool
		settings string
	}{
		"filters":                 {false, "uploadpack.allowFilter true"},
		"no filters":              {false, "uploadpack.allowFilter false"},
		"no tree filter":          {false, "uploadpackfilter.tree.allow false"},
		"old with any hash":       {true, "uploadpack.allowAnySHA1InWant true"},
		"old with only filters":   {true, "uploadpack.allowFilter true"},
		"old as git is installed": {true, "uploadpack.allowFilter false"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			origin := project(t)
			partial := clone(t, fileURL(origin.Dir), "--filter=tree:0", "--no-checkout")
			origin.Git(append([]string{"config"}, strings.Fields(c.settings)...)...)
			backend := gitserver.Backend(t, origin.Dir)
			url := gitserver.ServeHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if c.version0 {
					r.Header.Del("Git-Protocol")
				}
				backend.ServeHTTP(w, r)
			})).URL
			exercise(t, open(t, url, isolated()), origin)
			partial.Git("remote", "set-url", "origin", url)
			for _, r := range []*gittest.Repo{partial, ciCheckout(t, origin, url)} {
				verify := unchanged(t, r.Dir)
				exercise(t, open(t, r.Dir, isolated()), origin)
				verify()
			}
		})
	}
}

func TestOtherRemotes(t *testing.T) {
	t.Parallel()
	origin := project(t)
	t.Run("on this machine", func(t *testing.T) {
		defer unchanged(t, origin.Dir)()
		for _, address := range []string{fileURL(origin.Dir), ciCheckout(t, origin, origin.Dir).Dir} {
			exercise(t, open(t, address, isolated()), origin)
		}
	})
	t.Run("SHA-256", func(t *testing.T) {
		origin := project(t, "--object-format=sha256")
		exercise(t, open(t, gitserver.ServeHTTP(t, gitserver.Backend(t, origin.Dir)).URL, isolated()), origin)
	})
	t.Run("a short hash", func(t *testing.T) {
		repo := open(t, gitserver.ServeHTTP(t, gitserver.Backend(t, origin.Dir)).URL, isolated())
		agree(t, repo, origin, origin.Git("rev-parse", "--short=7", "main~2"), "go.mod")
	})
	t.Run("git daemon", func(t *testing.T) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		defer listener.Close()
		go func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				cmd := origin.Command("daemon", "--inetd", "--log-destination=none", "--export-all", "--base-path="+origin.Dir)
				socket, _ := conn.(*net.TCPConn).File()
				cmd.Stdin, cmd.Stdout = socket, socket
				go func() { _, _, _ = cmd.Run(), socket.Close(), conn.Close() }()
			}
		}()
		for _, version := range []string{"0", "2"} {
			opts := isolated("GIT_CONFIG_PARAMETERS='protocol.version=" + version + "'")
			exercise(t, open(t, "git://"+listener.Addr().String()+"/.git", opts), origin)
		}
	})
}

// TestAdviceWorks runs the command that each error gives.
func TestAdviceWorks(t *testing.T) {
	t.Parallel()
	origin := project(t)
	url := fileURL(origin.Dir)
	try := func(r *gittest.Repo, opts gitsrc.Options, rev string) error {
		repo := open(t, r.Dir, opts)
		commit, err := repo.Resolve(t.Context(), rev)
		if err == nil {
			_, err = fs.ReadFile(repo.FS(t.Context(), commit), "tools/gen/go.mod")
		}
		return err
	}
	for _, c := range [][2]string{
		{"--depth=1", "v1.0.0"}, {"--depth=1", "origin/topic"}, {"--depth=1", "topic"}, {"--depth=1", "HEAD~2"},
		{"--depth=1", origin.Git("rev-parse", "v1.1.0")}, {"--depth=1", origin.Git("rev-parse", "--short", "v1.1.0")},
		{"--no-tags", "v1.0.0"}, {"--origin=origin", "refs/pull/7/merge"}, {"--filter=blob:none", "v1.0.0"}, {"--filter=tree:0", "v1.0.0"},
	} {
		r := clone(t, url, c[0])
		r.Git("remote", "set-url", "origin", fileURL(t.TempDir()))
		failed := try(r, isolated(), c[1])
		wantError(t, failed, "is missing", "no git repository", "run: git fetch")
		r.Git("remote", "set-url", "origin", url)
		err := try(r, offline(), c[1])
		if wantError(t, err, "is missing", "offline", "run: git fetch"); errors.Is(errors.Join(failed, err), fs.ErrNotExist) {
			t.Errorf("%v passes for a missing file", err)
		}
		_, command, _ := strings.Cut(err.Error(), "run: git ")
		r.Git(strings.Fields(command)...)
		if err := try(r, offline(), c[1]); err != nil {
			t.Errorf("%s: after git %s: %v", c, command, err)
		}
	}
}

func TestAPartialCloneAsksTheRemoteThatItCameFrom(t *testing.T) {
	t.Parallel()
	upstream := project(t)
	r := clone(t, fileURL(upstream.Dir), "--filter=blob:none", "--origin=upstream")
	r.Git("remote", "add", "origin", gittest.Init(t).Dir)
	agree(t, open(t, r.Dir, isolated()), upstream, "v1.0.0", "go.mod")
}

func TestGitsOwnSyntaxInAShallowClone(t *testing.T) {
	t.Parallel()
	r := clone(t, fileURL(project(t).Dir), "--depth=1")
	for _, rev := range []string{":/two", "HEAD^{/two}", "@{u}~2"} {
		_, err := open(t, r.Dir, withGit()).Resolve(t.Context(), rev)
		wantError(t, err, "cut short", "git fetch --unshallow")
	}
}

func TestNoNeedlessRequests(t *testing.T) {
	t.Parallel()
	origin := project(t)
	server := gitserver.ServeHTTP(t, gitserver.Backend(t, origin.Dir))
	whole := clone(t, origin.Dir)
	whole.Git("remote", "set-url", "origin", server.URL)
	repo := open(t, whole.Dir, isolated())
	previous(t, repo, ".", "v1.2.0")
	_, err := repo.Resolve(t.Context(), "v9.9.9")
	wantError(t, err, "unknown revision")

	repo = open(t, ciCheckout(t, origin, server.URL).Dir, isolated())
	head := resolve(t, repo, "HEAD")
	repo.Prefetch(t.Context(), []string{head}, []string{"go.mod", "go.sum"})
	walk(t, repo.FS(t.Context(), head))
	_, err = repo.ResolveLocal(t.Context(), "v1.0.0")
	wantError(t, err, "unknown revision")

	_, err = gitsrc.OpenURL(t.Context(), server.URL, offline())
	wantError(t, err, "offline")
	if n := server.Requests.Load(); n != 0 {
		t.Errorf("%d requests were made", n)
	}
}

// bulky makes releases v1.0.N of a repository with modules mN, and files that do not compress.
func bulky(tb testing.TB, releases, modules, megabytes int) *gittest.Repo {
	var stream strings.Builder
	noise, random := make([]byte, 1<<20), rand.NewChaCha8([32]byte{})
	for i := range releases {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter t <t@example.com> %d +0000\ndata 0\nM 644 inline go.mod\ndata 4\n%4d\n", i, i)
		for m := range modules {
			fmt.Fprintf(&stream, "M 644 inline m%d/x/go.mod\ndata 8\n%4d%4d\n", m, m, i)
		}
		for ; megabytes > 0; megabytes-- {
			_, _ = random.Read(noise)
			fmt.Fprintf(&stream, "M 644 inline noise%d\ndata %d\n%s\n", megabytes, len(noise), noise)
		}
		fmt.Fprintf(&stream, "reset refs/tags/v1.0.%d\nfrom refs/heads/main\n", i)
	}
	r := gittest.Init(tb)
	fastImport(r, stream.String())
	r.Git("config", "uploadpack.allowFilter", "true")
	return r
}

// readTwoTags does what a comparison does.
func readTwoTags(tb testing.TB, repo *gitsrc.Repo, from, to string, files ...string) {
	commits := []string{resolve(tb, repo, from), resolve(tb, repo, to)}
	repo.Prefetch(tb.Context(), commits, files)
	for _, commit := range commits {
		for _, name := range files {
			_, err := fs.ReadFile(repo.FS(tb.Context(), commit), name)
			check(tb, err)
		}
	}
}

func TestCostOfARemote(t *testing.T) {
	t.Parallel()
	origin := bulky(t, 100, 20, 2)
	server := gitserver.ServeHTTP(t, gitserver.Backend(t, origin.Dir))
	costs := func(what string, requests, bytes int64) {
		t.Helper()
		if r, b := server.Requests.Swap(0), server.Bytes.Swap(0); r > requests || b > bytes {
			t.Errorf("%s took %d requests and %d bytes, want at most %d and %d", what, r, b, requests, bytes)
		}
	}
	repo := open(t, server.URL, isolated())
	costs("the list of references", 2, 10_000)
	readTwoTags(t, repo, "v1.0.0", "v1.0.99", "go.mod")
	costs("two tags", 2, 5_000)
	head := resolve(t, repo, "HEAD")
	walk(t, repo.FS(t.Context(), head))
	costs("a walk", 1, 10_000)

	line, err := repo.FirstParents(t.Context(), resolve(t, repo, "v1.0.0"), head)
	check(t, err)
	var commits []string
	for _, c := range line {
		commits = append(commits, c.ID)
	}
	repo.Prefetch(t.Context(), commits, []string{"go.mod", "go.sum", "m3/x/go.mod"})
	for _, commit := range commits {
		if id, err := repo.FileID(t.Context(), commit, "m3/x/go.mod"); id == "" {
			t.Fatalf("%s: %v", commit, err)
		}
	}
	costs("a file through 99 commits", 6, 150_000)

	var readers sync.WaitGroup
	for m := range 20 {
		readers.Go(func() {
			data, err := fs.ReadFile(repo.FS(t.Context(), head), fmt.Sprintf("m%d/x/go.mod", m))
			if want := fmt.Sprintf("%4d%4d", m, 99); string(data) != want {
				t.Errorf("got %q, %v; want %q", data, err, want)
			}
		})
	}
	readers.Wait()

	origin.Git("config", "uploadpack.allowFilter", "false")
	spool := t.TempDir()
	repo, err = gitsrc.OpenURL(t.Context(), server.URL, isolated("TMPDIR="+spool))
	check(t, err)
	server.Requests.Store(0)
	readTwoTags(t, repo, "v1.0.0", "v1.0.99", "go.mod", "noise1")
	costs("two tags without a filter", 1, 3<<20)
	check(t, repo.Close())
	if left, _ := os.ReadDir(spool); len(left) > 0 {
		t.Errorf("%v was left behind", left)
	}
}

func TestFiltersOfAnOldServer(t *testing.T) {
	t.Parallel()
	origin := bulky(t, 3, 1, 1)
	backend, tips := gitserver.Backend(t, origin.Dir), origin.Git("show-ref")
	for _, onlyTips := range []bool{false, true} {
		server := gitserver.ServeHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if _, want, ok := strings.Cut(string(body), "want "); ok && onlyTips && !strings.Contains(tips, want[:40]) {
				_, _ = io.WriteString(w, "0013ERR not our ref")
				return
			}
			r.Body = io.NopCloser(bytes.NewReader(body))
			r.Header.Del("Git-Protocol")
			backend.ServeHTTP(w, r)
		}))
		readTwoTags(t, open(t, server.URL, isolated()), "v1.0.0", "v1.0.2", "go.mod", "m0/x/go.mod")
		if sent := server.Bytes.Load(); sent > 2<<20 || sent > 10_000 && !onlyTips {
			t.Errorf("with only tips %v, the server sent %d bytes", onlyTips, sent)
		}
	}
}

func TestCancellingEndsARequest(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	server := gitserver.ServeHTTP(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	}))
	if _, err := gitsrc.OpenURL(ctx, server.URL, isolated()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
