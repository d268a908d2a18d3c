package compare

import (
	"cmp"
	"context"
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/moddiff/moddiff/compare/internal/policy"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// A projectConfig is the config that applies to one module. Its Config is nil if there is none.
type projectConfig struct {
	*policy.Config
	name         string // for the user
	besideModule bool   // it is not only the repository's
}

// findConfig returns the config of a module that is in one or two sources, the older first.
func (e *Engine) findConfig(ctx context.Context, check *Check, ends []end) (projectConfig, error) {
	oldest, newest := ends[0], ends[len(ends)-1]
	dir := cmp.Or(newest.place.Dir, oldest.place.Dir)
	sources := []*Source{newest.source}
	switch {
	case check != nil && check.ConfigFile != "":
		config, err := e.readConfig(check.ConfigFile)
		return projectConfig{Config: config, name: check.ConfigFile}, err
	case check != nil && check.ConfigFrom != nil:
		dir = cmp.Or(oldest.place.Dir, dir) // a pull request may have moved the module
		sources = []*Source{check.ConfigFrom}
	default:
		here, err := newest.source.checkout(ctx)
		if err != nil {
			return projectConfig{}, err
		}
		if here != nil {
			sources = []*Source{here, newest.source}
		}
	}
	for _, s := range sources {
		prefix := s.kind.filePrefix(s)
		config, file, err := policy.FindConfig(s.tree.FS, dir, prefix)
		if config != nil || err != nil {
			besideModule := file == path.Join(dir, policy.ConfigName)
			return projectConfig{Config: config, name: prefix + file, besideModule: besideModule}, err
		}
	}
	return projectConfig{}, nil
}

func (e *Engine) readConfig(name string) (*policy.Config, error) {
	file, err := e.abs(name)
	if err != nil {
		return nil, err
	}
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return policy.ReadConfig(name, f)
}

// A statedBuild is how a module is built.
type statedBuild struct {
	Build
	projectConfig
	hasPackages bool // they are the config's
}

// statedBuild fills in what the options leave out: from the project's config, and then the tags from GOFLAGS.
func (e *Engine) statedBuild(ctx context.Context, opts Options, ends []end) (statedBuild, error) {
	stated := statedBuild{Build: opts.Build}
	needsBuild := opts.readsImports() || opts.Vulns
	if !needsBuild || opts.Build.isProgramsBuild {
		return stated, nil
	}
	var err error
	stated.projectConfig, err = e.findConfig(ctx, opts.Check, ends)
	if err != nil {
		return stated, err
	}
	config := stated.Config.Build()
	if len(stated.Packages) == 0 {
		stated.Packages = config.Packages
		stated.hasPackages = len(config.Packages) > 0 && opts.readsImports()
	}
	if len(stated.Platforms) == 0 {
		stated.Platforms = config.Platforms
	}
	if stated.Tags == nil {
		stated.Tags = config.Tags
	}
	if tags, ok := e.goFlag("tags"); ok && stated.Tags == nil {
		stated.Tags = strings.FieldsFunc(tags, func(r rune) bool { return r == ',' || r == ' ' })
	}
	stated.Cgo = cmp.Or(stated.Cgo, config.Cgo)
	return stated, nil
}

func (s statedBuild) unmatchedWarning(pattern string) moddiff.Warning {
	what := span.Format("in %s, the pattern %s matches no package that is built",
		span.Foreign(s.name), span.Code(strconv.Quote(pattern)))
	if s.Packages == nil {
		what = span.Format("%s, so all packages count", what)
	}
	return moddiff.Warning{Code: moddiff.WarnImports, What: what}
}
