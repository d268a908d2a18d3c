package cli

import (
	"cmp"
	"runtime/debug"
)

// version returns what --version shows, given the binary's stamp.
func version(stamp string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(stamp, info.Main.Version, "(devel)")
	}
	return cmp.Or(stamp, "(devel)")
}
