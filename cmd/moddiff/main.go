// Moddiff tells how a Go module's dependencies moved between two git revisions, and why.
//
// Usage:
//
//	moddiff [flags] [RANGE]
//
// Run "moddiff help" for the commands and flags.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/cli"
)

// The Makefile stamps these.
var version, defaultProxy string

func main() {
	postponeFirstCollection()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	os.Exit(cli.Run(ctx, cli.Process{
		Args: os.Args[1:], Environ: os.Environ(),
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		Version: version, DefaultProxy: defaultProxy,
	}))
}
