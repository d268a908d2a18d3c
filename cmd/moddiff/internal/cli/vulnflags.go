package cli

import (
	"errors"
	goversion "go/version"
	"strings"

	"github.com/spf13/cobra"
)

func (a *app) addVulnFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.flags.vulns, "vulns", false, "look up the vulnerabilities that are fixed and introduced")
	cmd.Flags().StringVar(&a.flags.vulndb, "vulndb", "", "a `URL` or directory; implies --vulns (default: GOVULNDB, else Go's)")
	a.addToolchainFlag(cmd)
}

func (a *app) addToolchainFlag(cmd *cobra.Command) {
	cmd.Flags().Var(&a.flags.toolchain, "toolchain", "the Go `version` that builds it (default: config, .go-version, go.mod)")
	complete(cmd, "toolchain", cobra.NoFileCompletions)
}

// A goVersionFlag takes 1.24.9, v1.24.9 or go1.24.9, and holds the last.
type goVersionFlag string

func (f goVersionFlag) String() string { return string(f) }
func (goVersionFlag) Type() string     { return "string" }

func (f *goVersionFlag) Set(typed string) error {
	name := "go" + strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(typed), "go"), "v")
	if !goversion.IsValid(name) {
		return errors.New("it must be a version of Go, such as 1.24.9")
	}
	*f = goVersionFlag(name)
	return nil
}
