package imports

import (
	"archive/zip"
	"context"
	"encoding/json"
	"path"
	"strings"
	"sync"

	"golang.org/x/mod/module"
)

// A zipID names the files of a module version.
type zipID struct {
	module module.Version
	sum    string
}

// A zipIndex is the directories of one zip that were ever asked for. Most of a
// large module is never imported, so the rest is not read. The zip is opened
// only for a directory that the cached index lacks.
type zipIndex struct {
	loader *Loader
	id     zipID

	users int // loads under way; guarded by loader.mu

	restore sync.Once
	busy    chan struct{} // a lock on what follows, for which one can stop waiting
	dirs    map[string]directory
	changed bool
	zip     *zip.ReadCloser
	goFiles map[string][]*zip.File // those yet to be read, for each directory with Go files, while zip is open
	err     error                  // why it could not be opened
}

// acquire returns the index of a zip, which the caller must release.
func (l *Loader) acquire(id zipID) *zipIndex {
	l.mu.Lock()
	defer l.mu.Unlock()
	z := l.zipIndexes[id]
	if z == nil {
		z = &zipIndex{loader: l, id: id, busy: make(chan struct{}, 1), dirs: map[string]directory{}}
		l.zipIndexes[id] = z
	}
	z.users++
	return z
}

// release caches what was learned. The last user closes the zip.
func (z *zipIndex) release() {
	l := z.loader
	l.mu.Lock()
	defer l.mu.Unlock()
	z.users--
	if z.users > 0 {
		return
	}
	if z.changed && z.id.sum != "" {
		l.put(z.key(), z.dirs)
	}
	if z.zip != nil {
		z.zip.Close()
	}
	z.changed = false
	z.zip = nil
	z.goFiles = nil
	z.err = nil
}

func (z *zipIndex) key() string { return "zip " + z.id.module.String() + " " + z.id.sum }

// directory returns the index of a directory of the module, without tests.
func (z *zipIndex) directory(ctx context.Context, dir string) (directory, error) {
	z.restore.Do(func() {
		if data, ok := z.loader.get(z.key()); ok && json.Unmarshal(data, &z.dirs) != nil {
			z.dirs = map[string]directory{}
		}
	})
	select {
	case z.busy <- struct{}{}:
		defer func() { <-z.busy }()
	case <-ctx.Done():
		return directory{}, ctx.Err()
	}
	d, ok := z.dirs[dir]
	if ok {
		return d, nil
	}
	if err := z.open(ctx); err != nil {
		return d, err
	}
	defer z.loader.parsing()()
	_, d.HasGo = z.goFiles[dir]
	for _, f := range z.goFiles[dir] {
		g, err := zipHead(f)
		if err != nil {
			return d, &damagedError{z.id.module, path.Join(dir, path.Base(f.Name)), err}
		}
		d.add(g)
	}
	delete(z.goFiles, dir)
	z.dirs[dir], z.changed = d, true
	return d, nil
}

func (z *zipIndex) open(ctx context.Context) error {
	if z.zip != nil || z.err != nil {
		return z.err
	}
	r, err := z.loader.zips.Zip(ctx, z.id.module, z.id.sum)
	if err != nil {
		if ctx.Err() == nil { // else another load may yet succeed
			z.err = err
		}
		return err
	}
	z.zip = r
	z.goFiles = map[string][]*zip.File{}
	root := z.id.module.String() + "/"
	for _, f := range r.File {
		if name, ok := strings.CutPrefix(f.Name, root); ok && strings.HasSuffix(name, ".go") {
			dir := path.Dir(name)
			files := z.goFiles[dir]
			if needsHead(path.Base(name), false) {
				files = append(files, f)
			}
			z.goFiles[dir] = files
		}
	}
	r.File = nil // frees the entries of the other files
	return nil
}
