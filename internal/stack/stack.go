// Package stack spares a goroutine the growth of its stack.
package stack

// Reserve grows the caller's stack to the size that a comparison needs. Call it when a goroutine begins.
//
// A stack doubles whenever it is full, and each time the runtime adjusts every frame on it.
// Deep in a comparison, that is a twelfth of a repeated run. Here there is next to nothing to adjust.
//
//go:noinline
func Reserve() {
	var frame [24 << 10]byte
	keep(frame[:])
}

//go:noinline
func keep([]byte) {}
