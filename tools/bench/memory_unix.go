//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

func peakMemory(state *os.ProcessState) int64 {
	peak := int64(state.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // it is int32 on some systems
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak * 1024
}
