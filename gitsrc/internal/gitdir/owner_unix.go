//go:build unix

package gitdir

import (
	"os"
	"syscall"
)

// Foreign reports whether the repository belongs to another user.
func (l *Layout) Foreign() bool {
	info, err := os.Stat(l.GitDir)
	if err != nil {
		return true
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) != os.Geteuid()
}
