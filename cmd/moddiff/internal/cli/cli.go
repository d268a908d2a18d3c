// Package cli is the moddiff command: it parses flags, calls package compare,
// prints, and picks the exit code. Each subcommand has a file.
package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/doctemplate"
	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/cache"
	"github.com/moddiff/moddiff/internal/stack"
	"github.com/moddiff/moddiff/internal/text"
)

// A Process is all that a run knows of the world.
type Process struct {
	Args, Environ  []string
	Dir            string // "" for the current directory
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	Version, DefaultProxy, DefaultSumDB string // as stamped into the binary, or ""
}

// Exit codes.
const (
	exitDone     = 0
	exitFailed   = 1
	exitNoAnswer = 2
)

// errCheckFailed ends a command with exit code 1, after its report.
var errCheckFailed = errors.New("a check failed")

// An app is one run.
type app struct {
	Process
	running string // the name of the command
	flags   flags
	out     bytes.Buffer // reaches stdout whole, unless the command fails
	console console
	log     *slog.Logger

	verbatim bool                  // out is the user's own file, whose every byte must stay
	template *doctemplate.Template // nil without --template

	engine *compare.Engine
	repo   *compare.Repository
}

// Run runs the command line, and returns the exit code.
func Run(ctx context.Context, p Process) int {
	a := &app{Process: p, console: console{w: p.Stderr}}
	root := a.command()
	root.SetArgs(append([]string{}, p.Args...)) // cobra reads os.Args if this is nil

	err := untilInterrupted(ctx, func() error {
		err := a.withHint(ctx, root.ExecuteContext(ctx))
		if a.engine != nil {
			a.engine.Close()
		}
		return err
	})
	a.console.stopProgress()
	if err == nil || errors.Is(err, errCheckFailed) {
		out := a.out.String()
		if !a.verbatim {
			out = text.Defuse(out)
		}
		if _, werr := io.WriteString(p.Stdout, out); werr != nil {
			err = fmt.Errorf("cannot write the report: %w", werr)
		}
		a.console.flushWarnings()
		if a.engine != nil && a.engine.Unverified() {
			a.console.notef("files that go.sum lacks were not verified: " +
				"GOSUMDB is not set, and no Go installation gives its default")
		}
	}
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errCheckFailed):
		return exitFailed
	}
	a.console.print("moddiff: " + text.Message(err))
	return exitNoAnswer
}

// untilInterrupted returns f's error. Once ctx ends, f has a moment to clean up,
// but no more: some things, such as reading stdin, cannot be cancelled. If f has
// then done its work all the same, that is what counts.
func untilInterrupted(ctx context.Context, f func() error) error {
	done := make(chan error, 1)
	go func() {
		stack.Reserve()
		done <- f()
	}()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		select {
		case err = <-done:
		case <-time.After(time.Second):
			err = ctx.Err()
		}
	}
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return err
}

// Command returns the tree of commands, for generating manuals.
func Command(version string) *cobra.Command {
	return (&app{Process: Process{Version: version}}).command()
}

func (a *app) command() *cobra.Command {
	root := a.diffCommand()
	root.AddCommand(
		a.listCommand(),
		a.whyCommand(),
		a.showCommand(),
		a.historyCommand(),
		a.affectedCommand(),
		a.planCommand(),
		a.versionsCommand(),
		a.checkCommand(),
		a.changelogCommand(),
		a.commentCommand(),
		a.cacheCommand(),
	)
	a.Version = version(a.Version)
	root.Version = a.Version
	root.SetUsageFunc(usage)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetIn(a.Stdin)
	root.SetOut(&a.out)
	root.SetErr(a.Stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return usageError(cmd, "%w", err) })
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error { return a.start(cmd, a.flags.offline) }
	a.addGlobalFlags(root)
	return root
}

// start checks the flags and sets up what the commands share. It does no I/O
// beyond asking for the current directory, and reading --template.
func (a *app) start(cmd *cobra.Command, offline bool) error {
	a.running = cmd.Name()
	if err := a.flags.validate(cmd); err != nil {
		return usageError(cmd, "%w", err)
	}
	if a.Dir == "" {
		var err error
		a.Dir, err = os.Getwd()
		if err != nil {
			return fmt.Errorf("cannot find the current directory: %w", err)
		}
	}
	if name := a.flags.template; name != "" {
		var err error
		a.template, err = doctemplate.Read(name, a.path(name))
		if err != nil {
			return err
		}
	}
	a.console.quiet = a.flags.quiet
	a.log = slog.New(slog.DiscardHandler)
	if a.flags.debug {
		a.log = slog.New(slog.NewTextHandler(&a.console, &slog.HandlerOptions{Level: slog.LevelDebug}))
	}
	stdin, _ := a.Stdin.(*os.File)
	a.engine = compare.New(compare.Config{
		Environ:      a.Environ,
		Dir:          a.Dir,
		CacheDir:     a.cacheDir(),
		Version:      a.Version,
		DefaultProxy: a.DefaultProxy,
		DefaultSumDB: a.DefaultSumDB,
		VulnDB:       a.flags.vulndb,
		Offline:      offline,
		Concurrency:  a.flags.concurrency,
		Log:          a.log,
		Advise:       advise,
		Interactive:  stdin != nil && isTerminal(stdin) && isTerminal(a.Stderr),
	})
	a.repo = a.engine.Repository(a.location(a.flags.repository))
	if !a.flags.quiet && isTerminal(a.Stderr) && cmd.Name() != cobra.ShellCompRequestCmd {
		a.console.startProgress(a.engine.Downloads, a.engine.ZipBytes)
	}
	return nil
}

// location returns a value of --repository as a URL, or as an absolute path.
func (a *app) location(name string) string {
	_, err := os.Stat(a.path(name))
	host, rest, _ := strings.Cut(name, "/")
	isAbsent := err != nil
	isHostOwnerRepo := strings.Contains(host, ".") && !strings.HasPrefix(host, ".") && strings.Contains(rest, "/")
	switch {
	case name == "", isAbsent && gitsrc.IsURL(name):
		return name
	case isAbsent && isHostOwnerRepo:
		return "https://" + name
	}
	return a.path(name)
}

func (a *app) cacheDir() string {
	if dir := cache.Dir(a.Environ); dir != "" {
		return a.path(dir)
	}
	return ""
}

// path returns the absolute name of a file that the user named.
func (a *app) path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(a.Dir, name)
}
