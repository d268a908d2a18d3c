package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// usage is cobra's usage text, but for the flags: side by side with their
// descriptions, they do not fit 80 columns.
func usage(cmd *cobra.Command) error {
	var b strings.Builder
	fmt.Fprintf(&b, "Usage:\n  %s\n", cmd.UseLine())
	if cmd.HasExample() {
		fmt.Fprintf(&b, "\nExamples:\n%s\n", cmd.Example)
	}
	if cmd.HasAvailableSubCommands() {
		b.WriteString("\nCommands:\n")
		for _, sub := range cmd.Commands() {
			if sub.IsAvailableCommand() {
				fmt.Fprintf(&b, "  %-11s %s\n", sub.Name(), sub.Short)
			}
		}
	}
	describeFlags(&b, "Flags", cmd.LocalFlags())
	describeFlags(&b, "Flags of every command", cmd.InheritedFlags())
	_, err := fmt.Fprint(cmd.OutOrStderr(), b.String())
	return err
}

func describeFlags(b *strings.Builder, title string, flags *pflag.FlagSet) {
	if !flags.HasAvailableFlags() {
		return
	}
	fmt.Fprintf(b, "\n%s:\n", title)
	flags.VisitAll(func(f *pflag.Flag) {
		name := "--" + f.Name
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		value, description := pflag.UnquoteUsage(f)
		if value != "" && f.NoOptDefVal != "" {
			name += "[=" + value + "]"
		} else if value != "" {
			name += " " + value
		}
		if def := f.DefValue; def != "" && def != "0" && def != "false" && def != "[]" {
			description += " (default: " + def + ")"
		}
		fmt.Fprintf(b, "  %s\n      %s\n", name, description)
	})
}

func usageError(cmd *cobra.Command, format string, args ...any) error {
	return fmt.Errorf("%w\nRun '%s --help' for usage.", fmt.Errorf(format, args...), cmd.CommandPath())
}

// between is [cobra.RangeArgs] with an error that shows the usage line.
func between(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usageError(cmd, "an argument is missing: %s", cmd.UseLine())
		case len(args) > most:
			return usageError(cmd, "too many arguments (%s): %s", strings.Join(args, " "), cmd.UseLine())
		}
		return nil
	}
}
