package cli

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spf13/pflag"
)

func TestHelpNamesEverythingOnceIn80Columns(t *testing.T) {
	root := Command("")
	for _, cmd := range append(root.Commands(), root) {
		help := cmd.Long + "\n" + cmd.UsageString()
		for line := range strings.SplitSeq(help, "\n") {
			if utf8.RuneCountInString(line) > 80 {
				t.Errorf("%s: a line is over 80 columns: %s", cmd.Name(), line)
			}
		}
		listed := map[string]int{}
		for line := range strings.Lines(cmd.UsageString()) {
			if strings.HasPrefix(line, "  -") {
				_, name, _ := strings.Cut(line, "--")
				listed[name[:strings.IndexAny(name, " [\n")]]++
			}
		}
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if listed[f.Name] != 1 && shownInHelp(cmd, f) {
				t.Errorf("%s: --%s is listed %d times", cmd.Name(), f.Name, listed[f.Name])
			}
		})
	}
	if help := root.UsageString(); strings.Contains(help, "\nCommands:") || strings.Contains(help, "Flags of moddiff:") {
		t.Errorf("a command or a flag is in no group:\n%s", help)
	}
}

func TestHelpOffersNoFlagWithoutEffect(t *testing.T) {
	for _, tt := range []struct{ command, has, lacks string }{
		{"cache", "clean", "--repository"},
		{"cache clean", "moddiff cache clean", "--platform"},
		{"list", "--inspect", "--explain"},
		{"versions", "--scope", "--inspect"},
		{"check", "--inspect", "--dry-run"},
	} {
		cmd, _, err := Command("").Find(strings.Fields(tt.command))
		if err != nil {
			t.Fatal(err)
		}
		if help := cmd.UsageString(); !strings.Contains(help, tt.has) || strings.Contains(help, tt.lacks) {
			t.Errorf("%s: want %s and no %s in:\n%s", tt.command, tt.has, tt.lacks, help)
		}
	}
}
