package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// withWayOut adds the advice that only the end of a run calls for: history
// passes over the same errors without it.
func (a *app) withWayOut(err error) error {
	if none, ok := errors.AsType[*noModuleError](err); ok {
		return fmt.Errorf("%w\n%s", err, none.wayOut())
	}
	missing, ok := errors.AsType[*moddiff.MissingError](err)
	if !ok {
		return withResolveHint(err)
	}
	advice := "If the module is private, add it to GOPRIVATE."
	switch {
	case missing.Replace.Path != "" && missing.Replace.Version == "":
		advice = "The directory must be in the repository, and have a go.mod."
	case a.flags.offline:
		advice = "Run once without --offline, to fill the cache."
	case a.source.Private(cmp.Or(missing.Replace.Path, missing.Module.Path)):
		advice = "GOPRIVATE or GONOPROXY leaves it to the go command: check that go list -m can get it."
	}
	return fmt.Errorf("%w\n%s To compare go.mod alone, use --scope gomod.\nFor a report that is marked as incomplete, use --allow-incomplete.", err, advice)
}

// suggestRevision guesses what was meant, or returns "" if the error says enough.
func (a *app) suggestRevision(ctx context.Context, unknown *gitsrc.UnknownRevisionError) string {
	name := unknown.Revision
	if a.flags.link == "all" && (name == "github" || name == "all" || name == "none") {
		return "To choose a style of link, write --link=" + name + "."
	}
	var commands []string
	for _, cmd := range Command("").Commands() {
		commands = append(commands, cmd.Name())
	}
	if near := text.Nearest(name, commands, 1); len(near) > 0 && len(name) > 2 && !strings.ContainsAny(name, "0123456789~^@") {
		return fmt.Sprintf("Did you mean the command 'moddiff %s'?", near[0])
	}
	tags, err := a.repo.Tags(ctx)
	if err != nil {
		tags, _ = a.repo.LocalTags(ctx) // a suggestion is worth no second error
	}
	if near := text.Nearest(name, tags, 3); len(near) > 0 && !slices.Contains(tags, name) {
		return "The nearest tags are " + strings.Join(near, ", ") + "."
	}
	if unknown.Err != nil {
		return ""
	}
	advice := "Name a tag, a branch or a commit."
	if releases, _ := a.repo.Releases(ctx, a.base.start); len(releases) > 0 {
		advice += " The newest release is " + releases[len(releases)-1].Tag + "."
	}
	if !a.base.remote {
		advice += " If it is new, run git fetch --tags."
	}
	return advice
}
