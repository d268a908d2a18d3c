package cli

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/internal/pathname"
	"github.com/moddiff/moddiff/internal/text"
)

// Completion never uses the network, and offers nothing where it cannot read.

func complete(cmd *cobra.Command, flag string, f cobra.CompletionFunc) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, f)) // fails only for a flag that is not defined
}

func completeChoices(cmd *cobra.Command, flags ...string) {
	for _, name := range flags {
		options := cmd.Flag(name).Value.(*choice).options
		complete(cmd, name, cobra.FixedCompletions(options, cobra.ShellCompDirectiveNoFileComp))
	}
}

func offer(words []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	words = slices.DeleteFunc(words, func(word string) bool {
		needsQuotes := text.Name(word) != word
		return needsQuotes || !strings.HasPrefix(word, typed)
	})
	return words, cobra.ShellCompDirectiveNoFileComp
}

// completing returns the working tree, or HEAD, for a completion.
func (a *app) completing(cmd *cobra.Command) (*compare.Source, bool) {
	if a.start(cmd, true) != nil {
		return nil, false
	}
	here, err := a.repo.Source(cmd.Context(), "")
	return here, err == nil
}

// completeRevisions offers tags, also after the dots of a range, or files for a path.
func (a *app) completeRevisions(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if pathname.IsPath(typed) {
		return nil, cobra.ShellCompDirectiveDefault
	}
	if _, ok := a.completing(cmd); !ok {
		return offer(nil, typed)
	}
	_, to, dots := cutRange(typed)
	before := ""
	if dots != "" {
		before = strings.TrimSuffix(typed, to)
	}
	git, _ := a.repo.Git(cmd.Context()) // it is open
	tags, _ := git.LocalTags(cmd.Context())
	words := make([]string, len(tags))
	for i, tag := range tags {
		words[i] = before + tag
	}
	return offer(words, typed)
}

func (a *app) completeModules(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	here, ok := a.completing(cmd)
	if !ok {
		return offer(nil, typed)
	}
	words := []string{"./..."}
	found, _ := here.Modules()
	for _, dir := range slices.Sorted(maps.Keys(found)) {
		if !filepath.IsLocal(dir) {
			continue
		}
		if strings.HasPrefix(typed, ".") && dir != "." {
			dir = "./" + dir
		}
		words = append(words, dir)
	}
	return offer(words, typed)
}

// completeDependencies offers the build list if it is available offline, and else what go.mod requires.
func (a *app) completeDependencies(cmd *cobra.Command, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	here, ok := a.completing(cmd)
	if !ok {
		return offer(nil, typed)
	}
	opts := compare.Options{Modules: a.flags.modules, Workspace: a.flags.workspace, AllowIncomplete: true}
	lists, _ := a.engine.Lists(cmd.Context(), here, opts)
	var words []string
	for _, list := range lists {
		for _, m := range list.Modules {
			words = append(words, m.Path)
		}
	}
	slices.Sort(words)
	return offer(slices.Compact(words), typed)
}

func (a *app) completeModuleAndRange(
	cmd *cobra.Command, args []string, typed string,
) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return a.completeDependencies(cmd, typed)
	}
	return a.completeRevisions(cmd, args, typed)
}
