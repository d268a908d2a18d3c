package compare

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/internal/revfs"
)

// touchedVersion must be raised when [modfind.Touched] gives other answers.
const touchedVersion = 2

// findTouched is findModules under [Options.Touched].
func (r *Repository) findTouched(ctx context.Context, search moduleSearch) ([]modfind.Pair, error) {
	from, to, opts := search.from, search.to, search.opts
	pairs, nearestErr := search.matchPatterns(ctx, to)
	if nearestErr != nil && (opts.Workspace || !isNoModule(nearestErr)) {
		return nil, nearestErr
	}
	q := modfind.Query{
		Edits:         modfind.GoMod | modfind.GoSum | modfind.Vendor | modfind.GoWork,
		Except:        coveredDirs(from, to, pairs),
		UsersOfCopies: true,
	}
	if opts.Inspect { // one new import builds more of a dependency
		q.Edits |= modfind.GoFile | modfind.OtherFile
		q.FellowMembers = r.engine.goSetting("GOWORK") != "off"
	}
	dirs, err := r.touched(from.end(), to.end(), q)
	if err != nil {
		return nil, err
	}
	skipped, err := to.skipper(opts)
	if err != nil {
		return nil, err
	}
	dirs = slices.DeleteFunc(dirs, skipped)
	if len(dirs) == 0 {
		if nearestErr != nil && !r.hasModules(to) {
			return nil, nearestErr
		}
		return pairs, nil
	}

	var patterns []modfind.Pattern
	for _, dir := range dirs {
		patterns = append(patterns, modfind.Pattern{Dir: dir})
	}
	prefetch(ctx, []*Source{from, to}, patterns, opts)
	touched, err := modfind.Modules(from.end(), to.end(), patterns)
	return append(pairs, touched...), err
}

func (r *Repository) hasModules(s *Source) bool {
	dirs, _ := r.touched(modfind.End{}, s.end(), modfind.Query{Edits: modfind.GoMod})
	return len(dirs) > 0
}

// coveredDirs returns the directories of the pairs' modules, and of their workspaces' members.
func coveredDirs(from, to *Source, pairs []modfind.Pair) (dirs []string) {
	add := func(s *Source, place modfind.Place) {
		if place.Workspace {
			dirs = append(dirs, modfind.Members(s.tree.FS, place.Dir)...)
		} else if place.Dir != "" {
			dirs = append(dirs, place.Dir)
		}
	}
	for _, p := range pairs {
		add(from, p.From)
		add(to, p.To)
	}
	return dirs
}

// touched is [modfind.Touched], cached by the hashes of two revisions' trees.
func (r *Repository) touched(from, to modfind.End, q modfind.Query) (dirs []string, _ error) {
	fromID, toID := treeID(from), treeID(to)
	if fromID == "" || toID == "" {
		return modfind.Touched(from, to, q)
	}
	if fromID == toID {
		return nil, nil
	}
	cache := store{r.engine, "touched"}
	key := fmt.Sprintf("%d %s %s %d %q %t %t", touchedVersion, fromID, toID, q.Edits, q.Except, q.UsersOfCopies, q.FellowMembers)
	if data, ok := cache.Get(key); ok && json.Unmarshal(data, &dirs) == nil {
		return dirs, nil
	}
	dirs, err := modfind.Touched(from, to, q)
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(dirs)
	cache.Put(key, data)
	return dirs, err
}

// treeID returns a hash of all of an end's files, or "" if there is none.
func treeID(e modfind.End) string {
	if e.FS == nil {
		return "empty"
	}
	rev, ok := e.FS.(revfs.FS)
	if !ok {
		return ""
	}
	id, _ := rev.FileID(".") // the walk reports any error
	return id
}
