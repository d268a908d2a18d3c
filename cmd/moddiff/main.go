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
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/cli"
)

// The Makefile stamps these.
var version, defaultProxy, defaultSumDB string

func main() {
	postponeFirstCollection()
	ctx, cancel := context.WithCancel(context.Background())
	go func() { // beside the work, since asking for signals starts threads
		interrupted, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		<-interrupted.Done()
		stop() // a second Ctrl-C ends the process at once
		cancel()
	}()
	os.Exit(cli.Run(ctx, cli.Process{
		Args: os.Args[1:], Environ: os.Environ(),
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		Version: version, DefaultProxy: defaultProxy, DefaultSumDB: defaultSumDB,
	}))
}

// postponeFirstCollection lets the heap reach 12 MB, not 4, before it is first
// collected. Most runs end below that, and a collection is a seventh of their
// time. Afterwards the usual pace holds, so large runs need no more memory.
func postponeFirstCollection() {
	usual := debug.SetGCPercent(300)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
