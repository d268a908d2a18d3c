package cli

import (
	"cmp"
	"runtime/debug"
)

// version returns what --version shows, given the binary's stamp. Without one,
// it is what the go command recorded: the version that was installed or that
// go.mod pins as a tool, or the tag or commit of a clone.
func version(stamp string) string {
	if stamp != "" {
		return stamp
	}
	var built debug.Module
	if info, ok := debug.ReadBuildInfo(); ok {
		built = *cmp.Or(info.Main.Replace, &info.Main)
	}
	return cmp.Or(built.Version, "(devel)")
}
