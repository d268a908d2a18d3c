package main

import (
	"runtime"
	"runtime/debug"
)

// postponeFirstCollection lets the heap reach 12 MB, not 4, before it is first
// collected. Most runs end below that, and a collection is a seventh of their
// time. Afterwards the usual pace holds, so large runs need no more memory.
func postponeFirstCollection() {
	usual := debug.SetGCPercent(300)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
