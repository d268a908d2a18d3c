package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

const inspectMemoryTarget = 300 // MB

// inspect runs --inspect for every port. Each row that is not unused must be inspected, and some code must differ.
func (c *codeBench) inspect(env []string, from, to string) (sample, error) {
	return c.run(c.repo, env, func(got string) error {
		type row struct {
			useRow
			Code *struct{ Changed []string }
		}
		var doc struct {
			Modules []struct{ Added, Changed, Removed []row }
		}
		if err := json.Unmarshal([]byte(got), &doc); err != nil {
			return err
		}
		changed := 0
		for _, m := range doc.Modules {
			for _, r := range slices.Concat(m.Added, m.Changed, m.Removed) {
				used := r.From != nil && r.From.Use != "unused" || r.To != nil && r.To.Use != "unused"
				if used != (r.Code != nil) {
					return fmt.Errorf("%s: used is %v, but inspected is not", r.Path, used)
				} else if used {
					changed += len(r.Code.Changed)
				}
			}
		}
		if changed == 0 {
			return errors.New("no package changes")
		}
		return nil
	}, "--inspect", "-o", "json", from, to)
}

func (c *codeBench) inspectTable() error {
	header("`--inspect`", "`--imports`", "`--inspect`", "Costs", "Peak memory", "Target")
	bump := func(run contender) contender {
		return func(env []string, _, _ string) (sample, error) { return run(env, c.to, c.next) }
	}
	twice := func(imports, inspect series) string { return verdict("2×", inspect.median() <= 2*imports.median()) }
	small := func(_, inspect series) string {
		return verdict(fmt.Sprintf("%d MB", inspectMemoryTarget), inspect.megabytes() <= inspectMemoryTarget)
	}
	for _, t := range []struct {
		name             string
		state            cacheState
		imports, inspect contender
		target           func(imports, inspect series) string
	}{
		{"One more bump, caches filled", oneMoreBump, c.imports(false), c.inspect, twice},
		{"That bump again", bothFilled, bump(c.imports(false)), bump(c.inspect), twice},
		{"The release, empty caches", bothEmpty, c.imports(false), c.inspect, small},
	} {
		results, err := c.race(t.state, t.imports, t.inspect)
		if err != nil {
			return err
		}
		imports, inspect := results[0], results[1]
		row(t.name, imports.time(), inspect.time(), ratio(inspect, imports), inspect.memory(), t.target(imports, inspect))
	}
	return nil
}
