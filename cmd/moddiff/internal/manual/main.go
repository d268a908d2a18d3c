// Manual writes moddiff's man pages and shell completions for the release
// archives. It is a program of its own, so that moddiff links no roff writer.
//
// Usage:
//
//	manual DIR VERSION YYYY-MM-DD
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/cli"
)

func main() {
	err := errors.New("usage: manual DIR VERSION YYYY-MM-DD")
	if len(os.Args) == 4 {
		err = write(os.Args[1], os.Args[2], os.Args[3])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "manual:", err)
		os.Exit(1)
	}
}

func write(dir, version, day string) error {
	date, err := time.Parse(time.DateOnly, day)
	if err != nil {
		return err
	}
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	if err := errors.Join(os.MkdirAll(man, 0o777), os.MkdirAll(completions, 0o777)); err != nil {
		return err
	}
	root := cli.Command(version)
	root.DisableAutoGenTag = true
	root.InitDefaultVersionFlag()
	keepLayout(root)
	return errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{
			Section: "1",
			Date:    &date,
			Source:  "moddiff " + version,
			Manual:  "moddiff manual",
		}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "moddiff.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_moddiff")),
		root.GenFishCompletionFile(filepath.Join(completions, "moddiff.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "moddiff.ps1")),
	)
}

// keepLayout prepares help for the generator, which reads it as markdown: an
// indented table would run together, and a glob's star would start emphasis.
func keepLayout(cmd *cobra.Command) {
	paragraphs := strings.Split(cmd.Long, "\n\n")
	for i, p := range paragraphs {
		if strings.Contains("\n"+p, "\n  ") {
			paragraphs[i] = "```\n" + p + "\n```"
		} else {
			paragraphs[i] = strings.NewReplacer("*", `\*`, "<", `\<`).Replace(p)
		}
	}
	cmd.Long = strings.Join(paragraphs, "\n\n")
	for _, sub := range cmd.Commands() {
		keepLayout(sub)
	}
}
