package cli

import "github.com/spf13/cobra"

func (a *app) addVulnFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.flags.vulns, "vulns", false, "look up the vulnerabilities that are fixed and introduced")
	cmd.Flags().StringVar(&a.flags.vulndb, "vulndb", "", "a `URL` or directory; implies --vulns (default: GOVULNDB, else Go's)")
}
