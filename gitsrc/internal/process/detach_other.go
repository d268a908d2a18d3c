//go:build !unix

package process

import "os/exec"

// Detach does nothing on a system without sessions.
func Detach(*exec.Cmd) {}
