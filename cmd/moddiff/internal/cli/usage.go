package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A helpGroup is a heading of the help, and the names below it, the common ones first.
type helpGroup struct{ title, names string }

func commandGroups() []helpGroup {
	return []helpGroup{
		{"Commands for details", "why show list"},
		{"Commands for a release or a pull request", "check plan changelog comment"},
		{"Commands across releases", "history affected versions"},
		{"Other commands", "cache completion"},
	}
}

// flagGroups has the flags that commands share. A command's own come before them.
func flagGroups() []helpGroup {
	return []helpGroup{
		{"More detail", "imports inspect explain vulns vulndb toolchain"},
		{"What to compare", "from to with release repository module skip workspace scope include exclude filter"},
		{"Output", "format link go fold merge header-level template color exit-code"},
		{"What is built, for --imports and --scope built", "packages platform tags cgo"},
		{"Running", "offline allow-incomplete concurrency quiet debug version help"},
	}
}

// usage is cobra's usage text, with commands and flags in groups, in 80 columns.
func usage(cmd *cobra.Command) error {
	var b strings.Builder
	fmt.Fprintf(&b, "Usage:\n  %s\n", cmd.UseLine())
	if cmd.HasExample() {
		fmt.Fprintf(&b, "\nExamples:\n%s\n", cmd.Example)
	}
	commands := map[string]string{}
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			commands[sub.Name()] = fmt.Sprintf("  %-11s %s\n", sub.Name(), sub.Short)
		}
	}
	writeGroups(&b, "Commands", commandGroups(), commands)
	flags := map[string]string{}
	for _, set := range []*pflag.FlagSet{cmd.InheritedFlags(), cmd.LocalFlags()} {
		set.VisitAll(func(f *pflag.Flag) {
			if shownInHelp(cmd, f) {
				flags[f.Name] = describeFlag(f)
			}
		})
	}
	writeGroups(&b, "Flags of "+cmd.Name(), flagGroups(), flags)
	_, err := fmt.Fprint(cmd.OutOrStderr(), b.String())
	return err
}

// shownInHelp hides the global flags that cmd accepts but has no use for.
func shownInHelp(cmd *cobra.Command, f *pflag.Flag) bool {
	for cmd.HasParent() && cmd.Parent().HasParent() {
		cmd = cmd.Parent()
	}
	switch cmd.Name() {
	case "cache", "completion", "help":
		return !f.Hidden && cmd.Root().PersistentFlags().Lookup(f.Name) == nil
	case "versions", "affected", "show":
		return !f.Hidden && f.Name != "inspect"
	case "plan":
		return !f.Hidden && !slices.Contains([]string{"imports", "scope", "workspace"}, f.Name)
	}
	return !f.Hidden
}

// writeGroups writes the entries that no group names under the title, and then the groups.
func writeGroups(b *strings.Builder, title string, groups []helpGroup, entries map[string]string) {
	own := maps.Clone(entries)
	for _, g := range groups {
		for name := range strings.FieldsSeq(g.names) {
			delete(own, name)
		}
	}
	for _, g := range append([]helpGroup{{title, strings.Join(slices.Sorted(maps.Keys(own)), " ")}}, groups...) {
		body := ""
		for name := range strings.FieldsSeq(g.names) {
			body += entries[name]
		}
		if body != "" {
			fmt.Fprintf(b, "\n%s:\n%s", g.title, body)
		}
	}
}

func describeFlag(f *pflag.Flag) string {
	const column, width = 24, 80
	line := "  --" + f.Name
	if f.Shorthand != "" {
		line = "  -" + f.Shorthand + ", --" + f.Name
	}
	value, description := pflag.UnquoteUsage(f)
	if value != "" && f.NoOptDefVal != "" {
		line += "[=" + value + "]"
	} else if value != "" {
		line += " " + value
	}
	if def := f.DefValue; def != "" && def != "0" && def != "false" {
		description += " (default: " + def + ")"
	}
	lines := ""
	for i, word := range strings.Fields(description) {
		if i == 0 && len(line) >= column || len(line)+1+len(word) > width {
			lines += line + "\n"
			line = ""
		}
		line = fmt.Sprintf("%-*s %s", column, line, word)
	}
	return lines + line + "\n"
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
			for _, arg := range args {
				if link := cmd.Flags().Lookup("link"); link != nil && link.Changed && isLinkStyle(arg) {
					return usageError(cmd, "too many arguments (%s)\n%s", strings.Join(args, " "), linkHint(arg))
				}
			}
			return usageError(cmd, "too many arguments (%s): %s", strings.Join(args, " "), cmd.UseLine())
		}
		return nil
	}
}
