//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// Detach keeps a command from the terminal, so that it cannot wait
// at a prompt, and makes cancelling it also end what it started.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
