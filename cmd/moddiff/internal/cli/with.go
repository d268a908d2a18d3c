package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/compare"
)

func (a *app) addWithFlag(cmd *cobra.Command) {
	cmd.Flags().Var(&repeated{values: &a.flags.with}, "with",
		"make TO from FROM, by requiring `MODULE@VERSION`, @latest or @patch; repeatable")
	complete(cmd, "with", cobra.NoFileCompletions)
}

// addWith completes a spec with the requirements of --with.
func (a *app) addWith(spec compare.RangeSpec) (compare.RangeSpec, error) {
	if len(a.flags.with) > 0 && spec.To != "" {
		return spec, errors.New("--with makes TO itself, so it takes no range and no --to\n" +
			"Name one revision to start from, or none for the working tree.")
	}
	spec.With = a.flags.with
	return spec, nil
}
