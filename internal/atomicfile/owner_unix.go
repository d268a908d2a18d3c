//go:build unix

package atomicfile

import (
	"os"
	"syscall"
)

// keepOwner gives f the owner and group of the file that it will replace, as far
// as it may: only root can give a file away, and others only to a group of theirs.
func keepOwner(f *os.File, replaced string) {
	if info, err := os.Stat(replaced); err == nil {
		if old, ok := info.Sys().(*syscall.Stat_t); ok && f.Chown(int(old.Uid), int(old.Gid)) != nil {
			_ = f.Chown(-1, int(old.Gid))
		}
	}
}
