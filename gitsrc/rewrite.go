package gitsrc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/gitsrc/internal/process"
)

// rewrites are the ways in which a repository overrides its own objects.
type rewrites struct {
	replaced map[object.ID]object.ID   // by refs/replace
	grafts   map[object.ID][]object.ID // parents, by info/grafts
}

// of returns the object that is read for id.
func (w rewrites) of(id object.ID) object.ID { return cmp.Or(w.replaced[id], id) }

func (w rewrites) any() bool { return len(w.replaced)+len(w.grafts) > 0 }

func (r *Repo) readRewrites(ctx context.Context) (w rewrites, err error) {
	if w.replaced, err = r.readReplacements(ctx); err != nil {
		return w, err
	}
	w.grafts, err = readGrafts(filepath.Join(r.layout.CommonDir, "info", "grafts"))
	return w, err
}

func (r *Repo) readReplacements(ctx context.Context) (map[object.ID]object.ID, error) {
	const maxDepth = 5 // as in git
	env := process.Env(r.opts.Environ)
	prefix := cmp.Or(env.Get("GIT_REPLACE_REF_BASE"), "refs/replace/")
	names, err := r.refs.Names(ctx, prefix)
	if _, off := env.Lookup("GIT_NO_REPLACE_OBJECTS"); off || len(names) == 0 || err != nil {
		return nil, err
	}
	if c, err := r.config(); err != nil || !c.Bool("core.usereplacerefs", true) {
		return nil, err
	}
	replaced := map[object.ID]object.ID{}
	for _, name := range names {
		if id, ok := object.ParseID(name); ok {
			if replaced[id], err = r.refs.Lookup(ctx, prefix+name); err != nil {
				return nil, err
			}
		}
	}
	for id := range replaced {
		for depth := 1; replaced[replaced[id]] != ""; depth++ {
			if depth == maxDepth {
				return nil, fmt.Errorf("%s%s: replacements are nested more than %d deep", prefix, id, maxDepth)
			}
			replaced[id] = replaced[replaced[id]]
		}
	}
	return replaced, nil
}

func readGrafts(file string) (map[object.ID][]object.ID, error) {
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	grafts := map[object.ID][]object.ID{}
	for line := range strings.Lines(string(data)) {
		var ids []object.ID
		for _, field := range strings.Fields(line) {
			id, _ := object.ParseID(field)
			ids = append(ids, id)
		}
		if len(ids) > 0 && !slices.Contains(ids, "") { // git skips other lines too
			grafts[ids[0]] = ids[1:]
		}
	}
	return grafts, err
}
