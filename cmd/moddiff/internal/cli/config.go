package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/policy"
)

// configs returns each module's config. It is the file that the user names, or
// else the first found in the working tree and then at TO.
func (a *app) configs(ctx context.Context, c *comparison, named string) ([]*policy.Config, error) {
	if named != "" {
		f, err := os.Open(a.path(named))
		if err != nil {
			return nil, fmt.Errorf("cannot read --config %s: %w", named, errors.Unwrap(err))
		}
		defer f.Close()
		config, err := policy.ReadConfig(named, f)
		return slices.Repeat([]*policy.Config{config}, len(c.modules)), err
	}
	revisions := []*revision{c.to}
	if c.to.Commit != "" && a.repo.WorkTree() != "" {
		here, err := a.workingTree(ctx)
		if err != nil {
			return nil, err
		}
		revisions = []*revision{here, c.to}
	}
	configs, noted := make([]*policy.Config, len(c.modules)), map[string]bool{}
	for i, m := range c.modules {
		for _, rev := range revisions {
			prefix := rev.Name + ": "
			if rev.isWorkingTree() {
				prefix = ""
			}
			config, name, err := policy.FindConfig(rev.tree.FS, m.drift.Dir, prefix)
			if err != nil {
				return nil, err
			}
			if configs[i] = config; config != nil {
				if !noted[name] {
					a.console.notef("using %s", name)
				}
				noted[name] = true
				break
			}
		}
	}
	return configs, nil
}
