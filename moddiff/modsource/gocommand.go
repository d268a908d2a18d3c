package modsource

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/module"
	modzip "golang.org/x/mod/zip"

	"github.com/moddiff/moddiff/internal/environ"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/internal/web"
)

// goTimeout is long, because the go command shows no progress while it clones.
const goTimeout = 5 * time.Minute

// fromRouteEnd follows a route past its last proxy. The query is a version, or "latest".
func (s *Source) fromRouteEnd(ctx context.Context, r *route, path, query string) (version string, gomod []byte, err error) {
	err = s.atRouteEnd(ctx, r, func(ctx context.Context) (err error) {
		version, gomod, err = s.goList(ctx, path, query)
		return err
	})
	return version, gomod, err
}

// atRouteEnd calls run, which uses the go command, if the route allows it and once there is room.
func (s *Source) atRouteEnd(ctx context.Context, r *route, run func(context.Context) error) error {
	place := "direct"
	switch r.end {
	case endOff:
		return errors.New("GOPROXY=off: downloads are turned off")
	case endPrivate:
		place = "direct (private by GOPRIVATE or GONOPROXY)"
	}
	if s.cfg.Offline {
		return fmt.Errorf("%s: %w", place, errOffline)
	}
	if err := s.goCommands.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.goCommands.Release(1)
	if err := s.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.startPrefetches(false)
	defer s.slots.Release(1)
	ctx, cancel := context.WithTimeoutCause(ctx, goTimeout, fmt.Errorf("the go command timed out after %v", goTimeout))
	defer cancel()
	if err := run(ctx); err != nil {
		return fmt.Errorf("%s: %w", place, err)
	}
	return nil
}

// goDownload has the go command put a module's zip into Go's cache, from the module's own repository.
func (s *Source) goDownload(ctx context.Context, m module.Version) error {
	_, err := s.runGo(ctx, []string{"GOPROXY=direct", "GOSUMDB=off", "GOMODCACHE=" + s.modCache()}, "mod", "download", m.String())
	return err
}

// goList has the go command fetch a go.mod from the module's own repository.
// Unlike "go mod download", "go list -m" makes no zip of the module.
func (s *Source) goList(ctx context.Context, path, query string) (version string, gomod []byte, err error) {
	args := []string{"list", "-m", "-json"}
	if query == "latest" {
		args = append(args, "-retracted") // the latest version may retract itself
	}
	out, err := s.runGo(ctx, []string{"GOPROXY=direct", "GOSUMDB=off"}, append(args, path+"@"+query)...)
	if err != nil {
		return "", nil, err
	}
	var listed struct{ Version, GoMod string }
	if json.Unmarshal(out, &listed) != nil || listed.GoMod == "" {
		return "", nil, errors.New("the go command named no go.mod")
	}
	if query != "latest" && listed.Version != query {
		return "", nil, fmt.Errorf("the go command takes it for another version, %q", listed.Version)
	}
	gomod, err = web.ReadFile(listed.GoMod, modzip.MaxGoMod)
	return listed.Version, gomod, err
}

// askGoEnv returns a setting from "go env", or "". A version manager's shim, or
// a Go before 1.21, has no go.env to read.
func (s *Source) askGoEnv(key string) string {
	ctx, cancel := context.WithTimeout(s.ctx, web.DefaultStall)
	defer cancel()
	out, _ := s.runGo(ctx, nil, "env", key)
	return strings.TrimSpace(string(out))
}

// runGo runs the go command in an empty module of its own, where it can neither
// read nor change the user's tree, and where it asks no questions. Callers turn
// its checksum database off, and verify the result: with GOPROXY=direct, it
// would miss a database that only a proxy can reach.
func (s *Source) runGo(ctx context.Context, settings []string, args ...string) ([]byte, error) {
	program, err := environ.LookPath(s.cfg.Environ, "go")
	if err != nil {
		return nil, errors.New("this needs the go command, which is not on PATH")
	}
	dir, err := os.MkdirTemp(environ.Get(s.cfg.Environ, "TMPDIR"), "moddiff-go-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module moddiff.invalid\n\ngo 1.16\n"), 0o600); err != nil {
		return nil, err
	}

	flags := "-mod=mod" // an empty GOFLAGS would fall back on the "go env -w" file
	if slices.Contains(strings.Fields(s.settings.Get("GOFLAGS")), "-modcacherw") {
		flags += " -modcacherw"
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Stderr = &stderr
	cmd.WaitDelay = 200 * time.Millisecond
	cmd.Env = slices.Concat(slices.DeleteFunc(slices.Clone(s.cfg.Environ), namesRepository), settings, []string{
		"GOFLAGS=" + flags, "GO111MODULE=on", "GOWORK=off", "GOTOOLCHAIN=local", "PWD=" + dir,
		"GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never",
	})
	s.cfg.Log.DebugContext(ctx, "go "+strings.Join(args, " "))
	out, err := cmd.Output()
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay): // a child, such as an ssh master, is still running
		return out, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case stderr.Len() > 0:
		return nil, errors.New(oneLine(stderr.String()))
	}
	return nil, fmt.Errorf("the go command failed: %w", err)
}

// namesRepository matches the variables that git sets for a hook. They would
// point the go command's own git at the user's repository.
func namesRepository(entry string) bool {
	switch key, _, _ := strings.Cut(entry, "="); key {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY",
		"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE", "GIT_PREFIX", "GIT_SHALLOW_FILE", "GIT_QUARANTINE_PATH":
		return true
	}
	return false
}

// oneLine makes a program's error output one line of bounded length, with only the hosts of URLs.
func oneLine(complaint string) string {
	line := web.HostsOnly(strings.Join(strings.Fields(complaint), " "))
	if limit := 1000; len(line) > limit {
		line = line[:limit] + "…"
	}
	return text.Line(line)
}
