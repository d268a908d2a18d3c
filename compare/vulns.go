package compare

import "context"

// addVulns gives a module's drift the vulnerabilities that it fixes and introduces.
func (e *Engine) addVulns(ctx context.Context, m comparedModule, opts Options) error {
	db, err := e.vulnDB()
	if err != nil {
		return err
	}
	keep := func(path string) bool { return opts.keeps(path) }
	if err := db.Compare(ctx, m.drift, m.from.list, m.to.list, keep); err != nil {
		return err
	}
	m.annotateVulns(opts)
	return nil
}
