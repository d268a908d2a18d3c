package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/moddiff/modsource"
)

// withHint adds the advice that names flags and commands, which the packages below do not know.
func (a *app) withHint(ctx context.Context, err error) error {
	if errors.Is(err, compare.ErrOutside) {
		err = fmt.Errorf("--module %w", err)
	}
	if hint := a.hint(ctx, err); hint != "" {
		return fmt.Errorf("%w\n%s", err, hint)
	}
	return err
}

func (a *app) hint(ctx context.Context, err error) string {
	if _, ok := errors.AsType[*modsource.UnverifiedError](err); ok {
		return a.unverifiedHint(err)
	}
	if e, ok := errors.AsType[*moddiff.MissingError](err); ok {
		return a.missingHint(e) + a.withoutGraphHint()
	}
	if e, ok := errors.AsType[*compare.ProgramError](err); ok {
		return programHint(e)
	}
	if e, ok := errors.AsType[*compare.NoModuleError](err); ok {
		return a.modulesHint(e.Sources)
	}
	if e, ok := errors.AsType[*compare.NotDependencyError](err); ok {
		if len(e.Near) == 0 {
			return "Run 'moddiff list' to see the modules."
		}
		return "Did you mean one of these?\n  " + strings.Join(e.Near, "\n  ")
	}
	if e, ok := err.(*gitsrc.UnknownRevisionError); ok { //nolint:errorlint // a wrapped one is no name that the user gave
		return a.revisionHint(ctx, e)
	}
	switch {
	case errors.Is(err, moddiff.ErrBadGraph) && !a.needsGraph():
		return "To compare go.mod alone, use --scope gomod."
	case errors.Is(err, moddiff.ErrBadWorkspace):
		return "To compare one module, leave out --workspace."
	case errors.Is(err, gitsrc.ErrNotRepository) && a.flags.repository != "":
		return "Give --repository a path, a URL or github.com/owner/repo."
	case errors.Is(err, gitsrc.ErrNotRepository):
		return "Run moddiff in a repository, name one with --repository, " +
			"or compare published versions: moddiff PATH@VERSION VERSION.\n" +
			"A file or a directory needs none if its name starts with ./ or ../."
	case errors.Is(err, gitsrc.ErrNoRelease):
		return "Name the revision to compare with: moddiff FROM [TO], or --from."
	case errors.Is(err, compare.ErrOutside):
		return "Name a directory in it, or another repository with --repository."
	case errors.Is(err, compare.ErrOneModule):
		return "Leave out --module and --workspace, or compare revisions of its repository."
	case errors.Is(err, compare.ErrNoReleases):
		return "A release is a tag such as v1.4.0. For tags such as sub/v1.4.0, add --module sub. " +
			"If tags are missing, run git fetch --tags."
	case errors.Is(err, compare.ErrNoMatch):
		return "For those of another module, add --module DIR."
	case errors.Is(err, compare.ErrOffline):
		return "--offline forbids the network: leave it out, or give --vulndb a directory."
	case errors.Is(err, compare.ErrVulnDB) && a.flags.vulns:
		return "Give --vulndb the URL or directory that holds index/ and ID/, or leave out --vulns."
	case errors.Is(err, compare.ErrVulnDB):
		return "Give --vulndb the URL or directory that holds index/ and ID/."
	}
	return a.importsHint(err)
}

const (
	forbiddenHint  = "The proxy refuses it: choose another version, or ask those who run the proxy."
	incompleteHint = "For a report that is marked as incomplete, use --allow-incomplete."
)

// needsGraph reports whether the run makes bumps, which take the graph under any scope.
func (a *app) needsGraph() bool { return len(a.flags.with) > 0 || a.running == "plan" }

// withoutGraphHint follows the hint about an unavailable go.mod.
func (a *app) withoutGraphHint() string {
	if a.needsGraph() {
		return "\n" + incompleteHint
	}
	return " To compare go.mod alone, use --scope gomod.\n" + incompleteHint
}

func (a *app) unverifiedHint(err error) string {
	hint := "If the module is private, add it to GOPRIVATE or GONOSUMDB. If the database is out of reach,\n" +
		"name a mirror in GOSUMDB, or set GOSUMDB=off to trust the proxy."
	if a.flags.offline {
		hint = "Run once without --offline, to fill the cache, or set GOSUMDB=off to go without the check."
	}
	if _, ok := errors.AsType[*moddiff.MissingError](err); ok {
		hint += a.withoutGraphHint()
	}
	return hint
}

func (a *app) missingHint(e *moddiff.MissingError) string {
	switch {
	case e.Replace.Path != "" && e.Replace.Version == "":
		return "The directory must be in the repository, and have a go.mod."
	case errors.Is(e, modsource.ErrForbidden):
		return forbiddenHint
	case a.flags.offline:
		return "Run once without --offline, to fill the cache."
	case a.engine.Private(cmp.Or(e.Replace.Path, e.Module.Path)):
		return "GOPRIVATE or GONOPROXY leaves it to the go command: check that go list -m can get it."
	}
	return "If the module is private, add it to GOPRIVATE."
}

// modulesHint lists the modules that do exist.
func (a *app) modulesHint(sources []*compare.Source) string {
	if a.flags.workspace {
		return "Leave out --workspace."
	}
	all := map[string]string{}
	for _, s := range sources {
		found, err := s.Modules()
		if err != nil {
			return "Name a module's directory with --module. The modules cannot be listed: " + text.Message(err)
		}
		maps.Copy(all, found)
	}
	const most = 30
	dirs := slices.Sorted(maps.Keys(all))
	for i, dir := range dirs {
		dirs[i] = text.Name(dir)
	}
	if len(dirs) == 0 {
		return "The repository has no Go module there. Choose other revisions."
	}
	return "These directories have one:\n  " + strings.Join(text.Some(most, dirs), "\n  ") +
		"\nChoose with --module DIR, or take all with --module ./..."
}

func (a *app) importsHint(err error) string {
	_, inDirectory := errors.AsType[*moddiff.FileError](err)
	switch {
	case errors.Is(err, compare.ErrPlatform):
		return "Give --platform a GOOS/GOARCH that go tool dist list prints, such as linux/amd64."
	case errors.Is(err, compare.ErrPattern) && a.flags.workspace:
		return "Give --packages a pattern from the directory of go.work, such as ./server/..."
	case errors.Is(err, compare.ErrPattern):
		return "Give --packages a pattern from the module's directory, such as ./cmd/... or ./cmd/server. " +
			"It names no files, and ... covers no dependency."
	case errors.Is(err, compare.ErrNotProvided) && len(a.flags.with) > 0:
		return "Choose another version, or add --with for the module that has the package."
	case errors.Is(err, compare.ErrNotProvided):
		return "Run go mod tidy, and go mod vendor if there is a vendor/."
	case errors.Is(err, compare.ErrNoCode) && inDirectory:
		return incompleteHint
	case errors.Is(err, compare.ErrNoCode) && a.flags.offline:
		return "Run once without --offline, to fill the cache. " + incompleteHint
	case errors.Is(err, compare.ErrNoCode) && errors.Is(err, modsource.ErrForbidden):
		return forbiddenHint + " " + incompleteHint
	case errors.Is(err, compare.ErrNoCode):
		return "If the module is private, add it to GOPRIVATE. " + incompleteHint
	}
	return ""
}
