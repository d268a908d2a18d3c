//go:build !unix

package gitdir

// Foreign reports whether the repository belongs to another user, which is known only on Unix.
func (l *Layout) Foreign() bool { return false }
